#include "plan/project.h"

#include "contract/looser.h"
#include "judge/strict.h"
#include "plan/terms.h"
#include "project/ctest.h"
#include "project/declared.h"
#include "results/document.h"
#include "results/mask.h"
#include "results/run_folder.h"
#include "util/text.h"

#include <string.h>

typedef struct {
    pool *memory;
    project_request asked;
    current_build current;
    const other_build *base;  /* null when there is none */
    ctest_tests tests[SIDES]; /* with a base; the old ones are those that its own ctest would run */
    declared_change change;
    comparison *result;
} reviewer;

static const char *folder_of(const reviewer *self, int which)
{
    return which == OLD ? self->base->trees.build : self->current.folder;
}

static cmake_record record_of(const reviewer *self, int which, const char *kind, const char *name)
{
    cmake_record record = {0};
    fault absent;
    records_load(self->memory, folder_of(self, which), kind, name, self->current.config, &record,
                 &absent);
    return record;
}

static void add(const reviewer *self, const char *subject, const char *change)
{
    PUSH(self->memory, self->result->weakenings, (weakening){.subject = subject, .change = change});
}

static void add_each(const reviewer *self, const char *subject, const char *words, strings these,
                     strings those)
{
    EACH (item, these)
        if (!strings_have(those, *item))
            add(self, subject,
                pool_format(self->memory, "%s %s", words,
                            strchr(*item, '=') ? mask_word(self->memory, *item) : *item));
}

static strings own_variables(pool *memory, const ctest_test *test)
{
    strings all = {0}, own = {0};
    strings_append(memory, &all, test->environment);
    strings_append(memory, &all, test->modifications);
    EACH (each, all)
        if (text_starts(*each, "MYELIN_"))
            PUSH(memory, own, *each);
    return own;
}

static void review_benchmark(const reviewer *self, const char *name)
{
    pool *memory = self->memory;
    cmake_record old = record_of(self, OLD, "benchmarks", name),
                 now = record_of(self, NEW, "benchmarks", name);
    const char *was = record_get(&old, "mode"), *mode = record_get(&now, "mode"),
               *test = pool_format(memory, "bench.%s", name);
    const ctest_test *before = ctest_find(self->tests[OLD], test),
                     *after = ctest_find(self->tests[NEW], test);
    if (!now.memory) {
        add(self, name, "the benchmark is gone");
    } else if (text_is(was, "ON") && !text_is(mode, "ON")) {
        add(self, name, pool_format(memory, "MYELIN_BENCHMARKS went from ON to %s", mode));
    } else if (before && !after && !text_is(mode, "OFF")) {
        add(self, name, "CTest no longer has its test");
    } else if (before && after) {
        add_each(self, name, "its test now has", after->muting, before->muting);
        add_each(self, name, "its test now sets", own_variables(memory, after),
                 own_variables(memory, before));
        add_each(self, name, "its test lost the label", before->labels, after->labels);
    }
}

/* What an emulated gate asks of each kernel is in a contract like a benchmark's. */
static void review_budgets(const reviewer *self, const char *subject,
                           const contract *const terms[SIDES], const gate *const gates[SIDES])
{
    pool *memory = self->memory;
    const contract *asked[SIDES];
    strings patterns = {0}, changes = {0};
    fault unreadable; /* today's test says so, and the base's gate checked nothing */
    PUSH(memory, patterns, "*");
    for (int which = OLD; which < SIDES; which++) {
        const char *path = gates[which]->settings.contract.text;
        asked[which] =
            path ? contract_load(memory,
                                 &(contract_request){
                                     which == OLD ? trees_move(self->base, path) : path, .uses = 0},
                                 &unreadable)
                 : terms[which];
        if (!asked[which])
            return;
        EACH (rule, asked[which]->rules)
            PUSH(memory, patterns, rule->pattern);
    }
    strings_append(memory, &changes, looser_top(memory, asked[OLD], asked[NEW]));
    EACH (pattern, patterns)
        strings_append(memory, &changes,
                       looser_case(memory, asked[OLD], *pattern, asked[NEW], *pattern));
    strings_sort_unique(&changes);
    EACH (change, changes)
        add(self, subject, *change);
}

