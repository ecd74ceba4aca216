#include "ptx/module.h"

#include "util/globs.h"

bool ptx_load(pool *memory, const char *path, ptx_module *module, fault *error)
{
    pool *scratch = pool_new();
    buffer text;
    bool readable = file_read(scratch, path, PTX_LIMIT, &text, error);
    *module = readable ? ptx_scan(memory, path, text) : (ptx_module){.path = path};
    pool_free(scratch);
    if (!readable)
        findings_add(memory, &module->found, true, (place){path, 0, 0}, "%s",
                     error->text + error->cause);
    return readable || !error->past_limit;
}

bool ptx_function_matches(const ptx_function *function, const char *glob)
{
    return glob_matches(glob, function->name) || glob_matches(glob, function->symbol);
}
