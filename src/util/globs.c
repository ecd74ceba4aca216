#include "util/globs.h"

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

glob_set glob_set_of(pool *memory, strings globs)
{
    glob_set self = {names_new(memory), {0}};
    EACH (glob, globs)
        if (names_add(self.plain, *glob, *glob) && is_glob(*glob))
            PUSH(memory, self.wild, *glob);
    return self;
}

bool glob_set_matches(const glob_set *self, const char *name)
{
    return names_get(self->plain, name) || any_glob_matches(self->wild, name);
}
