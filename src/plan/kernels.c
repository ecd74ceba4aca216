#include "plan/kernels.h"

#include "gpu/kernels/gather.h"
#include "plan/freshness.h"
#include "plan/terms.h"
#include "project/build_doubts.h"
#include "project/copies.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* The base's gate of the same name, or null. */
static const gate *own_gate(const other_build *base, const char *suite, const gate *today,
                            bool *is_strict)
{
    pool *memory = base->current->memory;
    cmake_record record;
    fault unreadable; /* a change must be able to mend it */
    gate *used = pool_alloc(memory, 1, sizeof *used);
    if (!records_load(memory, base->trees.build, "gates", suite, base->current->config, &record,
                      &unreadable) ||
        !record.memory)
        return NULL;
    const contract *terms = terms_of_record(memory, &record, 0, &unreadable);
    if (!terms)
        return NULL;
    *is_strict |= terms->top.strict.on;
    EACH (listed, terms->gates)
        if (text_is(listed->name, today->name) && listed->kind == today->kind)
            return contract_use_gate(memory, terms, listed, used, &unreadable) &&
                           !strings_have(used->settings.files.list, NO_TOOLKIT)
                       ? used
                       : NULL;
    return NULL;
}

/* The target that makes a file of the current build, or null. */
static const char *maker_of(pool *memory, const char *build, const char *config, const char *file)
{
    cmake_record project = records_project(memory, build, config);
    const product *made = records_product_at(records_products(&project, "product"), file);
    made = made ? made : records_product_at(records_products(&project, "archive"), file);
    const char *end = strstr(file, "/CMakeFiles/") ? strstr(file, ".dir/") : NULL;
    return made  ? made->target
           : end ? path_name(pool_slice(memory, file, (size_t)(end - file)))
                 : NULL;
}

/* CMake lists every target's folder there, whether or not the project knows myelin. */
static bool has_target(const other_build *build, const char *target)
{
    pool *memory = build->current->memory;
    const char *listed = file_text(
        memory, path_join(memory, build->trees.build, "CMakeFiles/TargetDirectories.txt"));
    return listed && strstr(listed, pool_format(memory, "/CMakeFiles/%s.dir\n", target));
}

/* What the base calls the current file, without a library's version, which may differ. */
static const char *pattern_in(const other_build *base, const char *file, bool *is_built)
{
    pool *memory = base->current->memory;
    mapped_path mapped;
    if (!trees_map(base, file, &mapped))
        return NULL;
    *is_built = mapped.is_built;
    const char *suffix = strstr(path_name(mapped.own), ".so.");
    return suffix && !file_exists(mapped.own)
               ? pool_slice(memory, mapped.own, (size_t)(suffix - mapped.own) + 3)
               : mapped.own;
}

typedef struct {
    const char *suite, *subject;
    const gate *used;
    strings files; /* the current ones */
    gate_base *old;
    gate_context *around;
    strings outside; /* of those, the ones that no commit has a version of */
} search;

static bool build_files(other_build *base, const search *self, strings *patterns, fault *error)
{
    pool *memory = base->current->memory;
    strings targets = {0};
    bool needs_all = base->current->has_own_build;
    EACH (file, self->files) {
        bool is_built = false;
        const char *pattern = pattern_in(base, *file, &is_built),
                   *target = maker_of(memory, base->current->folder, base->current->config, *file);
        if (pattern)
            PUSH(memory, *patterns, pattern);
        if (target && has_target(base, target))
            PUSH(memory, targets, target);
        needs_all |= is_built && !target;
    }
    strings_sort_unique(&targets);
    EACH (target, targets)
        if (!build_target(base, *target, error))
            return false;
    const gate *own = self->old->terms;
    strings own_files =
        own ? gate_expand(memory, own->folder, own->settings.files.list) : (strings){0};
    /* Such as a library that the change renames or drops. */
    EACH (file, own_files)
        needs_all |= !file_exists(*file);
    /* Today's line need not work in a commit that had no gate. */
    return !needs_all || build_target(base, NULL, error) ||
           (base->current->has_own_build && base->is_broken && !own);
}

/* In the checkout, and neither made by the base nor added by the change. */
static bool is_untracked(const other_build *base, const mapped_path *mapped)
{
    if (!base->commit)
        return file_same(mapped->own, mapped->current);
    return mapped->name && !strings_have(base->changed, mapped->name) &&
           (!file_exists(mapped->own) || copies_has(base, mapped->current));
}

static bool find_files(other_build *base, search *self, fault *error)
{
    pool *memory = base->current->memory;
    gate_base *old = self->old;
    strings candidates = {0};
    old->terms = own_gate(base, self->suite, self->used, &self->around->is_strict);
    if (!build_files(base, self, &candidates, error))
        return false;
    if (old->terms)
        strings_append(memory, &candidates,
                       gate_expand(memory, old->terms->folder, old->terms->settings.files.list));
    EACH (file, candidates) {
        mapped_path mapped;
        const char *real = path_real(memory, *file);
        if (real && trees_map(base, real, &mapped) && mapped.is_own &&
            !copies_has(base, mapped.current))
            PUSH(memory, old->paths, real);
        else if (!real && !base->commit && old->terms)
            return FAIL_IN(error, *file, "the base's file does not exist; build %s first",
                           base->trees.build);
    }
    strings_sort_unique(&old->paths);
    self->outside.count = 0;
    EACH (file, self->files) {
        mapped_path mapped;
        if (!trees_map(base, *file, &mapped) || is_untracked(base, &mapped))
            PUSH(memory, self->outside, *file);
    }
    return true;
}

