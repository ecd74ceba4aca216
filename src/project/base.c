#include "project/base.h"

#include "project/overlay.h"
#include "results/flags.h"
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
            self->label = pool_format(
                current->memory, "%s (%.12s, %zu commit%s before the merge base)",
                self->choice.against, parent, self->steps_back, plural(self->steps_back));
            return true;
        }
    }
    return false;
}

static bool choose_merge_base(pool *memory, const char *source, base_choice *self, fault *error)
{
    repository *git = &self->git;
    if (!git_open(memory, source, git, error))
        return FAIL(error, "'%s' is not a build folder, and it can't be a revision: %s",
                    self->against, error->text);
    strings changed = {0};
    if (!(self->start = git_merge_base(git, self->against, error)) ||
        !git_changed_files(git, self->start, &changed, error))
        return false;
    git->compared = self->start;
    git->changed = changed;
    const char *submodule = git_submodule_left_behind(git, self->start);
    if (submodule)
        self->left_behind = pool_format(
            memory, "the submodule %s is still at the base's commit; run `git submodule update`",
            submodule);
    if (text_is(self->start, git->head) && !git->edited.count)
        self->skip_reason = pool_format(
            memory,
            "the merge base with %s is HEAD and no tracked file has "
            "changed, so there is nothing to compare; a new file counts after `git add`",
            self->against);
    return true;
}

bool base_choose(pool *memory, const base_request *request, base_choice *self, fault *error)
{
    *self = (base_choice){.against = request->against};
    current_build current;
    if (!current_build_load(memory, request->build, request->config, (strings){0}, &current, error))
        return false;
    if (request->is_exact)
        return git_open(memory, current.source, &self->git, error) &&
               ((self->start = git_commit(&self->git, self->against, error)) ||
                FAIL(error, "git does not have the commit %.12s", self->against));
    if (current.has_own_build ||
        !(self->folder = build_folder_named(memory, request, current.source)))
        return choose_merge_base(memory, current.source, self, error);
    fault no_repository;
    self->start = git_text(memory, trees_of_folder(&current, self->folder).trees.source,
                           STRINGS("rev-parse", "HEAD"), &no_repository);
    return true;
}

bool base_open(pool *memory, const base_request *request, base_build *self, fault *error)
{
    *self = (base_build){.is_exact = request->is_exact};
    base_choice *choice = &self->choice;
    current_build *current = pool_alloc(memory, 1, sizeof *current);
    if (request->choice)
        *choice = *request->choice;
    if (!current_build_load(memory, request->build, request->config,
                            flags_split(memory, request->arguments ? request->arguments : ""),
                            current, error) ||
        !current_build_declare(current, error) ||
        (!request->choice && !base_choose(memory, request, choice, error)))
        return false;
    current->kept = request->kept;
    current->is_inferred = choice->is_inferred;
    current->before_building = request->before_building;
    choice->git.memory = memory;
    self->label = choice->folder      ? choice->folder
                  : request->is_exact ? choice->start
                                      : pool_format(memory, "%s (merge base %.12s)",
                                                    choice->against, choice->start);
    if (choice->folder)
        self->build = trees_of_folder(current, choice->folder);
    return choice->folder || choice->skip_reason ||
           build_of_commit(current, &choice->git, choice->start, &self->build, error) ||
           base_step_back(self, error);
}

doubts base_doubts(const base_build *self, const char *subject)
{
    doubts found = {0};
    if (self->why_back)
        PUSH(self->build.current->memory, found,
             (doubt){subject, RULE_OTHER_BASE,
                     .detail = pool_format(self->build.current->memory,
                                           "the merge base %.12s does not build, so this is a "
                                           "comparison with %.12s, the nearest ancestor that does",
                                           self->choice.start, self->build.commit)});
    return found;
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
        if (!found->terms.memory)
            found->terms = old;
        found->has_it = old.memory != NULL;
        if (!found->has_it)
            return true;
        if (build_benchmark(build, &old, &found->current, error)) {
            /* A project's own line says only afterwards which program it makes. */
            if (!load(build, "benchmarks", name, &old, error))
                return false;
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
    return records_load(memory, request->build, "benchmarks", name, request->config,
                        &found->current, error) &&
           find_program(found, name, error);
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
    if (!overlay_open(base, new_code, old->build, error) ||
        !load(old->build, "borrowed", name, &borrowed, error))
        return false;
    if (!borrowed.memory && record_get(&side->current, "target"))
        return FAIL(error, "the base has a target of that name, which is no program");
    if (!build_benchmark(old->build, &borrowed, &side->current, error))
        return false;
    if (!base->current->has_own_build) {
        old->program = record_get(&borrowed, "program");
        return true;
    }
    const char *today = record_get(&side->current, "program");
    if (!load(old->build, "benchmarks", name, &borrowed, error))
        return false;
    old->program = borrowed.memory ? record_get(&borrowed, "program")
                   : today         ? trees_own_path(old->build, today)
                                   : NULL;
    return !old->program || file_exists(old->program) ||
           FAIL(error, "its build does not make %s", trees_names(base, STRINGS(today)).at[0]);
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
    return *is_proof || (overlay_has_new_code(base) && borrow(side, name, true, old, &second));
}

bool base_with_own_input(const base_side *side, const char *name, old_program *old, fault *error)
{
    static const overlay_plan nothing = {.name = "own-input", .signature = ""};
    const other_build *base = &side->base.build;
    cmake_record own;
    if (!base->commit)
        return FAIL(error, "a build folder is used as it is");
    *old = (old_program){.build = pool_alloc(base->current->memory, 1, sizeof *old->build)};
    if (!build_with_overlay(base, &nothing, old->build, error) ||
        !load(old->build, "benchmarks", name, &own, error))
        return false;
    if (!build_benchmark(old->build, &own, &side->current, error) ||
        !load(old->build, "benchmarks", name, &own, error))
        return false;
    old->program = record_get(&own, "program");
    return true;
}

static void prepare_benchmark(const base_request *request, const char *name)
{
    pool *scratch = pool_new();
    base_side found;
    old_program old;
    bool is_proof = false;
    fault told_later;
    if (base_find(scratch, request, name, &found, &told_later) && found.base.build.commit) {
        overlay_changes changes = overlay_changes_of(&found.base.build, name);
        if (!found.has_it || overlay_has_new_cases(&found.base.build) ||
            (changes.touched.count && changes.has_more))
            base_borrow(&found, name, &old, &is_proof, &told_later);
    }
    pool_free(scratch);
}

bool base_prepare(const base_request *request, strings benchmarks)
{
    fault told_later;
    pool *memory = build_lock(request->build, &told_later);
    if (!memory)
        return false;
    build_forget_failures(memory, request->build);
    base_build base;
    base_choice choice = *request->choice;
    base_request known = *request;
    choice.is_inferred = base_open(memory, request, &base, &told_later) && base.build.commit;
    known.choice = &choice;
    EACH (name, benchmarks)
        prepare_benchmark(&known, *name);
    pool_free(memory);
    return choice.is_inferred;
}
