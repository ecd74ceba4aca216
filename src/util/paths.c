#include "util/paths.h"

#include "util/text.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

const char *path_join(pool *memory, const char *folder, const char *path)
{
    if (path[0] == '/' || text_is(folder, "."))
        return pool_copy(memory, path);
    return pool_format(memory, "%s%s%s", folder, text_ends(folder, "/") ? "" : "/", path);
}

const char *path_folder(pool *memory, const char *path)
{
    return dirname(pool_copy(memory, path));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_real(pool *memory, const char *path)
{
    char *real = realpath(path, NULL);
    pool_adopt(memory, free, real);
    return real;
}

const char *path_inside(const char *path, const char *folder)
{
    if (!text_starts(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    return *rest == '/' ? rest + 1 : *rest ? NULL : rest;
}

const char *path_normal(pool *memory, const char *path)
{
    char *normal = pool_alloc(memory, strlen(path) + sizeof "/", 1), *end = normal;
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length == 2 && !strncmp(path, "..", length)) {
            while (end > normal && *--end != '/')
                continue;
        } else if (length > 1 || *path != '.') {
            *end++ = '/';
            end = mempcpy(end, path, length);
        }
    }
    *normal = '/';
    end[end == normal] = '\0';
    return normal;
}
