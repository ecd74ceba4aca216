#include "explain/tools.h"

#include "harness/common/clock.h"
#include "os/child.h"
#include "os/cleaner.h"
#include "util/paths.h"
#include "util/text.h"

#include <errno.h>
#include <string.h>

static const char *keep_input(pool *memory, buffer input, fault *why)
{
    const char *folder = cleaner_scratch(why),
               *path = folder ? path_join(memory, folder, "input") : NULL;
    FILE *out = path ? fopen(path, "we") : NULL;
    bool is_written = out && fwrite(input.bytes, 1, input.size, out) == input.size;
    if (out && fclose(out) == 0 && is_written)
        return path;
    if (path)
        fault_set(why, (place){path, 0, 0}, "cannot write: %s", strerror(errno));
    return NULL;
}

strings toolbox_run(toolbox *self, strings command, const char *prefix, buffer input)
{
    pool *memory = self->memory;
    fault why;
    child_result result;
    child_plan plan = {.environment = STRINGS("LC_ALL=C", "DEBUGINFOD_URLS")};
    const char *path = keep_input(memory, input, &why);
    strings_append(memory, &plan.command, command);
    PUSH(memory, plan.command, pool_format(memory, "%s%s", prefix, path ? path : ""));
    if (path && child_run(memory, &plan, self->deadline_us - myelin_now_us(), &result, &why)) {
        if (!result.status)
            return text_split(memory, result.output.bytes, "\n");
        fault_set(&why, (place){0}, "%s %s", command.at[0], child_ending(memory, result.status));
    }
    if (!self->trouble)
        self->trouble = pool_copy(memory, why.text);
    return (strings){0};
}
