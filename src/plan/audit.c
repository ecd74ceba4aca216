#include "plan/audit.h"

#include "plan/traced.h"
#include "project/build_doubts.h"
#include "project/code.h"
#include "project/copies.h"
#include "project/embedded.h"
#include "project/origin.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* One file that it was given may name the next. */
enum { MOST_ROUNDS = 12 };

static strings inherited_variables(pool *memory)
{
    strings all = {0};
    for (char **entry = environ; *entry; entry++)
        if (!text_starts(*entry, "PWD=") && !text_starts(*entry, "OLDPWD=") &&
            !text_starts(*entry, "_="))
            PUSH(memory, all, *entry);
    return all;
}

static const char *first_word(const audit_request *self, const char *here)
{
    pool *memory = self->request->memory;
    const char *word = self->launch.command.at[0],
               *path = strchr(word, '/') ? path_normal(memory, path_join(memory, here, word))
                                         : folders_find_program(memory, word);
    mapped_path mapped;
    return path && trees_map(self->tree, path, &mapped) ? path : word;
}

static child_plan moved_launch(const audit_request *self)
{
    pool *memory = self->request->memory;
    const char *here = self->launch.folder ? self->launch.folder : path_real(memory, ".");
    child_plan plan = {.folder = self->launch.folder};
    strings_append(memory, &plan.command, self->launch.command);
    plan.command.at[0] = first_word(self, here ? here : ".");
    EACH (word, plan.command)
        *word = trees_move(self->tree, *word);
    const setting *before = &self->request->terms->top.run.before_each;
    plan.before = before->given ? trees_move(self->tree, before->text) : NULL;
    strings variables = inherited_variables(memory);
    EACH (entry, variables)
        if (!text_is(trees_move(self->tree, *entry), *entry))
            PUSH(memory, plan.environment, trees_move(self->tree, *entry));
    EACH (entry, self->launch.environment)
        PUSH(memory, plan.environment, trees_move(self->tree, *entry));
    mapped_path mapped;
    fault unwritable; /* then the program does not start, which is reported */
    if (here && trees_map(self->tree, here, &mapped) &&
        (self->tree->commit || folder_exists(mapped.own))) {
        folder_make(plan.folder = mapped.own, &unwritable);
        PUSH(memory, plan.environment, pool_format(memory, "PWD=%s", mapped.own));
    }
    return plan;
}

/* What the trace follows from. */
static const char *key_of(const audit_request *self, const child_plan *plan)
{
    pool *memory = self->request->memory;
    strings parts = {0};
    strings_append(memory, &parts, plan->command);
    strings_append(memory, &parts, plan->environment);
    strings_append(memory, &parts, self->variables);
    PUSH(memory, parts, plan->folder ? plan->folder : "");
    PUSH(memory, parts, plan->before ? plan->before : "");
    strings_append(memory, &parts, program_selected_names(self->today->program));
    PUSH(memory, parts,
         pool_format(memory, "%" PRId64, contents_state(plan->command.at[0]).changed_ns));
    /* Another input may lead it to other files. */
    PUSH(memory, parts, pool_format(memory, "%" PRId64, copies_changed_ns(self->tree)));
    return pool_format(memory, "%016" PRIx64, contents_hash_text(text_join(memory, parts, "\n")));
}

/* Returns what kept it from being traced, or null. */
static const char *trace_side(const audit_request *self, const child_plan *plan, bool afresh,
                              file_uses *uses)
{
    pool *memory = self->request->memory;
    const other_build *tree = self->tree;
    const char *folder = tree->commit ? path_join(memory, tree->folder, "audits")
                                      : path_join(memory, tree->current->root, ".audits"),
               *log = pool_format(memory, "%s/%s-%s-%d.trace", folder, self->request->name,
                                  tree->current->config ? tree->current->config : "",
                                  (int)self->reading),
               *mark = pool_format(memory, "%s.key", log), *cause = key_of(self, plan);
    fault unwritable; /* then there is no trace, which is a doubt */
    strings watched = trees_watched(tree);
    strings_append(memory, &watched,
                   STRINGS(embedded_nowhere(memory, tree->from.source),
                           embedded_nowhere(memory, tree->from.build)));
    /* What a build folder holds may change at any time. */
    if (afresh || !tree->commit || !text_is(file_text(memory, mark), cause)) {
        file_remove(mark, &unwritable);
        file_remove(log, &unwritable);
        if (folder_make(folder, &unwritable) &&
            traced_run(self->request, self->today->program, *plan,
                       (trace_plan){log, watched, .looks = true}))
            file_write(mark, cause, &unwritable);
    }
    if (!trace_load(memory, log, uses))
        return trace_obstacle(memory, log);
    *uses = trace_distinct(memory, *uses);
    return NULL;
}

/* Has the commit build its own `file`, and counts that in `giver`. */
static bool build_own_file(const audit_request *self, const char *file, copier *giver)
{
    other_build *tree = self->tree;
    const current_build *current = tree->current;
    mapped_path mapped;
    if (!trees_map(tree, file, &mapped) || file_exists(mapped.own) ||
        contents_state(file).written_ns < current->born_ns ||
        strings_have(tree->changed, mapped.name) || !(mapped.is_built || mapped.name))
        return true;
    cmake_record project = records_project(current->memory, current->folder, current->config);
    const product *made = records_product_at(records_products(&project, "product"), file);
    bool ran = build_target(tree, made ? made->target : NULL, giver->error) || tree->is_broken;
    giver->count += file_exists(mapped.own);
    return ran;
}

