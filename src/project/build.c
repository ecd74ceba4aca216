#include "project/build.h"

#include "os/cpu.h"
#include "project/checkout.h"
#include "project/code.h"
#include "project/copies.h"
#include "project/fetched.h"
#include "project/inference.h"
#include "project/inputs.h"
#include "project/origin.h"
#include "util/contents.h"
#include "util/files.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>

/* Files in a commit's folder. A tool that is killed can leave half a file that Make takes for
 * whole, so the first is absent while one runs. */
#define CONFIGURED "configured"
#define UNTRACED "untraced"
#define LEFTOVERS "leftovers"

enum { KEPT_COMMITS = 3 };

static const char *in_folder(const other_build *self, const char *name)
{
    return path_join(self->current->memory, self->folder, name);
}

/* The files that the change touches, and of which the project wants today's on both sides. */
static strings shared_changes(const other_build *self)
{
    strings shared = {0};
    EACH (name, self->changed)
        if (declarations_cover(self->current->memory, self->current->declared.shared, *name))
            PUSH(self->current->memory, shared, *name);
    return shared;
}

static uint64_t shared_hash(const other_build *self)
{
    uint64_t hash = HASH_START;
    /* Its copies and its dependencies follow from these. */
    const declarations *declared = &self->current->declared;
    const strings lists[] = {declared->shared, STRINGS(""), declared->own,
                             STRINGS("", declared->prepare)};
    for (size_t i = 0; i < COUNT(lists); i++)
        EACH (glob, lists[i])
            hash = contents_hash_bytes(hash, *glob, strlen(*glob) + 1);
    strings shared = shared_changes(self);
    EACH (name, shared) {
        hash = contents_hash_bytes(hash, *name, strlen(*name) + 1);
        contents_hash(path_join(self->current->memory, self->from.source, *name), &hash);
    }
    return hash;
}

/* What a commit's configuration follows from, besides the commit. The first word keeps out the
 * exports of release 0.2, which have links into the user's checkout. */
