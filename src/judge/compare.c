#include "judge/compare.h"

#include "judge/classify.h"
#include "judge/doubts.h"
#include "judge/first.h"
#include "judge/limits.h"
#include "judge/metrics.h"
#include "judge/mismatch.h"
#include "judge/modes.h"
#include "judge/overall.h"
#include "judge/warnings.h"
#include "os/host.h"
#include "results/foreign.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Fewer pairs than this were only a first look. */
enum { FEWEST_TO_QUOTE = 8 };

/* The cases of one name. */
typedef struct {
    const case_result *cases[SIDES];
    bool repeated[SIDES];
} match;

typedef LIST(match *) matches;

typedef struct {
    pool *memory;
    const compare_request *request;
    comparison *result;
    strings ignored;
    bool has_provenance; /* on both sides */
    bool runs_mismatch;
    strings unreached;
    const char *why_unreached;
} comparer;

/* In the current run's order, then the cases that only the old one has. */
static matches match_cases(pool *memory, const compare_request *request)
{
    matches all = {0};
    names *by_name = names_new(memory);
    const run_result *old = request->runs[OLD];
    const names *renamed =
        cases_renamed(memory, request->terms, old ? run_names(memory, old) : (strings){0},
                      run_names(memory, request->runs[NEW]));
    for (int side = NEW; side >= OLD && request->runs[side]; side--) {
        EACH (each, request->runs[side]->cases) {
            const char *name = names_get(renamed, each->name);
            name = name ? name : each->name;
            /* A program that fails before it names its cases has one in the benchmark's name. */
            if (!selection_has(&request->chosen, name) &&
                !(side == NEW && each->ending == CASE_FAILED && text_is(name, request->name)))
                continue;
            match *found = names_get(by_name, name);
            if (!found) {
                found = pool_alloc(memory, 1, sizeof *found);
                names_add(by_name, name, found);
                PUSH(memory, all, found);
            }
            found->repeated[side] = found->cases[side] != NULL;
            if (!found->cases[side] || each->ending > found->cases[side]->ending)
                found->cases[side] = each;
        }
    }
    return all;
}

static verdict reject(comparer *self, rule_id reason, const char *name, const char *detail)
{
    PUSH(self->memory, self->result->rejections,
         (rejection){.reason = reason, .case_name = name, .detail = detail});
    return VERDICT_REJECTED;
}

static bool reject_all(comparer *self, mismatches found)
{
    EACH (rejected, found)
        PUSH(self->memory, self->result->rejections, *rejected);
    return found.count > 0;
}

/* In a paired run, another build is part of the change under test. */
static void compare_builds(comparer *self)
{
    const run_result *const *runs = self->request->runs;
    self->has_provenance = runs[OLD] && runs[OLD]->provenance && runs[NEW]->provenance;
    if (!self->has_provenance)
        return;
    mismatches found = mismatch_runs(self->memory, runs, self->ignored);
    if (!self->result->paired) {
        self->runs_mismatch = reject_all(self, found);
        return;
    }
    EACH (rejected, found)
        EACH (changed, rejected->fields)
            PUSH(self->memory, self->result->changes, *changed);
}

/* So is another variant. Another workload is never comparable. */
static bool workloads_differ(comparer *self, const case_result *const cases[SIDES])
{
    bool paired = self->result->paired;
    if (paired && !text_is(cases[OLD]->work.variant, cases[NEW]->work.variant))
        PUSH(self->memory, self->result->changes,
             mismatch_of_texts(self->memory,
                               pool_format(self->memory, "%s: kernel_variant", cases[NEW]->name),
                               cases[OLD]->work.variant, cases[NEW]->work.variant));
    mismatch_scope scope = !self->has_provenance ? WARMUP_ONLY
                           : paired              ? ALL_BUT_VARIANT
                                                 : WHOLE_WORKLOAD;
    return reject_all(self, mismatch_cases(self->memory, cases, self->ignored, scope));
}

