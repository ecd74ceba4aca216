#include "revision/base.h"

#include "results/flags.h"
#include "revision/lend.h"
#include "util/files.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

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

bool base_step_back(base_build *self, fault *error)
{
    current_build *current = self->build.current;
    repository git = self->build.git;
    if (self->build.is_broken && !self->why_back)
        self->why_back = pool_copy(current->memory, error->text);
    while (self->build.is_broken && !self->is_exact) {
        fault none;
        const char *parent =
            self->steps_back++ < MOST_ANCESTORS
                ? git_commit(&git, pool_format(current->memory, "%s^", self->build.commit), &none)
                : NULL;
        bool is_open = parent && build_of_commit(current, &git, parent, &self->build, error);
        if (!parent || (is_open && !self->build.trees.build))
            return FAIL(error, "%s\nNor does an ancestor, of the %d at most that are tried.",
                        self->why_back, MOST_ANCESTORS);
        if (is_open) {
            self->label =
                pool_format(current->memory, "%s (%.12s, %zu commit%s before the merge base)",
                            self->against, parent, self->steps_back, plural(self->steps_back));
            return true;
        }
    }
    return false;
}

static bool open_merge_base(current_build *current, base_build *self, fault *error)
{
    pool *memory = current->memory;
    repository git;
    if (!git_open(memory, current->source, &git, error))
        return FAIL(error, "'%s' is not a build folder, and it can't be a revision: %s",
                    self->against, error->text);
    if (!(self->start = git_merge_base(&git, self->against, error)))
        return false;
    self->label = pool_format(memory, "%s (merge base %.12s)", self->against, self->start);
    if (!text_is(self->start, git.head) || git.edited.count)
        return build_of_commit(current, &git, self->start, &self->build, error) ||
               base_step_back(self, error);
    self->excuse = pool_format(memory,
                               "the merge base with %s is HEAD and no tracked file has "
                               "changed, so there is nothing to compare",
                               self->against);
    return true;
}

static bool open_commit(current_build *current, base_build *self, fault *error)
{
    repository git;
    if (!git_open(current->memory, current->source, &git, error))
        return false;
    if (!(self->label = self->start = git_commit(&git, self->against, error)))
        return FAIL(error, "git does not have the commit %.12s", self->against);
    return build_of_commit(current, &git, self->start, &self->build, error);
}

bool base_open(pool *memory, const base_request *request, base_build *self, fault *error)
{
    *self = (base_build){.against = request->against, .is_exact = request->is_exact};
    current_build *current =
        request->shared ? request->shared : pool_alloc(memory, 1, sizeof *current);
    if (!request->shared &&
        !current_build_load(memory, request->build, request->config,
                            flags_split(memory, request->arguments ? request->arguments : ""),
                            current, error))
        return false;
    current->kept = request->kept;
    if (request->is_exact)
        return open_commit(current, self, error);
    self->label = build_folder_named(memory, request, current->source);
    if (!self->label)
        return open_merge_base(current, self, error);
    self->build = trees_of_folder(current, self->label);
    return true;
}

strings base_warnings(const base_build *self)
{
    if (!self->build.trees.build)
        return (strings){0};
    pool *memory = self->build.current->memory;
    strings warnings = build_warnings(&self->build);
    if (self->why_back)
        PUSH(memory, warnings,
             pool_format(memory,
                         "the merge base %.12s does not build, so this is a comparison with "
                         "%.12s, the nearest ancestor that does",
                         self->start, self->build.commit));
    return warnings;
}

const char *base_messages(const base_build *self, fault *error)
{
    const other_build *build = &self->build;
    if (self->start)
        return git_messages(build->current->memory, build->git.top, self->start, "HEAD", error);
    repository other;
    fault none;
    const char *messages =
        git_open(build->current->memory, build->trees.source, &other, &none)
            ? git_messages(other.memory, build->from.source, other.head, "HEAD", &none)
            : NULL;
    return messages ? messages : "";
}

static bool load(const other_build *build, const char *kind, const char *name, cmake_record *record,
                 fault *error)
{
    return records_load(build->current->memory, build->trees.build, kind, name,
                        build->current->config, record, error);
}