static void review_gate(const reviewer *self, const char *subject,
                        const contract *const terms[SIDES], const gate *listed)
{
    const gate *kept = NULL;
    if (terms[NEW])
        EACH (each, terms[NEW]->gates)
            if (text_is(each->name, listed->name))
                kept = each;
    gate old, now;
    fault unusable; /* today's test says so, and the base's gate checked nothing */
    if (!kept) {
        add(self, subject, "the gate is gone");
    } else if (contract_use_gate(self->memory, terms[OLD], listed, &old, &unusable) &&
               contract_use_gate(self->memory, terms[NEW], kept, &now, &unusable)) {
        strings changes = looser_gate(self->memory, &old, &now);
        EACH (change, changes)
            add(self, subject, *change);
        if (old.kind == GATE_EMULATED && now.kind == GATE_EMULATED)
            review_budgets(self, subject, terms, (const gate *[]){&old, &now});
    }
}

static void review_gates(const reviewer *self, const char *name)
{
    pool *memory = self->memory;
    const char *subject = pool_format(memory, "gate.%s", name);
    cmake_record old = record_of(self, OLD, "gates", name),
                 now = record_of(self, NEW, "gates", name);
    /* So that a file of the base's is not taken for another file. */
    EACH (line, old.lines)
        if (text_starts(*line, "define="))
            *line = cache_replace_trees(memory, *line, self->base->trees, self->base->from);
    fault unreadable;
    const contract *terms[SIDES] = {NULL, now.memory ? terms_of_record(memory, &now, 0, &unreadable)
                                                     : NULL};
    if (now.memory && !terms[NEW])
        return; /* its own tests fail */
    if (!(terms[OLD] = terms_of_record(memory, &old, 0, &unreadable))) {
        PUSH(memory, self->result->doubts,
             (doubt){subject, RULE_NO_VERDICT,
                     .detail = pool_format(
                         memory,
                         "the base's contract can't be read, so what it asked for is unknown: %s",
                         unreadable.text)});
        return;
    }
    EACH (listed, terms[OLD]->gates)
        review_gate(self, pool_format(memory, "%s.%s", subject, listed->name), terms, listed);
    if (now.memory)
        add_each(self, subject, "its tests lost the label", record_all(&old, "label"),
                 record_all(&now, "label"));
}

static bool has_strict_contract(const reviewer *self, int which)
{
    strings kinds = STRINGS("benchmarks", "gates");
    EACH (kind, kinds) {
        strings all = records_names(self->memory, folder_of(self, which), *kind);
        EACH (name, all) {
            cmake_record record = record_of(self, which, *kind, *name);
            fault unreadable; /* that is a failing test or a doubt already */
            const contract *terms =
                terms_of_record(self->memory, &record, USE_VERDICT, &unreadable);
            if (!terms)
                terms = terms_of_record(self->memory, &record, 0, &unreadable);
            if (terms && terms->top.strict.on)
                return true;
        }
    }
    return false;
}

static bool review_base(reviewer *self, fault *error)
{
    pool *memory = self->memory, *lock = build_lock(self->current.folder, error);
    base_build *base = pool_alloc(memory, 1, sizeof *base);
    bool is_open = lock && base_open(memory, self->asked.where, base, error);
    pool_free(lock);
    if (!is_open ||
        !declared_load(memory, self->current.source, base->choice.start, &self->change, error))
        return false;
    if (!base->build.trees.build)
        return true;
    self->base = &base->build;
    if (!ctest_list(&self->current, (ctest_query){.folder = folder_of(self, OLD)},
                    &self->tests[OLD], error) ||
        !ctest_list(&self->current,
                    (ctest_query){.folder = folder_of(self, NEW), .sees_ignored = true},
                    &self->tests[NEW], error))
        return false;
    strings benchmarks = records_names(memory, folder_of(self, OLD), "benchmarks"),
            gates = records_names(memory, folder_of(self, OLD), "gates");
    EACH (name, benchmarks)
        review_benchmark(self, *name);
    EACH (name, gates)
        review_gates(self, *name);
    if (base->build.commit && !self->change.has_base)
        return FAIL(error, "git can't list the commits since %.12s", base->build.commit);
    if (base->build.commit && self->change.sides[NEW].shared.count &&
        !git_list(memory, base->build.git.top, STRINGS("ls-files", "-z"), &self->change.tracked,
                  error))
        return false;
    self->change.touched = base->build.changed;
    fault none;
    if (self->current.has_own_build && !self->change.sides[OLD].build &&
        git_text(memory, base->build.git.top,
                 STRINGS("grep", "-q", "-E", "^ *myelin_add_(benchmark|gates|kernels|emulated)",
                         base->build.commit, "--", "*CMakeLists.txt", "*.cmake"),
                 &none))
        add(self, DECLARATIONS_FILE, "`build` replaces the benchmarks and gates of CMakeLists.txt");
    /* The change that adopts myelin has no gate to weaken. */
    weakenings own = accept_own_weakenings(memory, &self->change);
    EACH (each, own)
        if (self->change.has_base && (each->accepted || benchmarks.count || gates.count))
            PUSH(memory, self->result->weakenings, *each);
    return true;
}