/* Google Benchmark's versions differ in whether they divide a time by the number of threads. */
static bool is_timed_otherwise(const comparer *self, const char *name)
{
    const run_result *const *runs = self->request->runs;
    const char *threads = strstr(name, "/threads:");
    return warnings_versions_differ(runs) && threads &&
           strtol(threads + strlen("/threads:"), NULL, 10) > 1 &&
           !strings_have(self->ignored, "library_version");
}

/* The change that brings a new version has to be able to merge. */
static verdict with_other_version(comparer *self, compared_case *row)
{
    const run_result *const *runs = self->request->runs;
    row->reason = "another version of its harness may share its time among threads in another way";
    if (self->result->paired)
        return VERDICT_NEW;
    reject(self, RULE_HARNESS_VERSION_MISMATCH, row->name, NULL);
    PUSH(self->memory, self->result->rejections.at[self->result->rejections.count - 1].fields,
         mismatch_of_texts(self->memory, "library_version", runs[OLD]->library_version,
                           runs[NEW]->library_version));
    return VERDICT_REJECTED;
}

static bool is_measured(const case_result *checked)
{
    return checked && checked->ending == CASE_MEASURED;
}

static bool is_lacking(const comparer *self, const char *name)
{
    return self->request->lacking && names_get(self->request->lacking, name);
}

static verdict without_current(comparer *self, const match *found, const compared_case *row,
                               bool optional)
{
    if (self->result->paired && !found->cases[NEW])
        return VERDICT_REMOVED;
    if (!is_measured(found->cases[OLD]) || optional)
        return VERDICT_SKIPPED;
    reject(self, RULE_MISSING_CURRENT_CASE, row->name, row->reason);
    return VERDICT_MISSING;
}

/* A baseline can be accepted anew, whereas the change that mends a base must be able to merge. */
static verdict without_old(comparer *self, const case_result *old, compared_case *row,
                           bool optional)
{
    const char *why = !old ? NULL : is_measured(old) ? old->how.untimed_work : old->reason;
    if (self->result->paired && why)
        row->reason = pool_format(self->memory, "%s in the base: %s",
                                  old->ending == CASE_FAILED ? "failed"
                                  : is_measured(old)         ? "untimed"
                                                             : "skipped",
                                  why);
    else if (!self->result->paired && !optional)
        reject(self, RULE_MISSING_BASELINE_CASE, row->name, is_measured(old) ? why : NULL);
    return VERDICT_NEW;
}

/* Every verdict but a class. VERDICT_PASS stands for any class: the two sides can be compared. */
static verdict screen(comparer *self, const match *found, compared_case *row, bool optional)
{
    const case_result *old = found->cases[OLD], *current = found->cases[NEW];
    if (current && current->ending == CASE_FAILED)
        return VERDICT_DID_NOT_RUN;
    if (current && current->is_unreached)
        return VERDICT_NOISY;
    if (current && current->how.unfit) {
        row->reason = current->how.unfit;
        return VERDICT_UNFIT;
    }
    if (current && current->how.untimed_work)
        return reject(self, RULE_UNTIMED_WORK, row->name, current->how.untimed_work);
    if (!self->request->runs[OLD] && !self->result->paired)
        return is_measured(current) ? VERDICT_MEASURED : VERDICT_SKIPPED;
    if (found->repeated[OLD])
        reject(self, RULE_DUPLICATE_BASELINE_NAME, row->name, NULL);
    if (found->repeated[NEW])
        reject(self, RULE_DUPLICATE_CURRENT_NAME, row->name, NULL);
    if (found->repeated[OLD] || found->repeated[NEW])
        return VERDICT_REJECTED;
    if (!is_measured(current))
        return without_current(self, found, row, optional);
    if (!is_measured(old) || old->how.untimed_work)
        return without_old(self, old, row, optional);
    if (is_timed_otherwise(self, row->name))
        return with_other_version(self, row);
    return workloads_differ(self, found->cases) || self->runs_mismatch ? VERDICT_REJECTED
                                                                       : VERDICT_PASS;
}

