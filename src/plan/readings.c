#include "plan/readings.h"

#include "judge/doubts.h"
#include "judge/overall.h"
#include "measure/alone.h"
#include "measure/metrics.h"
#include "util/text.h"

#include <string.h>

typedef struct {
    pool *memory;
    const old_sides *usual;
    const side *first; /* today's side in the usual reading */
    acceptances accepted;
    comparison *compared;
    const names *classed; /* the cases of the base's own that have a class there */
} reader;

/* One more experiment, on the cases that the usual reading has classed. */
typedef struct {
    old_sides old;
    side today;
    comparison *compared; /* null if it can't be run */
    const char *why;      /* and then, the reason */
} attempt;

static bool try_reading(const reader *self, reading which, attempt *made, fault *why)
{
    const version *base = self->usual->base;
    const benchmark_request *request = base->request;
    side *old = &made->old.own;
    if (!side_open_today(request, self->first, &made->today, why) ||
        !request->builder->build(base, which, &made->today, old, why) ||
        !side_open_old(request, &made->today, old, why))
        return false;
    old->has_own_input = which == READING_OWN;
    program_keep_cases(made->today.program, self->classed);
    if (!paired_run(&made->old, &made->today, why) ||
        !alone_measure(made->today.program, request->progress, why))
        return false;
    metrics_measure(made->today.program, request->terms);
    made->compared = paired_compare(&made->old, side_result(request, &made->today));
    doubts_append(self->memory, &self->compared->doubts, old->said.doubts);
    return true;
}

static attempt *run_reading(const reader *self, reading which)
{
    attempt *made = pool_alloc(self->memory, 1, sizeof *made);
    made->old.base = self->usual->base;
    fault why;
    if (!try_reading(self, which, made, &why))
        made->why = pool_slice(self->memory, why.text, strcspn(why.text, "\n"));
    if (made->today.program)
        program_release(made->today.program);
    if (made->old.own.program)
        program_release(made->old.own.program);
    return made;
}

static bool is_accepted(const reader *self, const char *name)
{
    return accept_covers(self->memory, self->accepted,
                         pool_format(self->memory, "%s/%s", self->compared->benchmark, name),
                         rule_row_of(RULE_WORKLOAD_CHANGED)->name);
}

/* Over its budget, and not over a limit that needs no old side. */
static bool is_worse(const compared_case *row)
{
    return row->verdict == VERDICT_FAIL && !(row->side[NEW].median > row->ceiling) &&
           !(row->side[NEW].median < row->floor);
}

static compared_case *row_like(compared_cases rows, const compared_case *wanted)
{
    EACH (row, rows)
        if (text_is(row->name, wanted->name) && text_is(row->of.name, wanted->of.name))
            return row;
    return NULL;
}

/* A failure is added beside the usual row. Only an acceptance puts today's reading in its place. */
static size_t take_rows(const reader *self, compared_cases *rows, compared_cases more)
{
    size_t failures = 0;
    EACH (row, more) {
        bool is_open = row->verdict == VERDICT_PASS || row->verdict == VERDICT_NOISY;
        compared_case *usual = is_worse(row) || self->accepted.count ? row_like(*rows, row) : NULL;
        row->reading = "today's benchmark on both sides";
        if (usual && is_worse(usual) && is_open && is_accepted(self, row->name))
            *usual = *row;
        else if (usual && !is_worse(usual) && is_worse(row))
            PUSH(self->memory, *rows, *row);
        failures += is_worse(row);
    }
    return failures;
}

static bool is_bounded(const reader *self, const attempt *made, const compared_case *row)
{
    return row->verdict == VERDICT_PASS ||
           (row->verdict == VERDICT_NOISY &&
            !doubt_is_there(self->memory, made->compared, RULE_UNBOUNDED, row->name));
}