/* A test that the base keeps from running too is nothing that it had. */
static void doubt_the_absent(const reviewer *self, test_markers started)
{
    EACH (name, self->asked.plan->tests) {
        const ctest_test *old = ctest_find(self->tests[OLD], *name);
        bool has_started = false, is_benchmark = text_starts(*name, "bench."),
             is_off_in_base =
                 self->base && (old ? strings_have(old->muting, "DISABLED") : is_benchmark);
        EACH (marker, started)
            has_started |= text_is(marker->test, *name);
        if (!has_started && !is_off_in_base)
            PUSH(self->memory, self->result->doubts,
                 (doubt){*name + (is_benchmark ? strlen("bench.") : 0), RULE_NOT_RUN,
                         .detail = "this run selects its test, and CTest did not start it; check "
                                   "CTestCustom.cmake and the test's properties"});
    }
}

/* Null if it left none. */
static const comparison *comparison_of(const reviewer *self, const test_marker *marker)
{
    const char *path = pool_format(self->memory, "%s/%s" COMPARISON_SUFFIX, self->asked.folder,
                                   marker->test + strlen("bench."));
    fault absent;
    const cJSON *document = document_load(self->memory, path, &absent);
    return document ? comparison_from_json(self->memory, document, path, &absent) : NULL;
}

/* Null if something was compared, if a test is red already, or if only gates were asked for. */
static const char *why_nothing_compared(const reviewer *self, test_markers started, bool *is_red)
{
    size_t selected = 0, off = 0;
    bool has_compared = false;
    EACH (marker, started) {
        if (!text_starts(marker->test, "bench.") || marker->is_left_out)
            continue;
        const comparison *compared = comparison_of(self, marker);
        *is_red |= (marker->problem && !marker->skipped) ||
                   (compared && outcome_is_red(comparison_judge(compared).effect));
        has_compared |= compared && strict_has_compared(compared);
        selected++;
    }
    if (*is_red || has_compared)
        return NULL;
    strings benchmarks = records_names(self->memory, self->current.folder, "benchmarks");
    EACH (name, benchmarks) {
        cmake_record record = record_of(self, NEW, "benchmarks", *name);
        off += text_is(record_get(&record, "mode"), "OFF");
    }
    return selected ? "every benchmark that ran was skipped, was a smoke run, or had nothing to be "
                      "compared with"
           : off && off == benchmarks.count ? "all benchmarks are turned off"
                                            : NULL;
}

comparison *project_review(pool *memory, project_request asked)
{
    comparison *result = comparison_new(memory, "the project");
    reviewer self = {memory, asked, .result = result};
    fault error;
    test_markers started = run_folder_markers(memory, asked.folder);
    bool is_red = false,
         is_reviewed = current_build_load(memory, asked.where->build, asked.where->config,
                                          (strings){0}, &self.current, &error) &&
                       declared_load(memory, self.current.source, NULL, &self.change, &error);
    const char *nothing = why_nothing_compared(&self, started, &is_red);
    /* A run that has failed as stale is not worth building a base for. */
    if (is_reviewed && asked.where->against && !(asked.plan->is_stale && is_red))
        is_reviewed = review_base(&self, &error);
    doubt_the_absent(&self, started);
    result->run_id = run_folder_id(memory, asked.folder);
    result->strict = result->enforced = asked.is_strict || has_strict_contract(&self, NEW) ||
                                        (self.base && has_strict_contract(&self, OLD));
    accept_weakenings(memory, accept_in_force(memory, &self.change), result->weakenings);
    strict_conclude(memory, result, &self.change, false);
    if (result->strict && nothing)
        PUSH(memory, result->rejections, (rejection){RULE_NOTHING_COMPARED, .detail = nothing});
    if (result->strict && !is_reviewed)
        PUSH(memory, result->rejections,
             (rejection){RULE_BASE_UNUSABLE, .detail = pool_copy(memory, error.text)});
    return result;
}
