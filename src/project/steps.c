#include "project/steps.h"

#include "os/cpu.h"
#include "project/checkout.h"
#include "project/copies.h"
#include "project/embedded.h"
#include "project/fetched.h"
#include "project/flows.h"
#include "project/inference.h"
#include "project/inputs.h"
#include "project/origin.h"
#include "project/own_build.h"
#include "project/probed.h"
#include "project/reuse.h"
#include "project/seed.h"
#include "util/files.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

/* Files in a commit's folder. */
#define UNTRACED "untraced"
#define LEFTOVERS "leftovers"

#define BUILD_ADVICE "merge or rebase onto a commit that does"

static const char *in_folder(const other_build *self, const char *name)
{
    return path_join(self->current->memory, self->folder, name);
}

strings steps_shared_changes(const other_build *self)
{
    strings shared = {0};
    EACH (name, self->changed)
        if (declarations_cover(self->current->memory, self->current->declared.shared, *name))
            PUSH(self->current->memory, shared, *name);
    return shared;
}

/* Judges a step that has run. */
static bool conclude(other_build *self, const build_step *step, bool passed, const char *advice,
                     fault *error)
{
    strings leaks = origin_of_build(self, step->uses).leaks;
    self->is_broken = step->has_run && !passed && !leaks.count;
    if (leaks.count)
        return origin_refuse(self, leaks, "build", error);
    if (step->has_run && !inputs_note(self, step->by_process, error))
        return false;
    if (self->is_broken && self->overlay)
        return FAIL(error, "it does not %s. %s", step->name, error->text);
    if (self->is_broken)
        return FAIL(error, "the base %.12s does not %s; %s. %s", self->commit, step->name, advice,
                    error->text);
    return passed &&
           (step->is_traced || file_write(in_folder(self, UNTRACED), step->obstacle, error));
}

static bool run_step(other_build *self, build_step *step, const char *advice, fault *error)
{
    return conclude(self, step, checkout_run(self, step, error), advice, error);
}

/* Those of its own myelin.yaml. One that can't be read declares nothing, as no run can have used
 * it. */
static declarations own_declarations(const other_build *self)
{
    pool *memory = self->current->memory;
    declarations own;
    fault invalid;
    return declarations_load(memory, path_join(memory, self->trees.source, DECLARATIONS_FILE), &own,
                             &invalid)
               ? own
               : (declarations){0};
}

const char *steps_own_line(const other_build *self)
{
    return own_declarations(self).build;
}

/* The commit's own line counts, since it may name a script or a version that has changed since. */
static const char *prepare_line(const other_build *self)
{
    const char *own = own_declarations(self).prepare;
    return own ? own : self->current->declared.prepare;
}

static bool prepare(other_build *self, fault *error)
{
    build_step step = {.name = "prepare", .shell_line = prepare_line(self)};
    choices_environment(self->current->chosen, self, &step.environment);
    return !step.shell_line || run_step(self, &step, "check base.prepare in myelin.yaml", error);
}

static bool export(other_build *self, fault *error)
{
    pool *memory = self->current->memory;
    bool made = file_remove(in_folder(self, CONFIGURED), error) && checkout_make(self, error) &&
                inputs_begin(self, error);
    strings shared = steps_shared_changes(self);
    EACH (name, shared)
        made = made && checkout_take(self, *name, error);
    if (!self->overlay)
        return made && prepare(self, error);
    EACH (name, self->overlay->files)
        made = made && checkout_take(self, *name, error) &&
               (!self->overlay->takes_submodules || checkout_take_submodule(self, *name, error));
    EACH (name, self->overlay->emptied)
        made = made && file_write(path_join(memory, self->trees.source, *name),
                                  "typedef int myelin_empty;\n", error);
    return made && prepare(self, error);
}

bool steps_have_project(const other_build *self)
{
    return self->current->has_own_build ||
           file_exists(pool_format(self->current->memory, "%s/%sCMakeLists.txt", self->trees.source,
                                   self->git.prefix));
}

typedef struct {
    const choices *chosen;
    strings fetched;
    bool is_seeded; /* cleared if the seed turns out not to hold */
} configuring;

static bool run_cmake(other_build *self, configuring *how, fault *error)
{
    pool *memory = self->current->memory;
    build_step step = {.name = "configure", .start = how->is_seeded ? seed_start : NULL};
    if (!choices_arguments(how->chosen, self, &step.arguments, &step.environment, error) ||
        !reuse_arguments(self, &step.arguments, error))
        return false;
    strings_append(memory, &step.arguments, how->fetched);
    strings_append(memory, &step.arguments, self->current->extra);
    if (self->overlay)
        strings_append(memory, &step.arguments, self->overlay->arguments);
    bool passed =
        run_step(self, &step,
                 "give it what it needs in MYELIN_AGAINST_CMAKE_ARGS, or name another base", error);
    how->is_seeded &= passed && step.is_traced && !probed_reads_changes(self, step.uses);
    return passed;
}

