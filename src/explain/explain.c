#include "explain/explain.h"

#include "explain/blame.h"
#include "explain/edits.h"
#include "harness/common/clock.h"
#include "os/deadline.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* For sampling one case, the least that is worth starting, and for all of them. */
#define CASE_US 2.1e6
#define LEAST_CASE_US 0.9e6
#define ALL_CASES_US 11e6
/* For everything, with binutils' part. */
#define BENCHMARK_US 14e6

typedef struct {
    compared_case *row;
    const program_case *which;
    explanation *found;
} subject;

typedef LIST(subject) subjects;

typedef struct {
    const explain_request *request;
    bench_program *current;
    double sampling_ends_us, deadline_us;
    size_t cases_left;
} explainer;

static void give_up(pool *memory, const subject *self, const char *why)
{
    self->found->remark =
        pool_format(memory, "it could not be sampled: %.*s", (int)strcspn(why, "\n"), why);
}

static bool sample(explainer *self, sampler *taker, const subject *one, sampled_pairs *pairs,
                   fault *why)
{
    double left_us = self->sampling_ends_us - myelin_now_us(),
           fair_us = left_us / (double)self->cases_left--;
    const program_case *which[] = {NULL, one->which};
    EACH (old, taker->sides[OLD].cases)
        if (text_is(old->which.name, one->row->name))
            which[OLD] = old;
    if (!which[OLD] || one->which->on_gpu)
        return FAIL(why, "samples show only work on the CPU");
    if (!self->current->driver->run_sampled)
        return FAIL(why, "the harness %s does not show when a case is being timed",
                    self->current->driver->name);
    if (left_us < LEAST_CASE_US)
        return FAIL(why,
                    "other cases, or run.suite_time_limit, have used up the time; run it alone");
    double iteration_us = (one->row->side[OLD].median + one->row->side[NEW].median) / SIDES;
    return sampler_take(taker, which, iteration_us, fmin(CASE_US, fmax(LEAST_CASE_US, fair_us)),
                        pairs, why);
}

/* A pass can rest on a few pairs, whose spread says little. A failure is beyond doubt. */
static double ratio_error(pool *scratch, const compared_case *row)
{
    enum { FEW_PAIRS = 5, BEYOND_DOUBT = 8 };
    const double median_error_per_mad = 1.86, least_of_a_pass = 0.005;
    doubles changes = {0};
    EACH (each, row->estimates)
        PUSH(scratch, changes, each->typical);
    double error = (1 + row->relative_delta) * median_error_per_mad *
                   myelin_summarize(changes.at, changes.count).mad / sqrt((double)changes.count);
    if (row->verdict == VERDICT_FAIL)
        return fmin(error, row->relative_delta / BEYOND_DOUBT);
    bool is_doubtful = changes.count < FEW_PAIRS || row->short_look;
    return fmax(fmax(error, least_of_a_pass), is_doubtful ? fabs(row->relative_delta) : 0);
}

static const char *kept(pool *memory, const char *text)
{
    return text ? pool_copy(memory, text) : NULL;
}

static explained_function describe(const explainer *self, pool *scratch, const suspect *found,
                                   double old_us)
{
    pool *memory = self->current->memory;
    const source_function *function = found->function;
    place at = {function->lines[NEW].file,
                function->edited_line ? function->edited_line : function->lines[NEW].first, 0};
    if (!at.file && function->changed == ANSWER_YES)
        at = edits_search(scratch, function->name, self->request->edited);
    return (explained_function){
        .name = kept(memory, function->name),
        .file = at.file ? kept(memory, provenance_source(scratch, &self->current->built, at.file))
                        : NULL,
        .line = at.file ? (double)at.line : NAN,
        .delta_us = found->change * old_us,
        .code_changed = function->changed,
        .through = found->through ? kept(memory, found->through->name) : NULL,
        .changed_data = kept(memory, function->changed_data)};
}

