/* Takes over from the runtime and from NVIDIA's libraries, before any constructor of the program
 * runs. */
#include "emulator/runtime/runtime.h"

#include "os/redirect/redirect.h"

#include <string.h>

bool is_old_runtime;
static loaded_file own;

static bool starts(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool find_own(const loaded_file *file)
{
    own = file->is_own ? *file : own;
    return file->is_own;
}

/* A default stream for each thread only adds _ptsz or _ptds to a name. */
static uintptr_t own_function(const char *name)
{
    const char *suffix = strstr(name, "_pt");
    size_t length = suffix ? (size_t)(suffix - name) : strlen(name);
    for (size_t i = 0; i < own.count; i++) {
        const char *known = redirect_name(&own, i);
        if (known && strncmp(known, name, length) == 0 && !known[length])
            return (uintptr_t)own.base + own.symbols[i].st_value;
    }
    return 0;
}

static bool is_public(const char *name)
{
    return name && starts(name, "cuda") && name[4] >= 'A' && name[4] <= 'Z';
}

/* The static runtime is one object, so a function beside it with a name like its own is the user's.
 */
static bool take_runtime(const loaded_file *file)
{
    uint64_t lowest = UINT64_MAX, highest = 0;
    bool has_it = false;
    for (size_t i = 0; i < file->count; i++) {
        const char *name = redirect_name(file, i);
        uintptr_t target =
            is_public(name) || (name && starts(name, "__cuda")) ? own_function(name) : 0;
        if (!target && !(name && (starts(name, "libcudart_static_") || starts(name, "__cudart"))))
            continue;
        has_it |= strcmp(name, "__cudaRegisterFatBinary") == 0;
        lowest = file->symbols[i].st_value < lowest ? file->symbols[i].st_value : lowest;
        highest = file->symbols[i].st_value > highest ? file->symbols[i].st_value : highest;
    }
    for (size_t i = 0; has_it && i < file->count; i++) {
        const char *name = redirect_name(file, i);
        uintptr_t target =
            is_public(name) || (name && starts(name, "__cuda")) ? own_function(name) : 0;
        uint64_t at = file->symbols[i].st_value;
        if (target)
            redirect_function(file, i, target, NULL);
        else if (is_public(name) &&
                 (strstr(file->path, "libcudart") || (at > lowest && at < highest)))
            redirect_function(file, i, (uintptr_t)lack_call, name);
        is_old_runtime |= name && strcmp(name, "cudaBindTexture") == 0;
    }
    return has_it;
}

static bool take_over(const loaded_file *file)
{
    static const char *const libraries[] = {"cublas",   "cudnn",    "cufft",    "curand",
                                            "cusolver", "cusparse", "cutensor", "nccl"};
    const char *slash = strrchr(file->path, '/'),
               *stem = slash && starts(slash, "/lib") ? slash + 4 : "",
               *prefix = starts(stem, "nvidia-ml.so.") ? "nvml" : NULL;
    for (size_t i = 0; i < sizeof libraries / sizeof *libraries; i++)
        prefix = starts(stem, libraries[i]) && strstr(stem, ".so.") ? libraries[i] : prefix;
    if (!prefix)
        return !file->is_own && take_runtime(file);
    for (size_t i = 0; i < file->count; i++) {
        const char *name = redirect_name(file, i);
        /* These need no device. */
        if (!name || !starts(name, prefix) || strstr(name, "String") || strstr(name, "Name") ||
            strstr(name, "Version"))
            continue;
        uintptr_t target = own_function(name);
        redirect_function(file, i, target ? target : (uintptr_t)skip_library_call,
                          target ? NULL : name);
    }
    return true;
}

__attribute__((constructor)) static void start(void)
{
    redirect_visit_files(find_own);
    redirect_visit_files(take_over);
}