/* First with the dependencies that the current build has fetched, which are usually its own too,
 * and with a seed if it may have one. Whatever fails gets a second try, which has neither. */
static bool configure_with(other_build *self, const choices *chosen, bool may_seed, fault *error)
{
    configuring how = {chosen, fetched_arguments(self, !may_seed), may_seed};
    bool passed = run_cmake(self, &how, error);
    if (passed ? how.is_seeded == may_seed && fetched_were_right(self) : !self->is_broken)
        return passed && (!may_seed || file_write(in_folder(self, SEEDED), "", error));
    if (how.fetched.count && may_seed && !how.is_seeded)
        return export(self, error) && configure_with(self, chosen, false, error);
    return export(self, error) && run_cmake(self, &(configuring){.chosen = chosen}, error);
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
    if (steps_have_project(self))
        run_cmake(self, &(configuring){&declared, fetched_arguments(self, true), false}, &unneeded);
    cache_load(memory, self->trees.build, &defaults, &unneeded);
    strings entries = inference_leftovers(self->current->chosen, self, defaults);
    *found = entries.count ? text_some(memory, entries, 5) : NULL;
    return true;
}

/* A commit with no line of its own has no benchmarks either, so today's are built against it. */
static bool describe_own_build(const other_build *self, fault *error)
{
    declarations own = own_declarations(self);
    return own_build_describe(self->current->memory, self->trees, &own, error);
}

bool steps_configure(other_build *self, fault *error)
{
    if (self->current->has_own_build)
        return export(self, error) && describe_own_build(self, error);
    const char *leftovers = NULL;
    /* A commit that is configured as today's sources are has today's defaults too. */
    bool fits = !self->current->extra.count && probed_fits(self);
    return (fits || find_leftovers(self, &leftovers, error)) && export(self, error) &&
           (!steps_have_project(self) ||
            configure_with(self, self->current->chosen, fits && !prepare_line(self), error)) &&
           (!leftovers || file_write(in_folder(self, LEFTOVERS), leftovers, error));
}

static bool build_with_cmake(other_build *self, const char *target, bool *must_repeat, fault *error)
{
    pool *memory = self->current->memory;
    const char *config = self->current->config;
    bool is_ninja = strstr(cache_value(self->current->settings, "CMAKE_GENERATOR"), "Ninja");
    build_step step = {.name = "build"};
    strings_append(memory, &step.arguments,
                   STRINGS("--build", self->trees.build, "--parallel",
                           pool_format(memory, "%g", cpu_usable(memory).cores), "--target", target,
                           config ? "--config" : NULL, config));
    /* What is broken may be nothing that a benchmark needs. */
    if (text_is(target, "all"))
        strings_append(memory, &step.arguments, STRINGS("--", "-k", is_ninja ? "0" : NULL));
    const char *advice =
        BUILD_ADVICE ", or build one yourself and name its folder in MYELIN_AGAINST";
    self->is_broken = false;
    bool built = reuse_offer(self, target, error) && run_step(self, &step, advice, error);
    /* A compiler may die once, as when memory is short. */
    if (!built && self->is_broken)
        built = run_step(self, &step, advice, error);
    reuse_withdraw(self);
    *must_repeat = (built || self->is_broken) &&
                   (embedded_were_followed(self, step.uses) || step.passed_without_copies);
    return built;
}

bool steps_clean(other_build *self, fault *error)
{
    const char *config = self->current->config;
    build_step step = {.name = "clean",
                       .arguments = STRINGS("--build", self->trees.build, "--target", "clean",
                                            config ? "--config" : NULL, config)};
    return checkout_run_once(self, &step, error);
}

/* Nothing says that the line would build again with a file that it gets later, so it starts over.
 */
static bool build_with_line(other_build *self, fault *error)
{
    const char *own = steps_own_line(self);
    build_step step = {.name = "build", .shell_line = own ? own : self->current->declared.build};
    choices_environment(self->current->chosen, self, &step.environment);
    for (size_t rounds = 0, failures = 0;;) {
        bool passed = checkout_run_once(self, &step, error);
        if (step.copies) {
            step.by_process = (file_uses){0};
            if (!checkout_may_repeat(&rounds, error) || !copies_carry_over(self, export, error))
                return false;
        } else if (passed || !step.has_run || failures++) {
            /* The line may have removed the records with the rest of the build folder. */
            return describe_own_build(self, error) &&
                   conclude(self, &step, passed, BUILD_ADVICE, error) &&
                   flows_note(self, step.by_process, error);
        }
    }
}

bool steps_build(other_build *self, const char *target, bool *must_repeat, fault *error)
{
    *must_repeat = false;
    return self->current->has_own_build ? build_with_line(self, error)
                                        : build_with_cmake(self, target, must_repeat, error);
}

const char *steps_obstacle(const other_build *self)
{
    return file_text(self->current->memory, in_folder(self, UNTRACED));
}

const char *steps_leftovers(const other_build *self)
{
    return self->commit ? file_text(self->current->memory, in_folder(self, LEFTOVERS)) : NULL;
}
