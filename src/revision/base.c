#include "revision/base.h"

#include "results/flags.h"
#include "results/record.h"
#include "revision/build.h"
#include "util/files.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Where cmake/MyelinAddBenchmark.cmake describes each benchmark. A base may come from any release,
 * so this place and the keys in these files never change. */
#define RECORDS "CMakeFiles/myelin/benchmarks"

/* A null `record->memory` means that the build has no such benchmark. */
static bool load_record(pool *memory, const char *build, const char *name, const char *config,
                        cmake_record *record, fault *error)
{
    *record = (cmake_record){0};
    const char *folder = pool_format(memory, "%s/" RECORDS "/%s", build, name);
    const char *own = pool_format(memory, "%s/%s.txt", folder, config ? config : "");
    if (!folder_exists(folder))
        return true;
    if (!file_exists(own) && !file_exists(own = path_join(memory, folder, "single-config.txt")))
        return FAIL_IN(error, build, "has no configuration '%s'", config ? config : "");
    return record_load(memory, own, record, error);
}

/* ctest runs a test in another folder, and leaves PWD as the user's shell set it. */
static const char *build_folder_named(pool *memory, const base_request *request, const char *source)
{
    const char *starts[] = {getenv("PWD"), source, request->build};
    for (size_t i = 0; i < COUNT(starts); i++) {
        const char *folder = starts[i] ? path_join(memory, starts[i], request->against) : NULL;
        if (folder && file_exists(path_join(memory, folder, "CMakeCache.txt")))
            return path_real(memory, folder);
    }
    return NULL;
}

/* A path into the current build becomes the base's, if the base has built such a file. */
static const char *base_path(pool *memory, const char *word, const char *build, const char *other)
{
    const char *start = strstr(word, build);
    if (!start || !strchr("/:", start[strlen(build)]))
        return word;
    const char *rest = start + strlen(build), *next = rest + strcspn(rest, ":");
    const char *moved = pool_format(memory, "%s%.*s", other, (int)(next - rest), rest);
    return pool_format(memory, "%.*s%s%s", (int)(start - word), word,
                       file_exists(moved) ? moved
                                          : pool_slice(memory, start, (size_t)(next - start)),
                       base_path(memory, next, build, other));
}

static bool describe(pool *memory, const base_request *request, const char *other,
                     const cmake_record records[2], strings command, base_side *found, fault *error)
{
    const char *program = record_get(&records[0], "program"),
               *own = record_get(&records[1], "program");
    if (program && !file_exists(program))
        return FAIL_IN(error, program, "the base's program does not exist; build %s first", other);
    EACH (word, command)
        PUSH(memory, found->command,
             program && text_is(*word, own) ? program
                                            : base_path(memory, *word, request->build, other));
    for (char **entry = environ; *entry; entry++) {
        const char *moved = base_path(memory, *entry, request->build, other);
        if (!text_is(moved, *entry) && !text_starts(*entry, "PWD=") &&
            !text_starts(*entry, "OLDPWD="))
            PUSH(memory, found->environment, moved);
    }
    found->contract = record_get(&records[0], "contract");
    found->defines = record_all(&records[0], "define");
    return true;
}

static bool uses_other_built_files(const cmake_record *record, const char *build)
{
    strings words = record_all(record, "word");
    EACH (word, words)
        if (strstr(*word, build))
            return true;
    return !record_get(record, "target");
}

static bool build_revision(base_build *base, const base_request *request, const char *name,
                           cmake_record records[2], base_side *found, fault *error)
{
    pool *memory = base->memory;
    if (!revision_resolve(memory, cache_value(base->settings, "CMAKE_HOME_DIRECTORY"),
                          request->against, &base->base, error))
        return false;
    found->label =
        pool_format(memory, "%s (merge base %.12s)", request->against, base->base.commit);
    if (base->base.is_head && !base->base.changed.count) {
        found->excuse = pool_format(memory,
                                    "the merge base with %s is HEAD and no tracked file has "
                                    "changed, so there is nothing to compare",
                                    request->against);
        return true;
    }
    if (!base_configure(base, error) ||
        (base->trees.build &&
         !load_record(memory, base->trees.build, name, request->config, &records[0], error)))
        return false;
    bool all = uses_other_built_files(&records[1], request->build);
    return !records[0].memory ||
           ((!all || base_compile(base, NULL, request->config, error)) &&
            base_compile(base, record_get(&records[0], "target"), request->config, error));
}

bool base_find(pool *memory, const base_request *request, const char *name, strings command,
               base_side *found, fault *error)
{
    *found = (base_side){0};
    cmake_record records[2] = {{0}, {0}}; /* the base's, then the current one */
    base_build base = {.memory = memory,
                       .current = request->build,
                       .extra = flags_split(memory, request->arguments ? request->arguments : "")};
    if (!cache_load(memory, request->build, &base.settings, error) ||
        !load_record(memory, request->build, name, request->config, &records[1], error))
        return false;
    const char *source = cache_value(base.settings, "CMAKE_HOME_DIRECTORY");
    if (!source || !cache_value(base.settings, "CMAKE_GENERATOR"))
        return FAIL_IN(error, request->build, "has an incomplete CMakeCache.txt; run CMake again");
    const char *folder = found->label = build_folder_named(memory, request, source);
    if (folder && !folder_exists(path_join(memory, folder, RECORDS)))
        return FAIL_IN(error, folder,
                       "has no benchmark of myelin's at all; is it a build of this project?");
    if (folder ? !load_record(memory, folder, name, request->config, &records[0], error)
               : !build_revision(&base, request, name, records, found, error))
        return FAIL(error, "MYELIN_AGAINST: %s", error->text);
    return !records[0].memory || describe(memory, request, folder ? folder : base.trees.build,
                                          records, command, found, error);
}

void base_prepare(const base_request *request)
{
    pool *memory = pool_new();
    strings folders = folder_list(memory, path_join(memory, request->build, RECORDS), "");
    EACH (folder, folders) {
        pool *scratch = pool_new();
        base_side found;
        fault ignored;
        base_find(scratch, request, path_name(*folder), (strings){0}, &found, &ignored);
        pool_free(scratch);
    }
    pool_free(memory);
}
