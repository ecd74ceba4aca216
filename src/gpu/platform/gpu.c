#include "gpu/platform/gpu.h"

#include "harness/common/number.h"
#include "os/deadline.h"
#include "os/host_lock.h"
#include "util/files.h"
#include "util/text.h"

#include <string.h>
#include <strings.h>

bool gpu_lock(pool *memory, const char *uuid, fault *error)
{
    host_lock_give_up();
    const char *name = pool_format(memory, "gpu-%s", text_replace(memory, uuid, "/", "_"));
    bool was_paused = deadline_pause(true),
         is_locked = file_lock(memory, host_lock_path(memory, name), error);
    deadline_pause(was_paused);
    return is_locked;
}

const char *gpu_bare_uuid(const char *text)
{
    return strncasecmp(text, "GPU-", 4) == 0 || strncasecmp(text, "MIG-", 4) == 0 ? text + 4 : text;
}

const gpu *gpu_choose(gpus list, const char *choice)
{
    int64_t index = 0;
    bool by_index = !choice || myelin_parse_int(choice, &index);
    EACH (device, list)
        if (by_index ? device->index == index
                     : device->uuid && strcasecmp(device->uuid, gpu_bare_uuid(choice)) == 0)
            return device;
    return NULL;
}

static bool metal_of_system(pool *memory, gpus *found, fault *why)
{
    return metal_list(memory, METAL_FRAMEWORK, OBJC_RUNTIME, found, why);
}

/* Metal gives no UUID, and Vulkan runs on top of it under the same name. */
static bool is_listed(gpus list, const gpu *device)
{
    EACH (known, list)
        if (!text_is(known->kind, device->kind) &&
            (known->uuid && device->uuid ? text_is(known->uuid, device->uuid)
                                         : text_is(known->name, device->name)))
            return true;
    return false;
}

gpus gpu_survey(pool *memory, const char *kind, strings *notes)
{
    static const struct {
        const char *kind;
        bool (*list)(pool *, gpus *, fault *);
    } probes[] = {{"cuda", cuda_list}, {"metal", metal_of_system}, {"vulkan", vulkan_list}};
    gpus all = {0};
    for (size_t i = 0; i < COUNT(probes); i++) {
        gpus found = {0};
        fault why;
        if (kind && !text_is(kind, probes[i].kind))
            continue;
        if (!probes[i].list(memory, &found, &why))
            PUSH(memory, *notes, pool_format(memory, "%s: %s", probes[i].kind, why.text));
        EACH (device, found)
            if (!is_listed(all, device))
                PUSH(memory, all, *device);
    }
    return all;
}
