#include "base/globs.h"

#include <fnmatch.h>
#include <string.h>

bool glob_matches(const char *glob, const char *name)
{
    return strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0;
}

bool any_glob_matches(strings globs, const char *name)
{
    EACH (glob, globs)
        if (glob_matches(*glob, name))
            return true;
    return false;
}

bool is_glob(const char *text)
{
    return strpbrk(text, "*?[") != NULL;
}
