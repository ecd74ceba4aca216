#include "run/audit.h"

#include "revision/code.h"
#include "revision/copies.h"
#include "revision/origin.h"
#include "run/traced.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* One file that it was given may name the next. */
enum { MOST_ROUNDS = 12 };

typedef struct {
    pool *memory;
    other_build *build;
    const old_program *old;
    const char *program;
    bench_program *current;
    const compare_request *asked;
} auditor;

static const char *first_word(const auditor *self, const char *here)
{
    const char *word = self->current->plan.command.at[0],
               *path = strchr(word, '/')
                           ? path_normal(self->memory, path_join(self->memory, here, word))
                           : folders_find_program(self->memory, word);
    twin_paths twin;
    return path && trees_twin(self->build, path, &twin) ? path : word;
}

static child_plan plan_of(const auditor *self)
{
    pool *memory = self->memory;
    const char *here = path_real(memory, ".");
    child_plan plan = {0};
    strings_append(memory, &plan.command, self->current->plan.command);
    plan.command.at[0] = first_word(self, here ? here : ".");
    EACH (word, plan.command)
        *word = self->old->program && text_is(*word, self->program)
                    ? self->old->program
                    : trees_move(self->build, *word);
    for (char **entry = environ; *entry; entry++) {
        const char *moved = trees_move(self->build, *entry);
        if (!text_is(moved, *entry) && !text_starts(*entry, "PWD=") &&
            !text_starts(*entry, "OLDPWD="))
            PUSH(memory, plan.environment, moved);
    }
    twin_paths twin;
    fault ignored;
    if (here && trees_twin(self->build, here, &twin) &&
        (self->build->commit ? folder_make(twin.own, &ignored) : folder_exists(twin.own))) {
        plan.folder = twin.own;
        PUSH(memory, plan.environment, pool_format(memory, "PWD=%s", twin.own));
    }
    return plan;
}

/* What the trace follows from. */
static const char *key_of(const auditor *self, const child_plan *plan)
{
    pool *memory = self->memory;
    strings parts = {0};
    strings_append(memory, &parts, plan->command);
    strings_append(memory, &parts, plan->environment);
    PUSH(memory, parts, plan->folder ? plan->folder : "");
    for (char **entry = environ; *entry; entry++)
        if (!text_is(trees_move(self->build, *entry), *entry) && !text_starts(*entry, "PWD=") &&
            !text_starts(*entry, "OLDPWD="))
            PUSH(memory, parts, *entry);
    EACH (each, self->current->cases)
        PUSH(memory, parts, each->which.name);
    PUSH(memory, parts,
         pool_format(memory, "%" PRId64, contents_state(plan->command.at[0]).changed_ns));
    return pool_format(memory, "%016" PRIx64, contents_hash_text(text_join(memory, parts, "\n")));
}

static bool trace_at(const auditor *self, const child_plan *plan, bool afresh, file_uses *uses)
{
    pool *memory = self->memory;
    const current_build *current = self->build->current;
    const char *folder = self->build->commit ? path_join(memory, self->build->folder, "audits")
                                             : path_join(memory, current->root, ".audits"),
               *log = pool_format(memory, "%s/%s-%s.trace", folder, self->asked->name,
                                  current->config ? current->config : ""),
               *mark = pool_format(memory, "%s.key", log), *cause = key_of(self, plan);
    fault ignored;
    /* What a build folder holds may change at any time. */
    if (afresh || !self->build->commit || !text_is(file_text(memory, mark), cause)) {
        file_remove(mark, &ignored);
        file_remove(log, &ignored);
        trace_plan trace = {log, trees_watched(self->build), true};
        if (folder_make(folder, &ignored) && traced_run(self->current, self->asked, *plan, trace))
            file_write(mark, cause, &ignored);
    }
    return trace_load(memory, log, uses);
}

static const char *target_of(const auditor *self, const char *file)
{
    const current_build *current = self->build->current;
    cmake_record project = records_project(self->memory, current->folder, current->config);
    const product *made = records_product_at(records_products(&project, "product"), file);
    return made ? made->target : NULL;
}

/* Has the base make its own `file`. Sets `mended` if it did. */
static bool make_twin(const auditor *self, const char *file, bool *mended, fault *error)
{
    twin_paths twin;
    if (!trees_twin(self->build, file, &twin) || file_exists(twin.own) ||
        contents_state(file).written_ns < self->build->current->born_ns ||
        strings_have(self->build->changed, twin.name) || !(twin.is_built || twin.name))
        return true;
    bool ran = build_target(self->build, target_of(self, file), error) || self->build->is_broken;
    *mended |= file_exists(twin.own);
    return ran;
}

