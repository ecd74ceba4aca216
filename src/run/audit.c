#include "run/audit.h"

#include "revision/checkout.h"
#include "revision/code.h"
#include "revision/origin.h"
#include "run/traced.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* Each moves more to the base's trees than the one before. The less that moves, the surer it is
 * that the input is the same. */
typedef enum { MOVE_WORDS, MOVE_FOLDER, MOVE_SOURCES, REACHES } reach;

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

static child_plan plan_at(const auditor *self, reach far)
{
    pool *memory = self->memory;
    const char *here = path_real(memory, ".");
    child_plan plan = {0};
    strings_append(memory, &plan.command, self->current->plan.command);
    plan.command.at[0] = first_word(self, here ? here : ".");
    EACH (word, plan.command)
        *word = self->old->program && text_is(*word, self->program)
                    ? self->old->program
                    : trees_move(self->build, *word, far >= MOVE_SOURCES);
    for (char **entry = environ; *entry; entry++) {
        const char *moved = trees_move(self->build, *entry, far >= MOVE_SOURCES);
        if (!text_is(moved, *entry) && !text_starts(*entry, "PWD=") &&
            !text_starts(*entry, "OLDPWD="))
            PUSH(memory, plan.environment, moved);
    }
    twin_paths twin;
    fault ignored;
    if (far >= MOVE_FOLDER && here && trees_twin(self->build, here, &twin) &&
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
        if (!text_is(trees_move(self->build, *entry, true), *entry) &&
            !text_starts(*entry, "PWD=") && !text_starts(*entry, "OLDPWD="))
            PUSH(memory, parts, *entry);
    EACH (each, self->current->cases)
        PUSH(memory, parts, each->which.name);
    PUSH(memory, parts,
         pool_format(memory, "%" PRId64, contents_state(plan->command.at[0]).changed_ns));
    return pool_format(memory, "%016" PRIx64, contents_hash_text(text_join(memory, parts, "\n")));
}

static bool trace_at(const auditor *self, const child_plan *plan, reach far, bool afresh,
                     file_uses *uses)
{
    pool *memory = self->memory;
    const current_build *current = self->build->current;
    const char *folder = self->build->commit ? path_join(memory, self->build->folder, "audits")
                                             : path_join(memory, current->root, ".audits"),
               *log = pool_format(memory, "%s/%s-%s-%d.trace", folder, self->asked->name,
                                  current->config ? current->config : "", (int)far),
               *mark = pool_format(memory, "%s.key", log), *cause = key_of(self, plan);
    fault ignored;
    /* What a build folder holds may change at any time. */
    if (afresh || !self->build->commit || !text_is(file_text(memory, mark), cause)) {
        file_remove(mark, &ignored);
        file_remove(log, &ignored);
        trace_plan trace = {log, trees_watched(self->build),
                            self->build->commit ? path_real(memory, self->build->folder) : NULL,
                            true};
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

/* The data in a folder that the base lists becomes what the current side finds there. */
static size_t align_folder(const auditor *self, const char *folder)
{
    size_t count = 0;
    fault ignored;
    twin_paths twin;
    strings entries = folder_entries(self->memory, folder);
    EACH (entry, entries)
        if (trees_twin(self->build, *entry, &twin) && !file_exists(twin.own))
            count += checkout_share(self->build, *entry);
    EACH (name, self->build->changed) {
        const char *path = path_join(self->memory, self->build->from.source, *name),
                   *own = path_join(self->memory, self->build->trees.source, *name);
        if (text_is(path_folder(self->memory, path), folder) && !file_exists(path) &&
            file_exists(own) && !code_is(own))
            count += file_remove(own, &ignored);
    }
    return count;
}

/* Gives a commit what its run lacked: its own build products, and the current input data. */
static bool mend(const auditor *self, const origins *found, bool *mended, fault *error)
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
    EACH (file, found->missing)
        *mended |= checkout_share(self->build, *file) > 0;
    EACH (folder, found->listed)
        *mended |= align_folder(self, *folder) > 0;
    twin_paths twin;
    EACH (file, found->lost)
        if (trees_twin(self->build, *file, &twin))
            *mended |= git_restore(self->memory, self->build->trees.source, twin.name) &&
                       file_exists(twin.own);
    EACH (file, found->behind)
        if (trees_twin(self->build, *file, &twin) && !(*mended = file_link(*file, twin.own, error)))
            return false;
    return true;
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
    reach far = old->build->commit ? MOVE_FOLDER : MOVE_WORDS;
    for (size_t round = 0; round < MOST_ROUNDS; round++) {
        file_uses uses = {0};
        result->plan = plan_at(&self, far);
        if (!trace_at(&self, &result->plan, far, mended, &uses)) {
            PUSH(self.memory, result->warnings,
                 "the base could not be traced, so nothing shows that it runs its own code alone");
            return true;
        }
        found = origin_of_run(old->build, uses);
        if (!mend(&self, &found, &mended, error))
            return false;
        if (!mended && (!found.leaks.count || ++far == REACHES))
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
