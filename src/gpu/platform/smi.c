#include "gpu/platform/smi.h"

#include "harness/common/number.h"
#include "os/child.h"
#include "os/host.h"
#include "util/text.h"

#include <string.h>

/* --query-gpu knows only the whole board, so a MIG instance's memory is read from the -q text. */
static const char *instance_used(pool *memory, const char *text, int instance)
{
    strings lines = text_split(memory, text, "\n");
    const char *wanted = pool_format(memory, "%d", instance);
    bool inside = false;
    EACH (each, lines) {
        const char *line = text_trim(memory, *each);
        const char *id = proc_field(memory, line, "GPU Instance ID"),
                   *used = proc_field(memory, line, "Used");
        if (id)
            inside = text_is(id, wanted);
        if (inside && used)
            return text_replace(memory, used, " MiB", "");
    }
    return "[N/A]";
}

bool smi_used_mib(pool *memory, const nvml_device *device, double timeout_us, double *used,
                  fault *error)
{
    const char *board =
        device->board_uuid ? device->board_uuid : pool_format(memory, "GPU-%s", device->uuid);
    child_plan plan = {.reads = READ_BOTH};
    strings_append(memory, &plan.command,
                   device->instance < 0
                       ? STRINGS("nvidia-smi", "--query-gpu=memory.used,temperature.gpu",
                                 "--format=csv,noheader,nounits", "-i", board)
                       : STRINGS("nvidia-smi", "-q", "-i", board));
    child_result result;
    return child_run(memory, &plan, timeout_us, &result, error) &&
           smi_read_used(memory, result.output.bytes, result.status, device->instance, used, error);
}

bool smi_read_used(pool *memory, const char *output, int status, int instance, double *used,
                   fault *error)
{
    const char *text = text_trim(memory, output);
    if (strstr(text, "GPU requires reset"))
        return FAIL(error, "nvidia-smi says that the GPU requires a reset");
    if (status || (instance < 0 && strstr(text, "Unknown Error")))
        return FAIL(error, "nvidia-smi %s: %.300s",
                    status ? child_ending(memory, status) : "reports a fault", text);
    const char *value = instance < 0 ? pool_slice(memory, text, strcspn(text, ",\n"))
                                     : instance_used(memory, text, instance);
    return myelin_parse_real(value, used) || FAIL(error,
                                                  "nvidia-smi gives '%.100s' for the memory in "
                                                  "use, so there is nothing to check against",
                                                  value);
}
