#include "util/names.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct names {
    void *tree;
};

typedef struct {
    const char *name;
    const void *value;
} binding;

static int by_name(const void *left, const void *right)
{
    return strcmp(((const binding *)left)->name, ((const binding *)right)->name);
}

static void release(void *map)
{
    tdestroy(((names *)map)->tree, free);
}

names *names_new(pool *memory)
{
    names *map = pool_alloc(memory, 1, sizeof *map);
    pool_adopt(memory, release, map);
    return map;
}

bool names_add(names *map, const char *name, const void *value)
{
    binding wanted = {name, value};
    binding **slot = allocated(tsearch(&wanted, &map->tree, by_name));
    if (*slot != &wanted)
        return false;
    *slot = memcpy(allocated(malloc(sizeof wanted)), &wanted, sizeof wanted);
    return true;
}

void *names_get(const names *map, const char *name)
{
    binding wanted = {name, NULL};
    binding *const *found = tfind(&wanted, &map->tree, by_name);
    return found ? (void *)(*found)->value : NULL;
}

names *names_of(pool *memory, strings list)
{
    names *set = names_new(memory);
    EACH (name, list)
        names_add(set, *name, *name);
    return set;
}
