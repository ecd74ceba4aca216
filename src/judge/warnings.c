#include "judge/warnings.h"

#include "contract/cases.h"
#include "judge/mismatch.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

/* A little more than the largest change that moving the same code has been seen to cause. */
#define LAYOUT_EFFECT 0.3

/* Half a cycle at 5 GHz. Even an empty loop takes a whole one for each iteration. */
#define LEAST_REAL_US 1e-4

#define WARN(...) PUSH(memory, self->warnings, pool_format(memory, __VA_ARGS__))

static const cJSON *provenance_of(const run_result *run, const char *section, const char *name)
{
    return json_get(json_get(run->provenance, section), name);
}

static void warn_of_gpu(pool *memory, comparison *self, const contract *terms,
                        const run_result *current)
{
    strings waiting = {0};
    EACH (each, current->cases)
        if (each->how.stream_blocked == ANSWER_NO)
            PUSH(memory, waiting, each->name);
    if (waiting.count)
        WARN("the loop waits for the GPU, so the time includes launch delay: %s",
             text_some(memory, waiting, 5));
    const char *used = cJSON_GetStringValue(provenance_of(current, "device", "name")),
               *profiled = terms->hardware ? terms->hardware->gpu_model : NULL;
    if (used && profiled && !text_is(used, profiled))
        WARN("the hardware profile is of %s, and this run used %s; run `myelin calibrate`",
             profiled, used);
}

static void warn_of_baseline(pool *memory, comparison *self, const run_result *const runs[SIDES])
{
    static const char *const sides[SIDES] = {"baseline", "current run"};
    strings_append(memory, &self->warnings, runs[OLD]->warnings);
    if (runs[OLD]->provenance && runs[NEW]->provenance && mismatch_in_alignment(memory, runs))
        WARN("MYELIN_ALIGN_FUNCTIONS has changed since the baseline, which can move a time; accept "
             "a new one");
    for (int side = OLD; side < SIDES; side++) {
        const cJSON *lock = provenance_of(runs[side], "power_clock", "locked_clock_mhz");
        if (lock && !provenance_of(runs[!side], "power_clock", "locked_clock_mhz"))
            WARN("the GPU's clock was locked at %s MHz in the %s, and not seen to be in the %s; if "
                 "that changed, accept a new baseline",
                 json_show(memory, lock), sides[side], sides[!side]);
        if (!provenance_of(runs[side], "toolchain", "opt_level"))
            WARN("the %s has no provenance for its %s not checked", sides[side],
                 runs[side]->provenance ? "build, so compilers and flags were"
                                        : "build or machine, so they were");
    }
}

static void note_turns(pool *memory, comparison *self, const run_result *current)
{
    strings apart = {0};
    const case_result *first = NULL;
    EACH (each, current->cases) {
        if (!each->how.took_turns)
            continue;
        PUSH(memory, apart, each->name);
        first = first ? first : each;
    }
    if (!first)
        return;
    /* A crash that does not come again may be a fault of the code all the same. */
    strings *said = text_starts(first->how.took_turns, "crashed") ? &self->warnings : &self->notes;
    PUSH(memory, *said,
         pool_format(memory, "the sides took turns%s for %s, since together: %s",
                     first->how.uses_cuda_events ? " on the GPU" : "", text_some(memory, apart, 5),
                     first->how.took_turns));
}

/* Says `text` of the cases that have a reason at `offset`, once for each reason. */
static void remark_on_reasons(pool *memory, strings *said, const run_result *current, size_t offset,
                              const char *text)
{
    strings reasons = {0};
    names *cases = names_new(memory);
    EACH (each, current->cases) {
        const char *reason = *(const char *const *)((const char *)&each->how + offset);
        if (reason && names_add(cases, reason, pool_alloc(memory, 1, sizeof(strings))))
            PUSH(memory, reasons, reason);
        if (reason)
            PUSH(memory, *(strings *)names_get(cases, reason), each->name);
    }
    EACH (reason, reasons)
        PUSH(memory, *said,
             pool_format(memory, "%s: %s, as %s",
                         text_some(memory, *(const strings *)names_get(cases, *reason), 5), text,
                         *reason));
}

static void warn_of_pairs(pool *memory, comparison *self, const run_result *const runs[SIDES])
{
    note_turns(memory, self, runs[NEW]);
    remark_on_reasons(memory, &self->notes, runs[NEW], offsetof(conditions, ran_apart),
                      "the sides ran one after the other, which is noisier");
    remark_on_reasons(memory, &self->notes, runs[NEW], offsetof(conditions, not_relinked),
                      "the verdict is of one link layout, which an unrelated edit can move by a "
                      "few percent; the programs can't be relinked");
    bool may_be_layout = false;
    EACH (row, self->cases)
        may_be_layout |= row->verdict == VERDICT_FAIL && row->relative_delta < LAYOUT_EFFECT &&
                         !row->over_layouts;
    const cJSON *flags = provenance_of(runs[NEW], "toolchain", "flags");
    if (may_be_layout && flags && !strstr(json_show(memory, flags), "-falign-functions"))
        WARN("functions are not aligned, so an unrelated edit can cause a change of this size; "
             "turn MYELIN_ALIGN_FUNCTIONS on");
}