/* A folder that the base lists loses the data that the change removes from it. */
static bool drop_removed(copier *giver, const char *folder)
{
    const other_build *build = giver->build;
    pool *memory = build->current->memory;
    EACH (name, build->changed) {
        const char *path = path_join(memory, build->from.source, *name),
                   *own = path_join(memory, build->trees.source, *name);
        if (text_is(path_folder(memory, path), folder) && !file_exists(path) && file_exists(own) &&
            !code_is(own) && !copies_replace(giver, path))
            return false;
    }
    return true;
}

/* The command and the environment may name files that the base needs before it can even start. */
static bool provide_named(const auditor *self, fault *error)
{
    strings texts = {0};
    strings_append(self->memory, &texts, self->current->plan.command);
    for (char **entry = environ; *entry; entry++)
        if (!text_ends(pool_slice(self->memory, *entry, strcspn(*entry, "=")), "PATH"))
            PUSH(self->memory, texts, *entry);
    copier giver = {self->build, COPY_FOR_RUN, .error = error};
    EACH (text, texts) {
        strings paths = trees_paths_in(self->build, *text);
        EACH (path, paths) {
            bool is_file = file_exists(*path) && !folder_exists(*path);
            const char *folder = folder_exists(*path) ? *path : path_folder(self->memory, *path);
            if (folder_exists(folder) && !folder_make(trees_own_path(self->build, folder), error))
                return false;
            if (is_file && !code_is(*path) && !path_inside(*path, self->build->from.build) &&
                !copies_give(&giver, *path))
                return false;
        }
    }
    return true;
}

/* Gives a commit what its run lacked: its own build products, and the current input data. */
static bool mend(const auditor *self, const origins *found, file_uses uses, bool *mended,
                 fault *error)
{
    *mended = false;
    if (!self->build->commit)
        return true;
    strings wanted = {0};
    strings_append(self->memory, &wanted, found->missing);
    strings_append(self->memory, &wanted, found->leaks);
    strings_append(self->memory, &wanted, found->borrowed);
    EACH (file, wanted)
        if (!make_twin(self, *file, mended, error))
            return false;
    copier giver = {self->build, COPY_FOR_RUN, .error = error};
    bool given = copies_give_missing(&giver, uses);
    EACH (folder, found->listed)
        given = given && drop_removed(&giver, *folder);
    EACH (file, found->behind)
        given = given && copies_replace(&giver, *file);
    /* Opening a database makes an empty one, where the user's has its data. */
    EACH (use, uses) {
        twin_paths twin;
        if (use->kind == USE_UPDATE && trees_twin(self->build, use->path, &twin) && twin.is_own &&
            twin.name && file_exists(twin.current) && !copies_has(self->build, twin.current))
            given = given && copies_replace(&giver, twin.current);
    }
    *mended |= giver.count > 0;
    return given;
}

static void remark(const auditor *self, strings *remarks, strings files, const char *text)
{
    EACH (file, files) {
        const char *inside = path_inside(*file, self->build->from.source);
        *file = inside ? inside : *file;
    }
    if (files.count)
        PUSH(self->memory, *remarks,
             pool_format(self->memory, "%s: %s", text, text_some(self->memory, files, 5)));
}

bool audit_base(const old_program *old, const char *program, bench_program *current,
                const compare_request *asked, audited_base *result, fault *error)
{
    auditor self = {current->memory, old->build, old, program, current, asked};
    origins found = {0};
    bool mended = false;
    *result = (audited_base){0};
    if (old->build->commit && !provide_named(&self, error))
        return false;
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        file_uses uses = {0};
        result->plan = plan_of(&self);
        if (!trace_at(&self, &result->plan, mended, &uses)) {
            PUSH(self.memory, result->warnings,
                 "the base could not be traced, so nothing shows that it runs its own code alone");
            return true;
        }
        found = origin_of_run(old->build, uses);
        if (!mend(&self, &found, uses, &mended, error))
            return false;
        if (!mended)
            break;
    }
    if (found.leaks.count)
        return origin_refuse(old->build, found.leaks, "run", error);
    result->uses_own_code = found.uses_own_code;
    result->products = found.products;
    result->has_new_input = found.touched.count > 0;
    remark(&self, &result->warnings, found.touched,
           old->build->commit || !found.behind.count
               ? "the change touched input, and both sides read the new version"
               : "the sides read different versions of their input");
    remark(&self, &result->warnings, found.removed, "the base reads input that the change removed");
    remark(&self, &result->notes, found.resized,
           "each side reads its own generated files, and these differ in size");
    return true;
}