static void take_pairs(pool *memory, const case_result *const cases[SIDES], compared_case *row)
{
    const series *old = case_times(cases[OLD]), *current = case_times(cases[NEW]);
    const conditions *how = &cases[NEW]->how;
    row->estimates = series_pairs(memory, old, current, how->first_layout.value);
    row->short_look = how->short_look == ANSWER_YES;
    row->over_layouts = how->first_layout.known;
    if (!row->over_layouts)
        return;
    pair_estimates all = series_pairs(memory, old, current, 1);
    size_t linked = all.count - row->estimates.count;
    if (linked >= FEWEST_TO_QUOTE)
        row->linked_delta = expm1(
            paired_combine(all.at, linked, pool_alloc(memory, linked, sizeof(double))).typical);
}

/* A case of the base's that has no class, although nothing is wrong with today's side of it. If
 * every case skips, it is the whole test that did not run. */
static void doubt_if_unclassed(comparer *self, const match *found, const compared_case *row,
                               bool optional)
{
    const case_result *old = found->cases[OLD];
    const run_result *current = self->request->runs[NEW];
    if (!self->result->paired || !old || is_lacking(self, row->name) ||
        (optional && old->ending == CASE_SKIPPED))
        return;
    if (row->verdict == VERDICT_NEW)
        doubt_add(self->memory, self->result, RULE_NO_VERDICT, row->name, "%s",
                  row->reason ? row->reason : "the base gave it no time");
    else if (row->verdict == VERDICT_REMOVED && old->ending == CASE_FAILED)
        doubt_add(self->memory, self->result, RULE_NO_VERDICT, row->name, "failed in the base: %s",
                  old->reason ? old->reason : "");
    else if (row->verdict == VERDICT_SKIPPED && !optional &&
             run_count(current, CASE_SKIPPED) < current->cases.count)
        doubt_add(self->memory, self->result, RULE_NO_VERDICT, row->name,
                  "it skips on both sides; mark it `optional: true` in the contract if it may");
}

/* NVBench times each launch alone, and CUDA's events may tick only every 1.024 us. */
#define NVBENCH_TICK_US 1.1

/* The default absolute budget is for the noise of one reading of the clock, so it is spread over
 * the iterations of the batch that was timed. Where a program has divided a time by a count that
 * neither side gives, no part of that noise is known to be left. */
static double absolute_budget(const setting *asked, const case_result *const cases[SIDES])
{
    const workload *work = &cases[cases[NEW] ? NEW : OLD]->work;
    if (asked->given)
        return asked->number;
    if (work->rate_unit || text_is(work->timer, PRINTED_TIMER))
        return 0;
    double batch = INFINITY;
    for (int side = OLD; side < SIDES; side++)
        if (cases[side] && cases[side]->how.iterations.known)
            batch = fmin(batch, fmax(1, (double)cases[side]->how.iterations.value));
    if (isinf(batch) && (text_is(work->timer, GOOGLE_TIMER) || text_is(work->timer, CATCH2_TIMER)))
        return 0;
    bool is_nvbench =
        text_is(work->timer, NVBENCH_GPU_TIMER) || text_is(work->timer, NVBENCH_CPU_TIMER);
    return (is_nvbench ? NVBENCH_TICK_US : asked->number) / (isinf(batch) ? 1 : batch);
}

