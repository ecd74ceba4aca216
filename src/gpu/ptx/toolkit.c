#include "gpu/ptx/toolkit.h"

#include "harness/common/clock.h"
#include "os/preload.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK = 65536 };

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static const char *chosen_by_user(pool *memory, const char *name)
{
    char *own = text_replace(memory, pool_format(memory, "MYELIN_%s", name), "-", "_");
    for (char *letter = own; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return variable(own);
}

const char *toolkit_find_llvm(pool *memory, const char *name)
{
    enum { NEWEST = 30, OLDEST = 14 };
    const char *found = chosen_by_user(memory, name),
               *in_rocm =
                   pool_format(memory, "%s/llvm/bin/%s",
                               variable("ROCM_PATH") ? variable("ROCM_PATH") : "/opt/rocm", name);
    found = !found && file_exists(in_rocm) ? in_rocm : found;
    for (int version = NEWEST; !found && version >= OLDEST; version--)
        found = folders_find_program(memory, pool_format(memory, "%s-%d", name, version));
    return found ? found : folders_find_program(memory, name);
}

const char *toolkit_find(pool *memory, const char *name)
{
    if (chosen_by_user(memory, name))
        return chosen_by_user(memory, name);
    const char *ptxas = variable("MYELIN_PTXAS"), *home = variable("CUDA_HOME"),
               *other = variable("CUDA_PATH");
    const char *places[] = {ptxas ? path_join(memory, path_folder(memory, ptxas), name) : NULL,
                            folders_find_program(memory, name),
                            home ? pool_format(memory, "%s/bin/%s", home, name) : NULL,
                            other ? pool_format(memory, "%s/bin/%s", other, name) : NULL};
    for (size_t i = 0; i < COUNT(places); i++)
        if (places[i] && file_exists(places[i]))
            return places[i];
    return NULL;
}

bool toolkit_offer_nvml(pool *memory, const char *folder, child_plan *plan, fault *error)
{
    const char *nvcc = toolkit_find(memory, "nvcc"), *real = nvcc ? path_real(memory, nvcc) : NULL,
               *homes[] = {variable("CUDA_HOME"),
                           real ? path_folder(memory, path_folder(memory, real)) : NULL};
    strings places = STRINGS("lib64", "lib", "lib/x86_64-linux-gnu");
    for (size_t i = 0; i < COUNT(homes); i++)
        EACH (each, places) {
            const char *stub =
                homes[i] ? path_real(memory, pool_format(memory, "%s/%s/stubs/libnvidia-ml.so",
                                                         homes[i], *each))
                         : NULL;
            if (!stub)
                continue;
            preload_prepend(memory, "LD_LIBRARY_PATH", folder, plan);
            return file_link(stub, path_join(memory, folder, "libnvidia-ml.so.1"), error);
        }
    return true;
}

/* Returns what the last read did. */
static ssize_t read_lines(child *process, double deadline_us, line_reader *take, void *context)
{
    char *bytes = allocated(malloc(CHUNK + 1));
    size_t held = 0;
    ssize_t got = 0;
    while ((got = child_read(process, bytes + held, CHUNK, deadline_us)) > 0) {
        char *line = bytes, *end = bytes + held + got;
        for (char *newline; (newline = memchr(line, '\n', (size_t)(end - line)));
             line = newline + 1) {
            *newline = '\0';
            take(context, line);
        }
        held = (size_t)(end - line);
        memmove(bytes, line, held);
        bytes = allocated(realloc(bytes, held + CHUNK + 1));
    }
    free(bytes);
    return got;
}

bool toolkit_finish(child *process, const char *tool, line_reader *take, void *context,
                    fault *error)
{
    double deadline_us = myelin_now_us() + TOOL_TIMEOUT_US;
    bool has_ended = read_lines(process, deadline_us, take, context) == CHILD_ENDED;
    if (child_finish(process, has_ended ? deadline_us : 0) && has_ended && !process->status)
        return true;
    pool *scratch = pool_new();
    fault_set(error, (place){0}, "%s %s: %s", path_name(tool),
              child_ending(scratch, process->status), child_tail(scratch, process));
    pool_free(scratch);
    return false;
}

bool toolkit_read(strings command, line_reader *take, void *context, fault *error)
{
    child process;
    return child_start(&process, &(child_plan){.command = command}, error) &&
           toolkit_finish(&process, command.at[0], take, context, error);
}

const char *toolkit_link(pool *memory, const char *arch, strings cubins, const char *output,
                         fault *error)
{
    const char *nvlink = toolkit_find(memory, "nvlink");
    if (!nvlink) {
        fault_set(error, (place){0}, "nvlink was not found");
        return NULL;
    }
    child_plan plan = {.reads = READ_BOTH};
    strings_append(memory, &plan.command, STRINGS(nvlink, "-v", "-arch", arch, "-o", output));
    strings_append(memory, &plan.command, cubins);
    /* A kernel that launches kernels needs the device runtime. */
    const char *runtime = path_join(memory, path_folder(memory, nvlink), "../lib64/libcudadevrt.a");
    if (file_exists(runtime))
        PUSH(memory, plan.command, runtime);
    child_result result;
    if (!child_run(memory, &plan, TOOL_TIMEOUT_US, &result, error))
        return NULL;
    if (!result.status)
        return result.output.bytes;
    const char *said = strstr(result.output.bytes, "error   : "), *end = NULL;
    said = said ? said + strlen("error   : ") : result.output.bytes;
    end = strstr(said, " in '");
    fault_set(error, (place){0}, "nvlink: %.*s", end ? (int)(end - said) : 300, said);
    return NULL;
}