/* The command and the variables may name files that the commit needs before it can even start. */
static bool provide_named(const audit_request *self, copier *giver)
{
    pool *memory = self->request->memory;
    strings texts = {0}, variables = inherited_variables(memory);
    strings_append(memory, &texts, self->launch.command);
    EACH (entry, variables)
        if (!text_ends(pool_slice(memory, *entry, strcspn(*entry, "=")), "PATH"))
            PUSH(memory, texts, *entry);
    EACH (text, texts) {
        strings paths = trees_paths_in(self->tree, *text);
        EACH (path, paths) {
            const char *folder = folder_exists(*path) ? *path : path_folder(memory, *path);
            if (folder_exists(folder) &&
                !folder_make(trees_own_path(self->tree, folder), giver->error))
                return false;
            /* The commit may build a file of the build folder itself. */
            if (!folder_exists(*path) && !code_is(*path) &&
                !path_inside(*path, self->tree->from.build) && !copies_give(giver, *path))
                return false;
        }
    }
    return true;
}

/* Any other script is a part of the product that an outside interpreter loads. */
static bool may_be_workload(const audit_request *self, const origins *found, const char *file)
{
    if (strings_have(found->fed, file))
        return true;
    EACH (word, self->request->command)
        if (strings_have(trees_paths_in(self->tree, *word), file) || file_same(*word, file))
            return true;
    return false;
}

/* Today's version of each file that this reading takes for workload. */
static bool replace_input(const audit_request *self, const origins *found, copier *giver)
{
    strings files = {0};
    pool *memory = self->request->memory;
    EACH (file, found->behind)
        if (self->reading != READING_OWN ||
            declarations_cover(memory, self->tree->current->declared.shared,
                               path_inside(*file, self->tree->from.source)))
            PUSH(memory, files, *file);
    if (self->reading == READING_TODAYS) {
        strings_append(memory, &files, found->resized);
        EACH (script, found->scripts)
            if (!self->keeps_scripts && may_be_workload(self, found, *script))
                PUSH(memory, files, *script);
    }
    EACH (file, files)
        if (!copies_replace(giver, *file))
            return false;
    return true;
}

/* Gives a commit what its run lacked: its own build products, and input. */
static bool provide(const audit_request *self, const origins *found, file_uses uses, copier *giver)
{
    const strings wanted[] = {found->missing, found->leaks, found->borrowed};
    for (size_t i = 0; i < COUNT(wanted); i++)
        EACH (file, wanted[i])
            if (!build_own_file(self, *file, giver))
                return false;
    /* Opening a database makes an empty one, where the user's has its data. */
    EACH (file, found->updated)
        if (!copies_has(self->tree, *file) && !copies_replace(giver, *file))
            return false;
    return copies_give_missing(giver, uses) && replace_input(self, found, giver);
}

static void sum_up(audit_request *self, const origins *found, side *made)
{
    pool *memory = self->request->memory;
    const other_build *tree = self->tree;
    self->products = found->products;
    made->uses_own_code = found->uses_own_code;
    made->changed_input = trees_names(tree, found->touched);
    made->has_new_files = made->changed_input.count > 0;
    strings sources = {0};
    strings_append(memory, &sources, found->removed);
    strings_append(memory, &sources, found->resized);
    /* A build folder can't be given today's version of anything. */
    if (!tree->commit)
        strings_append(memory, &sources, found->behind);
    EACH (script, found->scripts)
        if (may_be_workload(self, found, *script))
            PUSH(memory, sources, *script);
    made->changed_source = trees_names(tree, sources);
    doubts_append(memory, &made->said.doubts,
                  build_doubts(tree, self->request->name, found->untracked));
    if (made->has_new_files && self->reading != READING_OWN)
        PUSH(memory, made->said.notes,
             pool_format(memory,
                         "the change touched input, and both sides read the new version: %s",
                         text_some(memory, made->changed_input, 5)));
}

bool audit_side(audit_request *self, side *made, fault *error)
{
    pool *memory = self->request->memory;
    other_build *tree = self->tree;
    *made = (side){.tree = tree, .build_folder = tree->trees.build};
    origins found = {0};
    copier giver = {tree, COPY_FOR_RUN, .withholds_changes = self->reading == READING_OWN,
                    .error = error};
    if (tree->commit && !provide_named(self, &giver))
        return false;
    bool has_built_again = false;
    for (size_t round = 0; !round || giver.count; round++) {
        file_uses uses = {0};
        made->launch = moved_launch(self);
        const char *obstacle = trace_side(self, &made->launch, giver.count > 0, &uses);
        if (obstacle) {
            made->said.doubts = build_doubts(tree, self->request->name, (strings){0});
            doubt untraced = build_untraced(memory, self->request->name, obstacle);
            doubts_append(memory, &made->said.doubts, (doubts){&untraced, 1, 0});
            return true;
        }
        if (tree->commit && !has_built_again && embedded_were_followed(tree, uses)) {
            if (!build_again(tree, error))
                return false;
            has_built_again = true;
            giver.count = 1;
            continue;
        }
        found = origin_of_run(tree, uses);
        giver = (copier){tree, COPY_FOR_RUN, .withholds_changes = giver.withholds_changes,
                         .error = error};
        if (tree->commit && !provide(self, &found, uses, &giver))
            return false;
        if (giver.count && round == MOST_ROUNDS)
            return FAIL(error, "the base asks for ever more of today's files");
    }
    if (!traced_check_apart(self->request, tree, self->today->program, error))
        return false;
    if (found.leaks.count)
        return origin_refuse(tree, found.leaks, "run", error);
    if (self->reading == READING_TODAYS && found.removed.count)
        return FAIL(error, "the base's code reads %s, which the change removes",
                    text_some(memory, trees_names(tree, found.removed), 5));
    sum_up(self, &found, made);
    return true;
}
