#include "revision/base.h"

#include "results/flags.h"
#include "results/record.h"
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

static bool open_merge_base(current_build *current, const char *against, base_build *self,
                            fault *error)
{
    pool *memory = current->memory;
    repository git;
    strings changed = {0};
    if (!git_open(memory, current->source, &git, error))
        return FAIL(error, "'%s' is not a build folder, and it can't be a revision: %s", against,
                    error->text);
    const char *commit = git_merge_base(&git, against, error);
    if (!commit || !git_changed_files(&git, commit, &changed, error))
        return false;
    self->label = pool_format(memory, "%s (merge base %.12s)", against, commit);
    if (!text_is(commit, git.head) || changed.count)
        return build_of_commit(current, &git, commit, &self->build, error);
    self->excuse = pool_format(memory,
                               "the merge base with %s is HEAD and no tracked file has "
                               "changed, so there is nothing to compare",
                               against);
    return true;
}

bool base_open(pool *memory, const base_request *request, base_build *self, fault *error)
{
    *self = (base_build){0};
    current_build *current = pool_alloc(memory, 1, sizeof *current);
    if (!current_build_load(memory, request->build, request->config,
                            flags_split(memory, request->arguments ? request->arguments : ""),
                            current, error))
        return false;
    self->label = build_folder_named(memory, request, current->source);
    if (!self->label)
        return open_merge_base(current, request->against, self, error);
    self->build = build_in_folder(current, self->label);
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

static bool describe(const other_build *build, const cmake_record *old, const cmake_record *current,
                     strings command, base_side *found, fault *error)
{
    pool *memory = build->current->memory;
    const char *program = record_get(old, "program"), *own = record_get(current, "program");
    if (program && !file_exists(program))
        return FAIL_IN(error, program, "the base's program does not exist; build %s first",
                       build->trees.build);
    EACH (word, command)
        PUSH(memory, found->command,
             program && text_is(*word, own) ? program : build_move_paths(build, *word));
    for (char **entry = environ; *entry; entry++) {
        const char *moved = build_move_paths(build, *entry);
        if (!text_is(moved, *entry) && !text_starts(*entry, "PWD=") &&
            !text_starts(*entry, "OLDPWD="))
            PUSH(memory, found->environment, moved);
    }
    found->contract = record_get(old, "contract");
    found->defines = record_all(old, "define");
    return true;
}

static bool find_side(pool *memory, const base_request *request, const char *name, strings command,
                      base_side *found, fault *error)
{
    base_build base;
    cmake_record old, current;
    if (!base_open(memory, request, &base, error))
        return false;
    *found = (base_side){.label = base.label, .excuse = base.excuse};
    const char *folder = base.build.trees.build;
    if (!folder)
        return true;
    if (!base.build.commit && !folder_exists(path_join(memory, folder, RECORDS)))
        return FAIL_IN(error, folder,
                       "has no benchmark of myelin's at all; is it a build of this project?");
    if (!load_record(memory, request->build, name, request->config, &current, error) ||
        !load_record(memory, folder, name, request->config, &old, error))
        return false;
    return !old.memory || ((!uses_other_built_files(&current, request->build) ||
                            build_target(&base.build, NULL, error)) &&
                           build_target(&base.build, record_get(&old, "target"), error) &&
                           describe(&base.build, &old, &current, command, found, error));
}

bool base_find(pool *memory, const base_request *request, const char *name, strings command,
               base_side *found, fault *error)
{
    return find_side(memory, request, name, command, found, error) ||
           FAIL(error, "MYELIN_AGAINST: %s", error->text);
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
