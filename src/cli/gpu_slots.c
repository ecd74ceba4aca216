#include "cli/gpu_slots.h"

#include "cli/environment.h"
#include "harness/common/number.h"
#include "util/json.h"
#include "util/text.h"

#include <stdlib.h>

void gpu_slots_use_assigned(pool *memory)
{
    /* "id:1,slots:1". The id counts the devices that are visible now. */
    const char *assigned = environment_text(memory, "CTEST_RESOURCE_GROUP_0_GPUS"),
               *visible = getenv("CUDA_VISIBLE_DEVICES");
    strings words = text_split(memory, assigned ? assigned : "", ":,"),
            devices = text_split(memory, visible ? visible : "", ", ");
    uint64_t index = 0;
    if (words.count > 1 && myelin_parse_uint(words.at[1], &index))
        setenv("CUDA_VISIBLE_DEVICES",
               !visible                ? words.at[1]
               : index < devices.count ? devices.at[index]
                                       : "",
               1);
}

bool gpu_slots_write(pool *memory, size_t count, const char *path, fault *error)
{
    cJSON *spec = json_own(memory, cJSON_CreateObject()),
          *version = json_put_object(spec, "version");
    json_put_number(version, "major", 1);
    json_put_number(version, "minor", 0);
    cJSON *gpus = json_put_array(json_put_object(json_put_array(spec, "local"), NULL), "gpus");
    /* CTest fails a test that the spec has no slot for, so with no GPU there is one to skip in. */
    for (size_t i = 0; i < count || !i; i++) {
        cJSON *slot = json_put_object(gpus, NULL);
        json_put_text(slot, "id", count ? pool_format(memory, "%zu", i) : "none");
        json_put_number(slot, "slots", 1);
    }
    return file_write(path, json_print(memory, spec), error);
}
