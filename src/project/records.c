#include "project/records.h"

#include "util/files.h"
#include "util/folders.h"
#include "util/paths.h"

#include <string.h>

const char *records_file(pool *memory, const char *build, const char *folder, const char *config)
{
    const char *names[] = {config ? config : "", "single-config"};
    for (size_t i = 0; i < COUNT(names); i++) {
        const char *path = pool_format(memory, "%s/" RECORDS "/%s/%s.txt", build, folder, names[i]);
        if (file_exists(path))
            return path;
    }
    return NULL;
}

bool records_load(pool *memory, const char *build, const char *kind, const char *name,
                  const char *config, cmake_record *record, fault *error)
{
    *record = (cmake_record){0};
    const char *folder = path_join(memory, kind, name),
               *path = records_file(memory, build, folder, config);
    if (path)
        return record_load(memory, path, record, error);
    return !folder_exists(pool_format(memory, "%s/" RECORDS "/%s", build, folder)) ||
           FAIL_IN(error, build, "has no configuration '%s'", config ? config : "");
}

strings records_names(pool *memory, const char *build, const char *kind)
{
    strings found = folder_list(memory, pool_format(memory, "%s/" RECORDS "/%s", build, kind), "");
    EACH (path, found)
        *path = path_name(*path);
    return found;
}

cmake_record records_project(pool *memory, const char *build, const char *config)
{
    cmake_record record = {.memory = memory};
    const char *path = records_file(memory, build, "project", config);
    fault unreadable;
    if (path)
        record_load(memory, path, &record, &unreadable);
    return record;
}

products records_products(const cmake_record *project, const char *kind)
{
    products all = {0};
    strings lines = record_all(project, kind);
    EACH (line, lines) {
        const char *space = strchr(*line, ' ');
        if (space)
            PUSH(project->memory, all,
                 (product){pool_slice(project->memory, *line, (size_t)(space - *line)), space + 1});
    }
    return all;
}

const product *records_product_at(products all, const char *file)
{
    EACH (each, all)
        if (file_same(each->file, file))
            return each;
    return NULL;
}
