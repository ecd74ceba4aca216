#include "os/deadline.h"
#include "plan/audit.h"
#include "plan/builders.h"
#include "plan/freshness.h"
#include "plan/terms.h"
#include "plan/traced.h"
#include "project/ctest.h"
#include "project/declared.h"
#include "project/overlay.h"
#include "results/mask.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

/* A change must be able to repair the base's contract, so one that can't be read is no error. */
static void load_terms(const base_side *found, version *self)
{
    pool *memory = self->request->memory;
    fault why;
    if (!found->terms.memory || self->is_past)
        return;
    if (!(self->terms = terms_of_record(memory, &found->terms, USE_RUN | USE_VERDICT, &why)) &&
        !(self->terms = terms_of_record(memory, &found->terms, USE_VERDICT, &why)))
        self->terms_error = pool_copy(memory, why.text);
    /* Release 0.1 recorded no filters, and no mode. */
    if (!record_get(&found->terms, "mode"))
        return;
    selection *chosen = pool_alloc(memory, 1, sizeof *chosen);
    *chosen = (selection){.filters = record_all(&found->terms, "filter"),
                          .excludes = record_all(&found->terms, "exclude"),
                          .exact = self->request->chosen.exact};
    self->chosen = chosen;
}

static bool open_version(const benchmark_request *request, const char *commit, version *self,
                         fault *error)
{
    pool *memory = request->memory;
    base_request where = *request->project;
    if (commit) {
        where.against = commit;
        where.is_exact = true;
        where.choice = NULL;
    }
    base_side *found = pool_alloc(memory, 1, sizeof *found);
    *self = (version){.request = request, .is_past = where.is_exact, .state = found};
    pool *lock = build_lock(where.build, error);
    bool is_open = lock && base_find(memory, &where, request->name, found, error);
    pool_free(lock);
    const other_build *build = &found->base.build;
    self->is_broken = build->is_broken;
    if (!is_open)
        return false;
    self->label = found->base.label;
    self->skip_reason = found->base.choice.skip_reason;
    self->commit = found->base.choice.start;
    self->has_benchmark = found->has_it;
    self->said.doubts = base_doubts(&found->base, request->name);
    EACH (name, build->changed)
        PUSH(memory, self->edited, path_join(memory, build->from.source, *name));
    load_terms(found, self);
    return true;
}

/* The benchmark's test in a build, with only the program's own command. Null if it has none. */
static bool find_test(const benchmark_request *request, const current_build *current,
                      const char *folder, const ctest_test **found, fault *error)
{
    pool *memory = request->memory;
    const char *name = pool_format(memory, "bench.%s", request->name);
    ctest_tests listed;
    if (!ctest_list(current,
                    (ctest_query){.folder = folder,
                                  .selection = STRINGS("-R", "^bench[.]"),
                                  .sees_ignored = true},
                    &listed, error))
        return false;
    *found = ctest_find(listed, name);
    return true;
}

/* What follows "--" in a test of `myelin run`. */
static strings program_words(const ctest_test *test)
{
    for (size_t i = 0; i < test->command.count; i++)
        if (text_is(test->command.at[i], "--"))
            return (strings){test->command.at + i + 1, test->command.count - i - 1, 0};
    return (strings){0};
}

/* As today's build would spell them. myelin's own variables are a matter of weakenings. */
static strings spelt_as_today(const other_build *build, strings words)
{
    pool *memory = build->current->memory;
    strings spelt = {0};
    EACH (word, words) {
        const char *text =
            build->prefix ? text_replace(memory, *word, build->own_prefix, build->prefix) : *word;
        if (!text_starts(text, "MYELIN_"))
            PUSH(memory, spelt, cache_replace_trees(memory, text, build->trees, build->from));
    }
    return spelt;
}

static strings variables_of(const other_build *build, const ctest_test *test)
{
    strings all = spelt_as_today(build, test->environment);
    strings_append(build->current->memory, &all, spelt_as_today(build, test->modifications));
    return all;
}

static void add_missing(pool *memory, strings *list, strings these, strings those)
{
    EACH (word, these)
        if (!strings_have(those, *word) && !strings_have(*list, mask_word(memory, *word)))
            PUSH(memory, *list, mask_word(memory, *word));
}

/* The arguments and variables that only one side's test has, as a report may name them. */
static strings changed_settings(const other_build *build, const ctest_test *const tests[SIDES],
                                bool has_program)
{
    pool *memory = build->current->memory;
    strings changed = {0}, words[SIDES], variables[SIDES], folders[SIDES];
    for (int which = OLD; which < SIDES; which++) {
        words[which] = spelt_as_today(build, program_words(tests[which]));
        if (has_program && words[which].count)
            words[which].at[0] = "";
        variables[which] = variables_of(build, tests[which]);
        folders[which] =
            spelt_as_today(build, STRINGS(tests[which]->folder ? tests[which]->folder : ""));
    }
    for (int which = OLD; which < SIDES; which++) {
        add_missing(memory, &changed, words[which], words[!which]);
        add_missing(memory, &changed, variables[which], variables[!which]);
    }
    if (!changed.count &&
        !text_is(text_join(memory, words[OLD], "\n"), text_join(memory, words[NEW], "\n")))
        PUSH(memory, changed, "the order of the arguments");
    if (!text_is(text_join(memory, folders[OLD], ""), text_join(memory, folders[NEW], "")))
        PUSH(memory, changed, "the working directory");
    return changed;
}