static void conclude(const explainer *self, const toolbox *tools, const function_table *table,
                     sampled_pairs pairs, const subject *one)
{
    pool *memory = self->current->memory;
    const compared_case *row = one->row;
    case_stacks stacks = stacks_of(table, pairs);
    share_setting given = {stacks.pairs,
                           {stacks.samples[OLD], stacks.samples[NEW]},
                           1 + row->relative_delta,
                           ratio_error(table->memory, row)};
    double old_us = row->side[OLD].median;
    suspects named = blame_find(table, &stacks, &given);
    EACH (each, named)
        PUSH(memory, one->found->functions, describe(self, table->memory, each, old_us));
    stacks_add_tree(memory, &stacks, &given, old_us, one->found);
    one->found->samples = stacks.samples[OLD] + stacks.samples[NEW];
    if (stacks.nameless)
        one->found->remark = pool_format(
            memory, "%s is stripped, so its functions have no names; build it without -s or strip",
            path_name(stacks.nameless->path));
    else if (tools->trouble)
        one->found->remark =
            pool_format(memory, "binutils would tell more, but %s", tools->trouble);
}

/* The subjects that were paired with `base`. */
static void explain_beside(explainer *self, bench_program *base, subjects all)
{
    pool *memory = self->current->memory, *scratch = pool_new();
    sampler taker;
    fault why;
    program_release(base);
    bool is_open = sampler_open(scratch, (bench_program *[]){base, self->current}, &taker, &why);
    sampled_pairs *taken = pool_alloc(scratch, all.count, sizeof *taken);
    for (size_t i = 0; i < all.count; i++)
        if (all.at[i].which->base == base &&
            !(is_open && sample(self, &taker, &all.at[i], &taken[i], &why)))
            give_up(memory, &all.at[i], why.text);
    if (is_open) {
        toolbox tools = {scratch, self->deadline_us, NULL};
        function_table *table = functions_find(&tools, &taker, taken, all.count);
        edits_find(table);
        for (size_t i = 0; i < all.count; i++)
            if (taken[i].count)
                conclude(self, &tools, table, taken[i], &all.at[i]);
    }
    pool_free(scratch);
}

static int worst_first(const void *left, const void *right)
{
    const compared_case *a = ((const subject *)left)->row, *b = ((const subject *)right)->row;
    int order = (int)a->verdict - (int)b->verdict;
    return order
               ? order
               : (a->relative_delta < b->relative_delta) - (a->relative_delta > b->relative_delta);
}

static subjects choose(explain_choice choice, const bench_program *current, comparison *compared)
{
    pool *memory = current->memory;
    names *paired = names_new(memory);
    EACH (each, current->cases)
        if (each->base && each->paired)
            names_add(paired, each->which.name, each);
    subjects chosen = {0};
    EACH (row, compared->cases) {
        const program_case *which = names_get(paired, row->name);
        if (!which || !row->estimates.count || !isfinite(row->relative_delta) ||
            (row->verdict != VERDICT_FAIL && choice != EXPLAIN_ALWAYS))
            continue;
        explanation *found = pool_alloc(memory, 1, sizeof *found);
        row->explanation = found;
        PUSH(memory, chosen, (subject){row, which, found});
    }
    if (chosen.count)
        qsort(chosen.at, chosen.count, sizeof *chosen.at, worst_first);
    return chosen;
}

void explain_cases(const explain_request *request, bench_program *current, comparison *compared)
{
    if (request->choice == EXPLAIN_NEVER ||
        (request->choice == EXPLAIN_FAILED && !comparison_count(compared, VERDICT_FAIL)))
        return;
    subjects all = choose(request->choice, current, compared);
    if (all.count && request->before_sampling)
        request->before_sampling();
    program_release(current);
    double now_us = myelin_now_us(), time_us = fmin(BENCHMARK_US, deadline_left_us());
    explainer self = {request, current, now_us + time_us * ALL_CASES_US / BENCHMARK_US,
                      now_us + time_us, all.count};
    EACH (each, all)
        if (each->found->samples == 0 && !each->found->remark)
            explain_beside(&self, each->which->base, all);
}