static const char *signature(const other_build *self)
{
    pool *memory = self->current->memory;
    return pool_format(memory, "inputs %s %016" PRIx64 "\n%s\n%s\n%s",
                       cache_value(self->current->settings, "CMAKE_GENERATOR"),
                       self->current->compilers ^ shared_hash(self),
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

static bool run_step(other_build *self, cmake_step *step, const char *advice, fault *error)
{
    bool passed = checkout_run_cmake(self, step, error);
    strings leaks = origin_of_build(self, step->uses).leaks;
    self->is_broken = step->has_run && !passed && !leaks.count;
    if (leaks.count)
        return origin_refuse(self, leaks, "build", error);
    if (step->has_run && !inputs_note(self, step->uses, error))
        return false;
    if (self->is_broken && self->overlay)
        return FAIL(error, "it does not %s. %s", step->name, error->text);
    if (self->is_broken)
        return FAIL(error, "the base %.12s does not %s; %s. %s", self->commit, step->name, advice,
                    error->text);
    return passed && (step->is_traced || file_write(in_folder(self, UNTRACED), "", error));
}

/* The commit's own line counts, since it may name a script or a version that has changed since. */
static bool prepare(other_build *self, fault *error)
{
    pool *memory = self->current->memory;
    declarations own;
    fault invalid; /* then no run can have used it */
    bool has_own =
        declarations_load(memory, path_join(memory, self->trees.source, DECLARATIONS_FILE), &own,
                          &invalid) &&
        own.prepare;
    cmake_step step = {.name = "prepare",
                       .shell_line = has_own ? own.prepare : self->current->declared.prepare};
    choices_environment(self->current->chosen, self, &step.environment);
    return !step.shell_line || run_step(self, &step, "check base.prepare in myelin.yaml", error);
}

static bool export(other_build *self, fault *error)
{
    pool *memory = self->current->memory;
    bool made = file_remove(in_folder(self, CONFIGURED), error) && checkout_make(self, error) &&
                inputs_begin(self, error);
    strings shared = shared_changes(self);
    EACH (name, shared)
        made = made && checkout_take(self, *name, error);
    if (!self->overlay)
        return made && prepare(self, error);
    EACH (name, self->overlay->files)
        made = made && checkout_take(self, *name, error);
    EACH (name, self->overlay->emptied)
        made = made && file_write(path_join(memory, self->trees.source, *name),
                                  "typedef int myelin_empty;\n", error);
    return made && prepare(self, error);
}

static bool has_project(const other_build *self)
{
    return file_exists(pool_format(self->current->memory, "%s/%sCMakeLists.txt", self->trees.source,
                                   self->git.prefix));
}

static bool configure_with(other_build *self, const choices *chosen, strings more, fault *error)
{
    pool *memory = self->current->memory;
    cmake_step step = {.name = "configure"};
    if (!choices_arguments(chosen, self, &step.arguments, &step.environment, error))
        return false;
    strings_append(memory, &step.arguments, more);
    strings_append(memory, &step.arguments, self->current->extra);
    if (self->overlay)
        strings_append(memory, &step.arguments, self->overlay->arguments);
    return run_step(self, &step,
                    "give it what it needs in MYELIN_AGAINST_CMAKE_ARGS, or name another base",
                    error);
}

/* First with the dependencies that the current build has fetched, which are usually its own too. */
static bool run_configure(other_build *self, const choices *chosen, fault *error)
{
    strings fetched = fetched_arguments(self);
    bool passed = configure_with(self, chosen, fetched, error);
    if (!fetched.count || (passed ? fetched_were_right(self) : !self->is_broken))
        return passed;
    return export(self, error) && configure_with(self, chosen, (strings){0}, error);
}

/* Takes one more configuration, to learn the commit's own defaults. */
static bool find_leftovers(other_build *self, const char **found, fault *error)
{
    pool *memory = self->current->memory;
    choices declared = *self->current->chosen;
    bool is_possible = false;
    EACH (entry, declared.inferred)
        is_possible |= entry->overrides;
    if (!is_possible || self->overlay)
        return true;
    cmake_cache defaults = {0};
    fault unneeded; /* even a failed attempt leaves what it reached in its cache */
    declared.inferred = (cmake_cache){0};
    if (!export(self, error))
        return false;
    if (has_project(self))
        run_configure(self, &declared, &unneeded);
    cache_load(memory, self->trees.build, &defaults, &unneeded);
    strings entries = inference_leftovers(self->current->chosen, self, defaults);
    *found = entries.count ? text_some(memory, entries, 5) : NULL;
    return true;
}

static bool configure(other_build *self, fault *error)
{
    const char *leftovers = NULL;
    return find_leftovers(self, &leftovers, error) && export(self, error) &&
           (!has_project(self) || run_configure(self, self->current->chosen, error)) &&
           (!leftovers || file_write(in_folder(self, LEFTOVERS), leftovers, error)) &&
           file_write(in_folder(self, CONFIGURED), signature(self), error);
}

static bool open_build(other_build *self, fault *error)
{
    if (!text_is(file_text(self->current->memory, in_folder(self, CONFIGURED)), signature(self)) ||
        !inputs_are_unchanged(self) || !copies_refresh(self)) {
        if (has_failed(self, "", error))
            return false;
        if (!configure(self, error))
            return note_failure(self, "", error);
    }
    if (!has_project(self))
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
        if (!inference_run(self, chosen, error))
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

static bool run_build(other_build *self, const char *target, fault *error)
{
    pool *memory = self->current->memory;
    const char *config = self->current->config;
    bool is_ninja = strstr(cache_value(self->current->settings, "CMAKE_GENERATOR"), "Ninja");
    cmake_step step = {.name = "build"};
    strings_append(memory, &step.arguments,
                   STRINGS("--build", self->trees.build, "--parallel",
                           pool_format(memory, "%g", cpu_usable(memory).cores), "--target", target,
                           config ? "--config" : NULL, config));
    /* What is broken may be nothing that a benchmark needs. */
    if (text_is(target, "all"))
        strings_append(memory, &step.arguments, STRINGS("--", "-k", is_ninja ? "0" : NULL));
    if (!file_remove(in_folder(self, CONFIGURED), error))
        return false;
    bool built = run_step(self, &step,
                          "merge or rebase onto a commit that does, or build one yourself and name "
                          "its folder in MYELIN_AGAINST",
                          error);
    /* After any other failure, its files can't be trusted. */
    return (built || self->is_broken) &&
           file_write(in_folder(self, CONFIGURED), signature(self), error) && built;
}

bool build_target(other_build *self, const char *target, fault *error)
{
    if (!self->commit)
        return true;
    const char *config = self->current->config, *name = target ? target : "all",
               *done = pool_format(self->current->memory, "%s/built/%s-%s", self->folder, name,
                                   config ? config : "");
    if (file_exists(done))
        return true;
    if (has_failed(self, name, error))
        return false;
    if (run_build(self, name, error))
        return file_write(done, "", error);
    return note_failure(self, name, error);
}

/* The highest folder above the file that git tracks nothing in, or else the file. */
static const char *untracked_root(strings roots, const char *name)
{
    EACH (root, roots)
        if (path_inside(name, *root))
            return *root;
    return name;
}

doubts build_doubts(const other_build *self, const char *subject, strings untracked)
{
    pool *memory = self->current->memory;
    const declarations *declared = &self->current->declared;
    doubts found = {0};
    if (!self->commit)
        return found;
    if (self->current->chosen->difference)
        PUSH(memory, found,
             (doubt){subject, RULE_BUILT_DIFFERENTLY,
                     .detail = pool_format(
                         memory,
                         "configured as the base is, today's tree %s. If a variable decides that, "
                         "list it under base.environment in myelin.yaml and run CMake again",
                         self->current->chosen->difference)});
    strings pins = inputs_unread_pins(self);
    if (pins.count)
        PUSH(
            memory, found,
            (doubt){
                subject, RULE_DEPENDENCIES_CHANGED,
                .detail = pool_format(
                    memory,
                    "the change touches %s, which the base's build never read, so both sides have "
                    "what is installed now. base.prepare in myelin.yaml can install the base's own",
                    text_some(memory, pins, 5))});
    if (file_exists(in_folder(self, UNTRACED))) {
        PUSH(memory, found, (doubt){subject, RULE_UNTRACED, .detail = UNTRACED_DETAIL});
        return found;
    }
    strings used = copies_built_from(self), undeclared = {0}, roots = {0}, quoted = {0};
    strings_append(memory, &used, untracked);
    used = trees_names(self, used);
    EACH (name, used)
        if (**name != '/' && !text_ends(*name, "Presets.json") && !code_is_myelin(*name) &&
            !declarations_cover(memory, declared->shared, *name))
            PUSH(memory, undeclared, *name);
    if (!undeclared.count)
        return found;
    fault unlisted; /* then each file is named by itself */
    git_untracked(&self->git, true, &roots, &unlisted);
    EACH (name, undeclared)
        PUSH(
            memory, quoted,
            json_print_line(memory, json_own(memory, json_new_text(untracked_root(roots, *name)))));
    strings_sort_unique(&quoted);
    PUSH(memory, found,
         (doubt){subject, RULE_UNDECLARED_FILE,
                 pool_format(memory, "both sides have %s, which git does not track",
                             text_some(memory, undeclared, 5)),
                 .remedy = pool_format(memory, "shared: [%s]", text_join(memory, quoted, ", "))});
    return found;
}

const char *build_leftovers(const other_build *self)
{
    return self->commit ? file_text(self->current->memory, in_folder(self, LEFTOVERS)) : NULL;
}