/* The base's version of a path, if it has one. */
static const char *own_if_there(const other_build *base, const char *word)
{
    mapped_path mapped;
    return *word == '/' && trees_map(base, word, &mapped) && file_exists(mapped.own) ? mapped.own
                                                                                     : word;
}

/* Both sides of an emulated gate run today's command, each in its own tree. */
static void plan_program(const other_build *base, const search *self)
{
    pool *memory = base->current->memory;
    const gate_settings *given = &self->used->settings;
    const gate *own = self->old->terms;
    child_plan *plan = &self->old->program;
    EACH (word, given->command.list)
        PUSH(memory, plan->command, own_if_there(base, *word));
    if (text_is(plan->command.at[0], given->command.list.at[0]))
        plan->command.at[0] = self->old->paths.at[0];
    plan->folder =
        own_if_there(base, given->folder.given ? given->folder.text : self->used->folder);
    if (getenv("LD_LIBRARY_PATH"))
        PUSH(
            memory, plan->environment,
            pool_format(memory, "LD_LIBRARY_PATH=%s", trees_move(base, getenv("LD_LIBRARY_PATH"))));
    if (own &&
        !text_is(cache_replace_trees(memory, text_join(memory, own->settings.command.list, "\n"),
                                     base->trees, base->from),
                 text_join(memory, given->command.list, "\n")))
        PUSH(memory, self->around->doubts,
             (doubt){self->subject, RULE_WORKLOAD_CHANGED,
                     .detail = "its command is not the base's, so both sides ran today's"});
}

static bool find_base(pool *memory, const base_request *request, search *self, base_build *base,
                      fault *error)
{
    gate_base *old = self->old;
    if (!base_open(memory, request, base, error))
        return false;
    const char *skip_reason = base->choice.skip_reason;
    old->problem = skip_reason ? skip_reason : "the base has none of these files";
    old->is_new = !skip_reason;
    while (base->build.trees.build && !find_files(&base->build, self, error))
        if (!base_step_back(base, error))
            return false;
    old->label = base->label;
    if (self->used->kind == GATE_EMULATED && old->paths.count)
        plan_program(&base->build, self);
    old->is_new &= !self->outside.count && (!base->choice.folder || old->paths.count);
    if (self->outside.count)
        diagnostics_add(memory, &self->around->found,
                        self->around->is_strict && !self->used->settings.baseline.given,
                        self->used->settings.files.at,
                        "no old version is known of %s, which neither git nor the build provides",
                        text_some(memory, self->outside, 5));
    self->around->base_commit = base->choice.start;
    if (base->build.trees.build) {
        doubts_append(memory, &self->around->doubts, base_doubts(base, self->subject));
        doubts_append(memory, &self->around->doubts,
                      build_doubts(&base->build, self->subject, (strings){0}));
    }
    return true;
}

/* True if the build is stale. */
static bool check_freshness(pool *memory, const base_request *request, const base_build *base,
                            const search *self)
{
    strings built = {0};
    strings files = {0};
    fault told_later;
    EACH (file, self->files)
        if (folder_exists(*file))
            gather_folder(memory, *file, &files, &told_later);
        else
            PUSH(memory, files, *file);
    EACH (file, files)
        if (file_exists(*file) && (path_inside(*file, request->build) ||
                                   maker_of(memory, request->build, request->config, *file)))
            PUSH(memory, built, *file);
    freshness found = freshness_of_files(memory, request, base, built);
    if (found.stale)
        diagnostics_add(memory, &self->around->found, true, (place){0}, "the build is stale: %s",
                        found.stale);
    if (found.doubt)
        doubts_append(
            memory, &self->around->doubts,
            (doubts){&(doubt){self->subject, RULE_BUILT_DIFFERENTLY, .detail = found.doubt}, 1, 1});
    return found.stale != NULL;
}

bool kernels_prepare(pool *memory, const base_request *request, const char *suite, const gate *used,
                     gate_context *around, fault *error)
{
    if (strings_have(used->settings.files.list, NO_TOOLKIT) || !gate_can_read_kernels(memory))
        return true;
    search self = {.suite = suite,
                   .subject = pool_format(memory, "gate.%s.%s", suite, used->name),
                   .used = used,
                   .files = gate_expand(memory, used->folder, used->settings.files.list),
                   .old = pool_alloc(memory, 1, sizeof(gate_base)),
                   .around = around};
    if (check_freshness(memory, request, NULL, &self) || !request->against)
        return true;
    base_build *base = pool_alloc(memory, 1, sizeof *base);
    pool *lock = build_lock(request->build, error);
    bool is_found = lock && find_base(memory, request, &self, base, error);
    pool_free(lock);
    if (!is_found)
        return FAIL(error, "MYELIN_AGAINST: %s", error->text);
    around->base = self.old;
    check_freshness(memory, request, base, &self);
    return true;
}
