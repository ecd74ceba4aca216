/* Comparisons and gate results: in a report, and as a ptx gate's baseline. */
#include "support.h"

#include "gpu/gates/resources.h"
#include "report/gather.h"

static void use_as_baseline(pool *memory, const char *path)
{
    fault error;
    gate self = {.settings.baseline = {.given = true, .text = path}};
    gate_run run = {.memory = memory, .self = &self, .around = &(gate_context){0}, .error = &error};
    run.result.details = json_own(
        memory,
        cJSON_Parse("{\"kernels\": [{\"name\": \"k\", \"symbol\": \"k\", \"file\": \"k.ptx\", "
                    "\"line\": 1, \"entry\": true, \"spill_bytes\": 4, \"occupancy\": 0.5}]}"));
    if (!resources_check_baseline(&run, (ptx_target){90, 0, "sm_90"}))
        check_refusal(&error, path);
}

bool fuzz(pool *memory, buffer input)
{
    fault error;
    report gathered = {0};
    strings files = {0};
    use_as_baseline(memory, fuzz_file("in.json", input));
    if (!report_gather(memory, STRINGS("in.json"), &gathered, &files, &error))
        return check_refusal(&error, "in.json");
    check_rendering(memory, &gathered);
    return true;
}