/* This process has today's variables, so those that the base sets otherwise are put back. */
static child_plan own_launch(const other_build *build, const ctest_test *const tests[SIDES])
{
    pool *memory = build->current->memory;
    child_plan plan = {.folder = tests[OLD]->folder};
    strings_append(memory, &plan.command, program_words(tests[OLD]));
    strings differing = {0},
            variables[] = {variables_of(build, tests[OLD]), variables_of(build, tests[NEW])},
            own = ctest_environment(memory, tests[OLD]);
    for (int which = OLD; which < SIDES; which++)
        EACH (each, variables[which])
            if (!strings_have(variables[!which], *each))
                PUSH(memory, differing, pool_slice(memory, *each, strcspn(*each, "=")));
    strings_append(memory, &plan.environment, differing);
    EACH (each, own)
        if (strings_have(differing, pool_slice(memory, *each, strcspn(*each, "="))))
            PUSH(memory, plan.environment, *each);
    return plan;
}

static bool find_tests(const version *self, const other_build *build,
                       const ctest_test *tests[SIDES], fault *error)
{
    if (!find_test(self->request, build->current, build->trees.build, &tests[OLD], error) ||
        !find_test(self->request, build->current, build->current->folder, &tests[NEW], error))
        return false;
    /* A base whose benchmarks are turned off has no test, and so no arguments of its own. */
    if (!tests[OLD] || !tests[NEW] || !program_words(tests[OLD]).count)
        tests[OLD] = tests[NEW] = NULL;
    return true;
}

/* Today's command, with the old program in place of today's. */
static child_plan usual_launch(const version *self, const old_program *old)
{
    const base_side *found = self->state;
    child_plan plan = {0};
    strings_append(self->request->memory, &plan.command, self->request->command);
    EACH (word, plan.command)
        if (old->program && text_is(*word, record_get(&found->current, "program")))
            *word = old->program;
    return plan;
}

static bool build_usual(const version *self, audit_request *audit, side *made, fault *error)
{
    pool *memory = self->request->memory;
    const base_side *found = self->state;
    const other_build *build = audit->tree = found->old.build;
    const ctest_test *tests[SIDES] = {0};
    audit->launch = usual_launch(self, &found->old);
    if (!audit_side(audit, made, error) ||
        (!self->is_past && !find_tests(self, build, tests, error)))
        return false;
    strings settings =
        tests[OLD] ? changed_settings(build, tests, found->old.program != NULL) : (strings){0};
    strings_append(memory, &made->changed_input, settings);
    if (settings.count)
        PUSH(memory, made->said.notes,
             pool_format(
                 memory,
                 "the test's command or environment changed (%s), and both sides got today's",
                 text_some(memory, settings, 12)));
    overlay_changes changes = overlay_changes_of(build, self->request->name);
    made->only_adds_source = !made->changed_source.count && changes.only_adds;
    strings_append(memory, &made->changed_source, changes.touched);
    made->changes_more =
        changes.has_more || overlay_changes_other_files(build, made->changed_source);
    return true;
}

static bool build_own(const version *self, audit_request *audit, side *made, fault *error)
{
    const base_side *found = self->state;
    old_program old = found->old;
    /* The usual build has today's version of each input that any benchmark has asked for. */
    for (int tries = 0;; tries++) {
        const ctest_test *tests[SIDES] = {0};
        if (!find_tests(self, old.build, tests, error))
            return false;
        audit->tree = old.build;
        audit->launch = tests[OLD] ? own_launch(old.build, tests) : usual_launch(self, &old);
        if (!audit_side(audit, made, error))
            return false;
        if (!made->has_new_files)
            return true;
        if (tries)
            return FAIL(error, "it still reads today's %s",
                        text_some(self->request->memory, made->changed_input, 5));
        if (!base_with_own_input(found, self->request->name, &old, error))
            return false;
    }
}

static bool build_todays(const version *self, audit_request *audit, side *made, fault *error)
{
    old_program old;
    bool is_proof = false;
    if (!base_borrow(self->state, self->request->name, &old, &is_proof, error))
        return false;
    audit->tree = old.build;
    audit->launch = usual_launch(self, &old);
    if (!audit_side(audit, made, error))
        return false;
    made->has_new_code = !is_proof;
    return true;
}

static bool build_side(const version *self, reading which, const side *today, side *made,
                       fault *error)
{
    const benchmark_request *request = self->request;
    const base_side *found = self->state;
    audit_request audit = {.request = request,
                           .reading = which,
                           .today = today,
                           .keeps_scripts = !self->has_benchmark,
                           .variables = record_all(&found->current, "environment")};
    if (deadline_has_passed())
        return FAIL(error, "%s", deadline_cause());
    bool was_paused = deadline_pause(true);
    pool *lock = build_lock(request->project->build, error);
    bool is_built = lock && (which == READING_USUAL ? build_usual
                             : which == READING_OWN ? build_own
                                                    : build_todays)(self, &audit, made, error);
    pool_free(lock);
    deadline_pause(was_paused);
    if (!is_built || self->is_past)
        return is_built;
    freshness known =
        freshness_of_files(request->memory, request->project, &found->base, audit.products);
    made->stale = known.stale;
    if (known.doubt)
        PUSH(request->memory, made->said.doubts,
             (doubt){request->name, RULE_BUILT_DIFFERENTLY, .detail = known.doubt});
    return true;
}

static bool declared_in_project(const benchmark_request *request, const version *base,
                                declared_change *change, fault *error)
{
    current_build current;
    return current_build_load(request->memory, request->project->build, NULL, (strings){0},
                              &current, error) &&
           declared_load(request->memory, current.source,
                         base && !base->is_past ? base->commit : NULL, change, error);
}

const builder commit_builder = {open_version, build_side, traced_are_same, declared_in_project};
