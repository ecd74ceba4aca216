#include "project/records.h"

#include "util/files.h"
#include "util/folders.h"
#include "util/paths.h"

#include <string.h>

const char *records_own_source(pool *memory, const char *build)
{
    return file_text(memory, path_join(memory, build, OWN_RECORDS "/source"));
}

static const char *folder_of(pool *memory, const char *build, const char *inner)
{
    return pool_format(memory, "%s/%s/%s", build,
                       records_own_source(memory, build) ? OWN_RECORDS : RECORDS, inner);
}

const char *records_file(pool *memory, const char *build, const char *folder, const char *config)
{
    const char *names[] = {config ? config : "", "single-config"};
    for (size_t i = 0; i < COUNT(names); i++) {
        const char *path =
            pool_format(memory, "%s/%s.txt", folder_of(memory, build, folder), names[i]);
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
    return !folder_exists(folder_of(memory, build, folder)) ||
           FAIL_IN(error, build, "has no configuration '%s'", config ? config : "");
}

strings records_names(pool *memory, const char *build, const char *kind)
{
    strings found = folder_list(memory, folder_of(memory, build, kind), "");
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
