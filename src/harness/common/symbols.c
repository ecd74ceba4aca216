#include "harness/common/symbols.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

void *myelin_open_library(const char *const *names, myelin_reason *why)
{
    for (const char *const *name = names; *name; name++) {
        void *library = dlopen(*name, RTLD_NOW | RTLD_LOCAL);
        if (library)
            return library;
        if (name == names)
            snprintf(why->text, sizeof why->text, "%s", dlerror());
    }
    return NULL;
}

bool myelin_load_symbols(void *library, const char *const *symbols, void *table, myelin_reason *why)
{
    bool complete = true;
    for (size_t i = 0; symbols[i]; i++) {
        void *function = dlsym(library, symbols[i]);
        memcpy((char *)table + i * sizeof function, &function, sizeof function);
        if (!function && complete)
            snprintf(why->text, sizeof why->text, "the library lacks %s, so it is too old",
                     symbols[i]);
        complete = complete && function;
    }
    return complete;
}
