#include "gpu/ptx/module.h"

#include "util/globs.h"
#include "util/text.h"

#include <string.h>

/* Of "-name=value" or "-name value", or null. */
static const char *value_of(const char *const *word, const char *brief, const char *full)
{
    size_t length = strcspn(*word, "=");
    bool is_it = (length == strlen(brief) && text_starts(*word, brief)) ||
                 (length == strlen(full) && text_starts(*word, full));
    return !is_it ? NULL : (*word)[length] ? *word + length + 1 : word[1];
}

/* What nvcc would pass on, had it gone further than PTX. */
static strings ptxas_flags(pool *memory, const char *path)
{
    const char *text = file_text(memory, pool_format(memory, "%s.command", path)), *value = NULL;
    strings words = text_split(memory, text ? text : "", "\n"), flags = {0};
    for (const char **word = words.at; word && *word; word++) {
        if ((value = value_of(word, "-maxrregcount", "--maxrregcount")))
            PUSH(memory, flags, pool_format(memory, "--maxrregcount=%s", value));
        else if ((value = value_of(word, "-fmad", "--fmad")))
            PUSH(memory, flags, pool_format(memory, "--fmad=%s", value));
        else if ((value = value_of(word, "-Xptxas", "--ptxas-options")))
            strings_append(memory, &flags, text_split(memory, value, ", \""));
        else if (text_is(*word, "-G") || text_is(*word, "--device-debug"))
            strings_append(memory, &flags,
                           STRINGS("-g", "--dont-merge-basicblocks", "--return-at-end"));
    }
    return flags;
}

bool ptx_load(pool *memory, const char *path, ptx_module *module, fault *error)
{
    pool *scratch = pool_new();
    buffer text;
    bool readable = file_read(scratch, path, PTX_LIMIT, &text, error);
    *module = readable ? ptx_scan(memory, path, text) : (ptx_module){.path = path};
    pool_free(scratch);
    module->flags = ptxas_flags(memory, path);
    if (!readable)
        diagnostics_add(memory, &module->found, true, (place){path, 0, 0}, "%s",
                        error->text + error->cause);
    return readable || !error->past_limit;
}

bool ptx_function_matches(const ptx_function *function, const char *glob)
{
    return glob_matches(glob, function->name) || glob_matches(glob, function->symbol);
}