static void note_sameness(pool *memory, comparison *self, const run_result *current)
{
    size_t untouched = 0, same = 0;
    EACH (each, current->cases) {
        untouched += self->paired && each->how.short_look == ANSWER_YES;
        same += self->paired && each->how.same_program == ANSWER_YES;
    }
    if (same && same == current->cases.count)
        PUSH(memory, self->notes,
             "both sides are the same program, with all that they load and run, so the cases got "
             "only a short look");
    else if (untouched)
        PUSH(memory, self->notes,
             pool_format(memory,
                         "%zu untouched case%s ran no changed code and read no changed data, and "
                         "got only a short look",
                         untouched, plural(untouched)));
    else if (self->same_program)
        PUSH(memory, self->notes,
             "both sides are the same program: it and the project libraries that it links are "
             "identical");
}

/* A case that failed has hidden nothing, and its budget may be that of its slower side's batch. */
static void warn_of_hidden_doublings(pool *memory, comparison *self)
{
    strings hidden = {0};
    EACH (row, self->cases)
        if (verdict_is_class(row->verdict) && row->verdict != VERDICT_FAIL &&
            row->budget.absolute > 0 && row->side[OLD].median <= row->budget.absolute)
            PUSH(memory, hidden, row->name);
    if (hidden.count)
        WARN("so short that the absolute budget hides a doubling: %s; lower budget.absolute or do "
             "more work in an iteration",
             text_some(memory, hidden, 5));
}

static void warn_of_empty_loops(pool *memory, comparison *self)
{
    strings empty = {0};
    EACH (row, self->cases)
        if (!row->rate_unit &&
            (row->side[NEW].median < LEAST_REAL_US || row->side[OLD].median < LEAST_REAL_US))
            PUSH(memory, empty, row->name);
    if (empty.count)
        WARN("an iteration took less than a CPU cycle, so the loop was optimised away: %s; pass "
             "its result to myelin_keep(), or to benchmark::DoNotOptimize() in Google Benchmark",
             text_some(memory, empty, 5));
}

static void note_precision(pool *memory, comparison *self, const contract *terms,
                           const run_result *current)
{
    names *rows = names_new(memory);
    EACH (row, self->cases)
        names_add(rows, row->name, row);
    strings missed = {0};
    EACH (each, current->cases) {
        setting wanted = case_settings_for(terms, each->name).run.precision;
        const compared_case *row = names_get(rows, each->name);
        if (!wanted.given || !row || row->short_look || each->ending != CASE_MEASURED ||
            current->is_smoke)
            continue;
        double width =
            row->estimates.count ? row->high - row->low : series_uncertainty(case_times(each));
        if (!(width <= wanted.number))
            PUSH(memory, missed,
                 isfinite(width) ? pool_format(memory, "%s (%.2g%%)", each->name, 100 * width)
                                 : each->name);
    }
    if (missed.count)
        PUSH(memory, self->notes,
             pool_format(memory, "the time ran out before the interval was as narrow as asked: %s",
                         text_some(memory, missed, 5)));
}

void warnings_add(pool *memory, comparison *self, const contract *terms,
                  const run_result *const runs[SIDES])
{
    strings_append(memory, &self->warnings, runs[NEW]->warnings);
    warn_of_gpu(memory, self, terms, runs[NEW]);
    if (terms->hardware_problem)
        WARN("the hardware profile was passed over: %s", terms->hardware_problem);
    if (text_is(cJSON_GetStringValue(provenance_of(runs[NEW], "toolchain", "opt_level")), "0"))
        WARN("the build is unoptimised, so its times say little; configure with "
             "-DCMAKE_BUILD_TYPE=Release");
    if (warnings_versions_differ(runs))
        WARN("the harness's library_version was %s and is now %s, which can move a time",
             runs[OLD]->library_version, runs[NEW]->library_version);
    note_sameness(memory, self, runs[NEW]);
    if (runs[OLD])
        (self->paired ? warn_of_pairs : warn_of_baseline)(memory, self, runs);
    note_precision(memory, self, terms, runs[NEW]);
    warn_of_empty_loops(memory, self);
    warn_of_hidden_doublings(memory, self);
}

void warnings_of_filters(pool *memory, comparison *self, const selection *chosen,
                         const run_result *const runs[SIDES])
{
    if (!chosen->filters.count && !chosen->narrow.count)
        return;
    strings cases = run_names(memory, runs[NEW]);
    if (runs[OLD] && !self->paired)
        strings_append(memory, &cases, run_names(memory, runs[OLD]));
    strings unused = selection_unused(memory, chosen, chosen->filters, cases);
    EACH (glob, unused)
        WARN("the filter '%s' selects no case%s", *glob,
             strchr(*glob, '[') ? "; in a glob, write a bracket as \\[" : "");
    /* It may be meant for another benchmark. */
    unused = selection_unused(memory, chosen, chosen->narrow, cases);
    if (unused.count)
        PUSH(memory, self->notes,
             pool_format(memory, "in MYELIN_FILTER, %s selects no case of this benchmark",
                         text_some(memory, unused, 5)));
}

bool warnings_versions_differ(const run_result *const runs[SIDES])
{
    return runs[OLD] && runs[OLD]->library_version && runs[NEW]->library_version &&
           !text_is(runs[OLD]->library_version, runs[NEW]->library_version);
}
