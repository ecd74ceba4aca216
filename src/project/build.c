#include "project/build.h"

#include "project/copies.h"
#include "project/inference.h"
#include "project/inputs.h"
#include "util/contents.h"
#include "util/files.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>

enum { KEPT_COMMITS = 3 };

static const char *in_folder(const other_build *self, const char *name)
{
    return path_join(self->current->memory, self->folder, name);
}

static uint64_t shared_hash(const other_build *self)
{
    uint64_t hash = HASH_START;
    /* Its copies and its dependencies follow from these. */
    const declarations *declared = &self->current->declared;
    const strings lists[] = {declared->shared, STRINGS(""), declared->own,
                             STRINGS("", declared->prepare), STRINGS("", declared->build)};
    for (size_t i = 0; i < COUNT(lists); i++)
        EACH (glob, lists[i])
            hash = contents_hash_bytes(hash, *glob, strlen(*glob) + 1);
    strings shared = steps_shared_changes(self);
    EACH (name, shared) {
        hash = contents_hash_bytes(hash, *name, strlen(*name) + 1);
        contents_hash(path_join(self->current->memory, self->from.source, *name), &hash);
    }
    return hash;
}

/* A package that was not there to be read when the commit was configured may be installed now. */
static uint64_t found_hash(const other_build *self)
{
    uint64_t hash = HASH_START;
    EACH (entry, self->current->settings) {
        mapped_path mapped;
        if (*entry->value == '/' && !trees_map(self, entry->value, &mapped) &&
            (text_ends(entry->type, "PATH") || text_ends(entry->name, "_PREFIX")))
            hash = contents_hash_bytes(hash, entry->value, strlen(entry->value));
    }
    return hash;
}

/* What a commit's configuration follows from, besides the commit. The first word keeps out the
 * exports of release 0.2, which have links into the user's checkout. */
static const char *signature(const other_build *self)
{
    pool *memory = self->current->memory;
    const char *generator = cache_value(self->current->settings, "CMAKE_GENERATOR");
    return pool_format(memory, "traced %s %016" PRIx64 "\n%s\n%s\n%s", generator ? generator : "",
                       self->current->compilers ^ shared_hash(self) ^ found_hash(self),
                       choices_signature(memory, self->current->chosen),
                       text_join(memory, self->current->extra, "\n"),
                       self->overlay ? self->overlay->signature : "");
}

static const char *failure_note(const other_build *self, const char *step)
{
    pool *memory = self->current->memory;
    return pool_format(memory, "%s/.failed/%.12s-%s-%s-%s", self->current->root, self->commit,
                       self->overlay ? self->overlay->name : "", step,
                       self->current->config ? self->current->config : "");
}

static bool has_failed(other_build *self, const char *step, fault *error)
{
    const char *note = file_text(self->current->memory, failure_note(self, step)),
               *own = signature(self);
    self->is_broken = note && text_starts(note, own);
    return self->is_broken && !FAIL(error, "%s", note + strlen(own));
}

static bool note_failure(const other_build *self, const char *step, const fault *error)
{
    fault unwritten; /* then the step is only tried again */
    if (self->is_broken)
        file_write(failure_note(self, step),
                   pool_format(self->current->memory, "%s%s", signature(self), error->text),
                   &unwritten);
    return false;
}

void build_forget_failures(pool *memory, const char *build)
{
    folder_remove(path_join(memory, build, BASE_FOLDER "/.failed"));
}

static bool open_build(other_build *self, fault *error)
{
    if (!text_is(file_text(self->current->memory, in_folder(self, CONFIGURED)), signature(self)) ||
        !inputs_are_unchanged(self) || !copies_refresh(self) ||
        !git_export_is_current(self->current->memory, self->trees.source)) {
        if (has_failed(self, "", error))
            return false;
        if (!steps_configure(self, error) ||
            !file_write(in_folder(self, CONFIGURED), signature(self), error))
            return note_failure(self, "", error);
    }
    if (!steps_have_project(self))
        self->trees.build = NULL;
    return true;
}

/* Whoever uses a commit's build holds a shared lock on this file. */
static const char *use_mark(pool *memory, const char *folder)
{
    return pool_format(memory, "%s/.use-%s", path_folder(memory, folder), path_name(folder));
}