static void add_case(comparer *self, const match *found)
{
    pool *memory = self->memory;
    const contract *terms = self->request->terms;
    const case_result *old = found->cases[OLD], *current = found->cases[NEW],
                      *latest = current ? current : old;
    case_settings settings =
        self->result->paired ? case_settings_paired(terms, self->request->base_terms, latest->name)
                             : case_settings_for(terms, latest->name);
    settings.budget.absolute.number = absolute_budget(&settings.budget.absolute, found->cases);
    const series *times[] = {is_measured(old) ? case_times(old) : NULL,
                             is_measured(current) ? case_times(current) : NULL};
    compared_case row = classify_row(memory, latest->name, times, budget_from(&settings.budget));
    row.source = latest->source;
    row.rate_unit = latest->work.rate_unit;
    if (current) {
        row.reason = current->reason;
        row.output = current->output;
        row.label = current->label;
        row.gbps = current->work.bytes / (row.side[NEW].median * 1e3);
        row.gflops = current->work.flops / (row.side[NEW].median * 1e3);
    }
    row.verdict = screen(self, found, &row, settings.optional.on);
    bool is_comparable = old && current && row.verdict == VERDICT_PASS;
    if (is_comparable && self->result->paired) {
        take_pairs(memory, found->cases, &row);
        row.accepted = settings.accept.reason.text;
    }
    if (is_comparable)
        classify(memory, &row, self->result->paired_cases);
    if (is_comparable && !row.estimates.count)
        classify_stored_total(&row, times);
    const char *modes = is_comparable && !row.estimates.count &&
                                (row.verdict == VERDICT_FAIL || classify_is_faster(&row))
                            ? modes_describe(memory, times[OLD], times[NEW])
                            : NULL;
    if (modes)
        PUSH(memory, self->result->notes, pool_format(memory, "%s: %s", row.name, modes));
    if (is_comparable && row.verdict != VERDICT_FAIL && self->request->has_new_code &&
        is_lacking(self, row.name)) {
        is_comparable = false;
        row = classify_row(memory, row.name, (const series *[]){NULL, times[NEW]}, row.budget);
        row.verdict = VERDICT_NEW;
        row.source = latest->source;
        row.reason = "it builds on the base only with the change's new files, so both sides may "
                     "have run the same code";
    }
    PUSH(memory, self->result->cases, row);
    if (current && current->is_unreached) {
        PUSH(memory, self->unreached, row.name);
        self->why_unreached = row.reason;
        return;
    }
    doubt_if_unclassed(self, found, &row, settings.optional.on);
    doubt_if_unbounded(memory, self->result, &row, times, case_at_worst(&settings.budget));
    if (is_comparable)
        first_compare(memory, self->result, &row, found->cases, settings.run.before_each.given);

    if (!current || current->how.unfit || current->how.untimed_work ||
        (current->ending == CASE_SKIPPED && settings.optional.on))
        return;
    if (current->ending != CASE_FAILED)
        metrics_compare(
            memory, &(metrics_request){terms, &settings, is_comparable ? old : NULL, current, &row},
            self->result);
    limit held = limit_of(current, &settings, terms->hardware);
    if (held.binding || held.bottleneck)
        PUSH(memory, self->result->limits, held);
}

static void explain_absence(comparer *self)
{
    const stored_baseline *baseline = &self->request->baseline;
    if (self->result->paired)
        PUSH(self->memory, self->result->notes,
             "the base has no such benchmark, so every case is new");
    if (baseline->detail)
        reject(self,
               baseline->is_readable ? RULE_BASELINE_PARSE_FAILURE : RULE_BASELINE_READ_FAILURE,
               NULL, baseline->detail);
    if (baseline->detail || !baseline->file)
        return;
    const char *advice = pool_format(
        self->memory, "no baseline for this machine at %s; record one with %s", baseline->file,
        self->result->run_id ? "`cmake --build <build> --target myelin-accept`"
                             : "`myelin accept`");
    /* Ceilings alone make a gate, unless baselines were asked for too. */
    if (self->result->enforced &&
        !(baseline->store.implied && comparison_binding_limits(self->result)))
        reject(self, RULE_BASELINE_READ_FAILURE, NULL, advice);
    else
        PUSH(self->memory, self->result->notes, advice);
}

static void expect_a_class(comparer *self)
{
    const run_result *old = self->request->runs[OLD];
    size_t classed = 0;
    EACH (row, self->result->cases)
        classed += verdict_is_class(row->verdict) || row->verdict == VERDICT_UNFIT;
    if (!classed && !self->request->base_lacks_it &&
        !(self->result->paired && run_count(old, CASE_SKIPPED) == old->cases.count))
        reject(self, RULE_NO_COMPARABLE_CASES, NULL, NULL);
}