/* A benchmark that now does less work would hide slower code. */
static void read_as_today(const reader *self)
{
    pool *memory = self->memory;
    const side *usual = &self->usual->own;
    const char *changed = text_some(memory, usual->changed_source, 5);
    attempt *made = run_reading(self, READING_TODAYS);
    if (!made->compared && usual->only_adds_source)
        return;
    if (!made->compared) {
        doubt_add(
            memory, self->compared, RULE_WORKLOAD_CHANGED, NULL,
            "the change touches %s, and today's benchmark can't be run on the base's code: %s",
            changed, made->why);
        return;
    }
    paired_explain(self->usual->base, &made->today, made->compared);
    size_t failures = take_rows(self, &self->compared->cases, made->compared->cases) +
                      take_rows(self, &self->compared->metrics, made->compared->metrics);
    geometric_mean *overall = &self->compared->overall;
    *overall = overall_of(self->compared->cases, overall->budget);
    if (made->compared->overall.verdict < overall->verdict)
        *overall = made->compared->overall;
    /* A row that has taken the usual one's place brings its own doubt. */
    EACH (row, self->compared->cases)
        if (row->reading && doubt_is_there(memory, made->compared, RULE_UNBOUNDED, row->name))
            doubt_add(memory, self->compared, RULE_UNBOUNDED, row->name,
                      "with today's benchmark on both sides it is undecided, and its times do not "
                      "show it to be within budget.at_worst");
    if (made->old.own.has_new_code && !usual->only_adds_source)
        doubt_add(memory, self->compared, RULE_WORKLOAD_CHANGED, NULL,
                  "the change touches %s, and today's benchmark builds on the base only with the "
                  "change's new files, so both sides may have run the same code",
                  changed);
    EACH (row, made->compared->cases)
        if (names_get(self->classed, row->name) && !is_worse(row) && !is_bounded(self, made, row))
            doubt_add(memory, self->compared, RULE_WORKLOAD_CHANGED, row->name,
                      "the change touches %s, and with today's benchmark on both sides the case "
                      "gets no verdict%s%s",
                      changed, row->reason ? ": " : "", row->reason ? row->reason : "");
    PUSH(memory, self->compared->notes,
         failures ? "the change touches the benchmark, so it was also run with today's benchmark "
                    "on both sides"
                  : "with today's benchmark on both sides, no case failed either");
}

/* A setting that both sides get would hide what it costs. If it is in truth more work, the case is
 * no worse, so this reading gives only doubts. */
static const bench_program *read_as_own(const reader *self)
{
    pool *memory = self->memory;
    const char *changed = text_some(memory, self->usual->own.changed_input, 5);
    attempt *made = run_reading(self, READING_OWN);
    if (!made->compared) {
        doubt_add(memory, self->compared, RULE_WORKLOAD_CHANGED, NULL,
                  "the change touches %s, and the base can't be run with its own: %s", changed,
                  made->why);
        return self->usual->own.program;
    }
    names *open = names_new(memory);
    EACH (row, made->compared->metrics)
        if (is_worse(row))
            names_add(open, row->name, row);
    EACH (row, made->compared->cases)
        if (names_get(self->classed, row->name) &&
            (names_get(open, row->name) ||
             (row->verdict == VERDICT_NEW
                  ? doubt_is_there(memory, made->compared, RULE_NO_VERDICT, row->name)
                  : !is_bounded(self, made, row))))
            doubt_add(memory, self->compared, RULE_WORKLOAD_CHANGED, row->name,
                      "the change touches %s. The case passes with today's on both sides, and is "
                      "not shown to with each side's own%s",
                      changed,
                      self->usual->own.has_new_files
                          ? "; base.shared and base.own in myelin.yaml say which a file is"
                          : "");
    return made->old.own.program;
}

/* It may fail only because the benchmark now does more. */
static void remark_on_failures(const reader *self)
{
    comparison *compared = self->compared;
    PUSH(self->memory, compared->notes,
         pool_format(
             self->memory,
             "the sides differ in %s. If a case fails only for doing more work, keep just the "
             "reading with "
             "today's benchmark on both sides, by this entry under `accept` in myelin.yaml: %s",
             text_some(self->memory, self->usual->own.changed_source, 5),
             accept_entry_for(self->memory, compared->benchmark, RULE_WORKLOAD_CHANGED, false)));
}

const bench_program *readings_run(const old_sides *usual, const side *today, acceptances accepted,
                                  comparison *compared)
{
    pool *memory = today->program->memory;
    const side *old = &usual->own;
    names *classed = names_new(memory);
    reader self = {memory, usual, today, accepted, compared, classed};
    bool has_classed = false, has_failed = false, may_be_cleared = false;
    EACH (row, compared->cases)
        if (verdict_is_class(row->verdict) && !names_get(usual->lacking, row->name))
            has_classed |= names_add(classed, row->name, row);
    const compared_cases tables[] = {compared->cases, compared->metrics};
    for (size_t i = 0; i < COUNT(tables); i++) {
        EACH (row, tables[i]) {
            has_failed |= is_worse(row);
            may_be_cleared |= is_worse(row) && is_accepted(&self, row->name);
        }
    }
    if (!old->program || !has_classed)
        return old->program;
    program_release(old->program);
    if (old->changed_source.count && has_failed && !may_be_cleared && !usual->base->is_past)
        remark_on_failures(&self);
    if (old->changed_source.count && (may_be_cleared || (old->changes_more && !has_failed)))
        read_as_today(&self);
    bool is_red = comparison_judge(compared).outcome <= OUTCOME_FAILED;
    return old->changed_input.count && !is_red && !usual->base->is_past ? read_as_own(&self)
                                                                        : old->program;
}