static void forget_old_commits(const current_build *current)
{
    pool *memory = current->memory;
    for (;;) {
        strings folders = folder_list(memory, current->root, "");
        const char *oldest = NULL;
        EACH (folder, folders)
            if ((!oldest ||
                 contents_state(*folder).written_ns < contents_state(oldest).written_ns) &&
                !file_is_locked(use_mark(memory, *folder)))
                oldest = *folder;
        /* Its mark goes first, so that a half-removed export is never used. */
        fault kept; /* which only costs room */
        if (!oldest || folders.count < KEPT_COMMITS || folders.count < current->kept ||
            !file_remove(path_join(memory, oldest, CONFIGURED), &kept))
            return;
        folder_remove(oldest);
        if (folder_exists(oldest) || !file_remove(use_mark(memory, oldest), &kept))
            return;
    }
}

pool *build_lock(const char *build, fault *error)
{
    pool *held = pool_new();
    const char *root = path_join(held, build, BASE_FOLDER),
               *ignore = path_join(held, root, ".gitignore");
    if ((file_exists(ignore) || file_write(ignore, "*\n", error)) &&
        file_lock(held, path_join(held, root, ".lock"), error))
        return held;
    pool_free(held);
    return NULL;
}

bool build_of_commit(current_build *current, const repository *git, const char *commit,
                     other_build *self, fault *error)
{
    pool *memory = current->memory;
    *self = trees_of_commit(current, git, commit,
                            pool_format(memory, "%s/%.12s", current->root, commit));
    if (!file_lock_shared(memory, use_mark(memory, self->folder), error) ||
        !git_changed_files(git, commit, &self->changed, error))
        return false;
    if (!current->chosen) {
        choices *chosen = pool_alloc(memory, 1, sizeof *chosen);
        *chosen = choices_load(current);
        if (!current->has_own_build && !inference_run(self, chosen, error))
            return false;
        current->chosen = chosen;
    }
    if (!folder_exists(self->folder))
        forget_old_commits(current);
    return open_build(self, error);
}

bool build_with_overlay(const other_build *plain, const overlay_plan *overlay, other_build *self,
                        fault *error)
{
    *self = trees_of_commit(plain->current, &plain->git, plain->commit,
                            in_folder(plain, overlay->name));
    self->changed = plain->changed;
    self->overlay = overlay;
    return open_build(self, error);
}

static bool run_build(other_build *self, const char *target, bool *must_repeat, fault *error)
{
    if (!file_remove(in_folder(self, CONFIGURED), error))
        return false;
    bool built = steps_build(self, target, must_repeat, error);
    /* After any other failure, its files can't be trusted. */
    return (built || self->is_broken) &&
           file_write(in_folder(self, CONFIGURED), signature(self), error) && built;
}

bool build_again(other_build *self, fault *error)
{
    pool *memory = self->current->memory;
    strings marks = folder_list(memory, in_folder(self, "built"), "");
    if (!file_remove(in_folder(self, CONFIGURED), error) || !steps_clean(self, error))
        return false;
    folder_remove(in_folder(self, "built"));
    bool is_built = file_write(in_folder(self, CONFIGURED), signature(self), error), again = false;
    const char *suffix =
        pool_format(memory, "-%s", self->current->config ? self->current->config : "");
    EACH (mark, marks) {
        const char *name = path_name(*mark);
        if (is_built && text_ends(name, suffix))
            is_built = run_build(self, pool_slice(memory, name, strlen(name) - strlen(suffix)),
                                 &again, error) &&
                       file_write(*mark, "", error);
    }
    return is_built;
}

bool build_target(other_build *self, const char *target, fault *error)
{
    if (!self->commit)
        return true;
    const char *config = self->current->config,
               *name = target && !self->current->has_own_build ? target : "all",
               *done = pool_format(self->current->memory, "%s/built/%s-%s", self->folder, name,
                                   config ? config : "");
    if (file_exists(done))
        return true;
    if (has_failed(self, name, error))
        return false;
    bool must_repeat = false, is_built = run_build(self, name, &must_repeat, error);
    if (must_repeat)
        is_built = build_again(self, error) && run_build(self, name, &must_repeat, error);
    return is_built ? file_write(done, "", error) : note_failure(self, name, error);
}