/* A command's program may be a shell, which says nothing of what it runs. */
static bool is_same_program(const run_result *old, const run_result *current)
{
    const char *hash = json_text(current->provenance, "program_hash");
    bool is_command =
        current->cases.count && text_is(current->cases.at[0].work.timer, COMMAND_TIMER);
    return old && hash && text_is(hash, json_text(old->provenance, "program_hash")) &&
           (!is_command || json_get(json_get(current->provenance, "toolchain"), "opt_level"));
}

static bool is_strict(const compare_request *request)
{
    return request->terms->top.strict.on ||
           (request->base_terms && request->base_terms->top.strict.on);
}

static comparison *start(pool *memory, const compare_request *request, matches all)
{
    const run_result *old = request->runs[OLD], *current = request->runs[NEW];
    const top_settings *top = &request->terms->top;
    comparison *self = pool_alloc(memory, 1, sizeof *self);
    *self = (comparison){.benchmark = request->name,
                         .machine = current->provenance ? run_machine(memory, current) : NULL,
                         .run_id = current->run_id,
                         .baseline = request->base_label ? request->base_label
                                     : old               ? request->baseline.file
                                                         : NULL,
                         .git = {old ? json_get(old->provenance, "git") : NULL,
                                 json_get(current->provenance, "git")},
                         .baseline_age_days = NAN,
                         .same_program = is_same_program(old, current),
                         .budget = budget_from(&top->budget),
                         .paired = request->base_label != NULL,
                         .paired_cases = request->base_label ? 0 : NAN,
                         .strict = is_strict(request),
                         .enforced = top->enforce.on || is_strict(request),
                         .fail_on_noisy = top->compare.fail_on_noisy.on};
    if (self->paired && !top->budget.absolute.given)
        self->budget.absolute = 0;
    if (old && !self->paired)
        self->baseline_age_days = host_days_between(json_text(old->provenance, "timestamp"),
                                                    json_text(current->provenance, "timestamp"));
    EACH (found, all)
        self->paired_cases += (*found)->cases[OLD] && (*found)->cases[NEW];
    return self;
}

comparison *compare_runs(pool *memory, const compare_request *request)
{
    const compare_settings *options = &request->terms->top.compare;
    matches all = match_cases(memory, request);
    comparison *result = start(memory, request, all);
    size_t left_out = 0;
    EACH (each, request->runs[NEW]->cases)
        left_out += !selection_has(&request->chosen, each->name);
    comparer self = {memory, request, result, .ignored = options->ignore.list};
    compare_builds(&self);
    EACH (found, all)
        add_case(&self, *found);
    if (self.unreached.count)
        doubt_add(memory, result, RULE_NO_VERDICT, NULL, "%s before %zu case%s reached: %s",
                  self.why_unreached ? self.why_unreached : "the time was up", self.unreached.count,
                  self.unreached.count == 1 ? " was" : "s were",
                  text_some(memory, self.unreached, 8));
    const setting *held = &request->terms->top.budget.overall;
    result->overall = overall_of(result->cases, held->given ? held->number : NAN);
    result->filtered_out = (double)(request->runs[NEW]->filtered_out.count + left_out);
    const case_dealer *dealer = request->chosen.dealer;
    result->dealt_cases = dealer ? (double)dealer->cases : NAN;
    if (dealer) {
        result->case_shard = pool_format(memory, "%zu/%zu", dealer->own.number, dealer->own.count);
        result->filtered_out -=
            fmax(0, result->dealt_cases - (double)request->runs[NEW]->cases.count);
    }
    if (request->runs[OLD])
        expect_a_class(&self);
    else
        explain_absence(&self);
    warnings_add(memory, result, request->terms, request->runs);
    warnings_of_filters(memory, result, &request->chosen, request->runs);
    EACH (each, result->rejections)
        each->waived =
            options->allow_new_cases.on && (each->reason == RULE_MISSING_BASELINE_CASE ||
                                            each->reason == RULE_MISSING_BASELINE_METRIC);
    return result;
}

comparison *compare_with_nothing(pool *memory, const char *name, const run_result *current)
{
    return compare_runs(
        memory,
        &(compare_request){.terms = contract_defaults(memory), .name = name, .runs[NEW] = current});
}
