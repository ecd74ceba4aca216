#include "compare/stored.h"

#include "compare/classify.h"
#include "compare/judge.h"
#include "compare/mismatch.h"
#include "util/folders.h"
#include "util/text.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

stored_baseline stored_find(pool *memory, baseline_store store, const char *name,
                            const manifest *current)
{
    stored_baseline found = {.store = store};
    if (!store.path)
        return found;
    found.file = baseline_file(memory, store, name, current);
    if (store.is_folder && access(found.file, F_OK) != 0 && errno == ENOENT)
        return found;
    fault error;
    found.run = manifest_load(memory, found.file, &error);
    if (!found.run) {
        bool readable = access(found.file, R_OK) == 0 && !folder_exists(found.file);
        found.failure = readable ? "baseline_parse_failure" : "baseline_read_failure";
        found.detail = pool_copy(memory, error.text);
    }
    return found;
}

typedef struct {
    const manifest_case *cases[SIDES];
    bool repeated[SIDES];
} pairing;

typedef LIST(pairing *) pairings;

/* In the current run's order, then the cases that only the baseline has. */
static pairings pair_cases(pool *memory, const manifest *const runs[SIDES], const selection *chosen)
{
    pairings pairs = {0};
    names *by_name = names_new(memory);
    for (int side = NEW; side >= OLD && runs[side]; side--) {
        EACH (each, runs[side]->cases) {
            if (!selection_has(chosen, each->name))
                continue;
            pairing *pair = names_get(by_name, each->name);
            if (!pair) {
                pair = pool_alloc(memory, 1, sizeof *pair);
                names_add(by_name, each->name, pair);
                PUSH(memory, pairs, pair);
            }
            pair->repeated[side] = pair->cases[side] != NULL;
            if (!pair->cases[side] || each->outcome > pair->cases[side]->outcome)
                pair->cases[side] = each;
        }
    }
    return pairs;
}

typedef struct {
    pool *memory;
    comparison *result;
    const manifest *runs[SIDES];
    strings ignored;
    bool runs_mismatch;
} comparer;

static void reject(comparer *self, const char *reason, const char *name, const char *detail)
{
    PUSH(self->memory, self->result->rejections,
         (rejection){.reason = reason, .case_name = name, .detail = detail});
}

static bool reject_all(comparer *self, mismatches found)
{
    EACH (rejected, found)
        PUSH(self->memory, self->result->rejections, *rejected);
    return found.count > 0;
}

static bool is_measured(const manifest_case *checked)
{
    return checked && checked->outcome == CASE_MEASURED;
}

static verdict decide(comparer *self, const pairing *pair, compared_case *row, bool optional)
{
    const manifest_case *old = pair->cases[OLD], *current = pair->cases[NEW];
    if (current && current->outcome == CASE_FAILED)
        return VERDICT_BROKEN;
    if (judge_is_unfit(current, row))
        return VERDICT_UNFIT;
    if (judge_is_untimed(self->memory, self->result, current))
        return VERDICT_REJECTED;
    if (!self->runs[OLD])
        return is_measured(current) ? VERDICT_MEASURED : VERDICT_SKIPPED;
    if (pair->repeated[OLD])
        reject(self, "duplicate_baseline_name", row->name, NULL);
    if (pair->repeated[NEW])
        reject(self, "duplicate_current_name", row->name, NULL);
    if (pair->repeated[OLD] || pair->repeated[NEW])
        return VERDICT_REJECTED;
    if (!is_measured(current)) {
        if (!is_measured(old) || optional)
            return VERDICT_SKIPPED;
        reject(self, "missing_current_case", row->name, row->reason);
        return VERDICT_MISSING;
    }
    if (!is_measured(old)) {
        if (!optional)
            reject(self, "missing_baseline_case", row->name, NULL);
        return VERDICT_NEW;
    }
    bool bare = !self->runs[OLD]->head || !self->runs[NEW]->head;
    bool mismatch =
        reject_all(self, mismatch_cases(self->memory, pair->cases, self->ignored, bare));
    return mismatch || self->runs_mismatch ? VERDICT_REJECTED : classify(row);
}

static double locked_mhz(const manifest *run)
{
    return json_number(json_get(run->head, "power_clock"), "locked_clock_mhz");
}

static void compare_runs(comparer *self)
{
    static const char *const sides[SIDES] = {"baseline", "current run"};
    comparison *result = self->result;
    result->git[OLD] = json_get(self->runs[OLD]->head, "git");
    strings_append(self->memory, &result->warnings, self->runs[OLD]->warnings);
    for (int side = OLD; side < SIDES; side++) {
        const cJSON *head = self->runs[side]->head;
        if (!isnan(locked_mhz(self->runs[side])) && isnan(locked_mhz(self->runs[!side])))
            PUSH(self->memory, result->warnings,
                 pool_format(self->memory,
                             "the GPU's clock was locked at %g MHz in the %s, and not seen to be "
                             "in the %s; if that changed, accept a new baseline",
                             locked_mhz(self->runs[side]), sides[side], sides[!side]));
        if (!json_get(json_get(head, "toolchain"), "opt_level"))
            PUSH(self->memory, result->warnings,
                 pool_format(self->memory, "the %s has no provenance for its %s not checked",
                             sides[side],
                             head ? "build, so compilers and flags were"
                                  : "build or machine, so they were"));
    }
    if (self->runs[OLD]->head && self->runs[NEW]->head)
        self->runs_mismatch =
            reject_all(self, mismatch_runs(self->memory, self->runs, self->ignored));
}

static void explain_absence(comparer *self, const stored_baseline *baseline)
{
    if (baseline->failure) {
        reject(self, baseline->failure, NULL, baseline->detail);
        return;
    }
    if (!baseline->file)
        return;
    const char *advice = pool_format(
        self->memory, "no baseline for this machine at %s; record one with %s", baseline->file,
        self->result->run_id ? "`cmake --build <build> --target myelin-accept`"
                             : "`myelin accept`");
    /* Ceilings alone make a gate, unless baselines were asked for too. */
    if (self->result->enforced &&
        !(baseline->store.implied && comparison_binding_limits(self->result)))
        reject(self, "baseline_read_failure", NULL, advice);
    else
        PUSH(self->memory, self->result->notes, advice);
}

comparison *stored_compare(pool *memory, const stored_request *request, const manifest *current)
{
    comparer self = {.memory = memory,
                     .result = judge_start(memory, request->terms, request->name, current),
                     .runs = {request->baseline.run, current},
                     .ignored = request->terms->top.compare.ignore.list};
    if (self.runs[OLD]) {
        self.result->baseline = request->baseline.file;
        compare_runs(&self);
    }
    pairings pairs = pair_cases(memory, self.runs, &request->chosen);
    EACH (each, pairs) {
        const pairing *pair = *each;
        case_settings settings =
            case_settings_for(request->terms, pair->cases[pair->cases[NEW] ? NEW : OLD]->name);
        compared_case row = judge_row(memory, pair->cases, &settings);
        row.verdict = decide(&self, pair, &row, settings.optional.on);
        PUSH(memory, self.result->cases, row);
        if (pair->cases[NEW])
            judge_limit(memory, self.result, request->terms->hardware, pair->cases[NEW], &settings);
    }
    if (!self.runs[OLD])
        explain_absence(&self, &request->baseline);
    judge_finish(memory, self.result, request->terms, self.runs[OLD] != NULL);
    return self.result;
}

comparison *stored_describe(pool *memory, const char *name, const manifest *current)
{
    stored_request bare = {.terms = contract_defaults(memory), .name = name};
    return stored_compare(memory, &bare, current);
}