/* Anything else that it turns out to need is built when the base is first run. */
static bool build_benchmark(other_build *build, const cmake_record *old,
                            const cmake_record *current, fault *error)
{
    const char *target = record_get(old, "target"), *folder = build->current->folder;
    cmake_record project = records_project(build->current->memory, folder, build->current->config);
    strings words = record_all(current, "word");
    bool needs_more = record_get(&project, "module") != NULL;
    EACH (word, words)
        needs_more |= strstr(*word, folder) != NULL;
    if (!build_target(build, target, error))
        return false;
    return !needs_more || build_target(build, NULL, error) || build->is_broken;
}

static bool find_program(base_side *found, const char *name, fault *error)
{
    other_build *build = &found->base.build;
    cmake_record old;
    do {
        if (!load(build, "benchmarks", name, &old, error))
            return false;
        if (!found->terms.memory) {
            found->terms = old;
            found->terms_trees = build->trees;
        }
        found->has_it = old.memory != NULL;
        if (!found->has_it)
            return true;
        if (build_benchmark(build, &old, &found->current, error)) {
            const char *program = found->old.program = record_get(&old, "program");
            return !program || file_exists(program) ||
                   FAIL_IN(error, program, "the base's program does not exist; build %s first",
                           build->trees.build);
        }
    } while (base_step_back(&found->base, error));
    return false;
}

static bool find_side(pool *memory, const base_request *request, const char *name, base_side *found,
                      fault *error)
{
    *found = (base_side){0};
    if (!base_open(memory, request, &found->base, error))
        return false;
    other_build *build = found->old.build = &found->base.build;
    if (!build->trees.build)
        return true;
    if (!build->commit && !records_names(memory, build->trees.build, "benchmarks").count)
        return FAIL_IN(error, build->trees.build,
                       "has no benchmark of myelin's at all; is it a build of this project?");
    if (!records_load(memory, request->build, "benchmarks", name, request->config, &found->current,
                      error) ||
        !find_program(found, name, error))
        return false;
    found->warnings = base_warnings(&found->base);
    return true;
}

bool base_find(pool *memory, const base_request *request, const char *name, base_side *found,
               fault *error)
{
    return find_side(memory, request, name, found, error) ||
           (!request->is_exact && FAIL(error, "MYELIN_AGAINST: %s", error->text));
}

static bool borrow(const base_side *side, const char *name, bool new_code, old_program *old,
                   fault *error)
{
    const other_build *base = &side->base.build;
    cmake_record borrowed;
    *old = (old_program){.build = pool_alloc(base->current->memory, 1, sizeof *old->build)};
    if (!lend_open(base, new_code, old->build, error) ||
        !load(old->build, "borrowed", name, &borrowed, error))
        return false;
    if (!borrowed.memory && record_get(&side->current, "target"))
        return FAIL(error, "the base has a target of that name, which is no program");
    old->program = record_get(&borrowed, "program");
    return build_benchmark(old->build, &borrowed, &side->current, error);
}

bool base_borrow(const base_side *side, const char *name, old_program *old, bool *is_proof,
                 fault *error)
{
    const other_build *base = &side->base.build;
    if (!base->trees.build)
        return FAIL(error, "the base has no such project");
    if (!base->commit)
        return FAIL(error, "a build folder is used as it is");
    fault second;
    *is_proof = borrow(side, name, false, old, error);
    return *is_proof || (lend_has_new_code(base) && borrow(side, name, true, old, &second));
}

void base_prepare(const base_request *request)
{
    pool *memory = pool_new();
    build_forget_failures(memory, request->build);
    strings benchmarks = records_names(memory, request->build, "benchmarks");
    EACH (name, benchmarks) {
        pool *scratch = pool_new();
        base_side found;
        old_program old;
        bool is_proof = false;
        fault ignored;
        if (base_find(scratch, request, *name, &found, &ignored) && found.base.build.commit &&
            (!found.has_it || lend_has_new_cases(&found.base.build) ||
             lend_may_reveal(&found.base.build, *name)))
            base_borrow(&found, *name, &old, &is_proof, &ignored);
        pool_free(scratch);
    }
    pool_free(memory);
}
