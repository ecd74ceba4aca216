#include "compare/judge.h"

#include "compare/classify.h"
#include "compare/limits.h"
#include "util/text.h"

#include <math.h>

static void warn_of_gpu(pool *memory, comparison *self, const contract *terms,
                        const manifest *current)
{
    strings waiting = {0}, apart = {0};
    const char *clash = NULL;
    EACH (each, current->cases) {
        if (cJSON_IsFalse(json_get(each->facts, "stream_blocked")))
            PUSH(memory, waiting, each->name);
        if (json_text(each->facts, "took_turns"))
            PUSH(memory, apart, each->name);
        clash = clash ? clash : json_text(each->facts, "took_turns");
    }
    if (clash)
        PUSH(memory, self->notes,
             pool_format(memory, "the sides took turns on the GPU for %s, since together: %s",
                         text_some(memory, apart, 5), clash));
    if (waiting.count)
        PUSH(memory, self->warnings,
             pool_format(memory,
                         "the loop waits for the GPU, so the time includes launch delay: %s",
                         text_some(memory, waiting, 5)));
    const char *used = json_text(json_get(current->head, "device"), "name"),
               *profiled = terms->hardware ? terms->hardware->gpu_model : NULL;
    if (used && profiled && !text_is(used, profiled))
        PUSH(memory, self->warnings,
             pool_format(
                 memory,
                 "the hardware profile is of %s, and this run used %s; run `myelin calibrate`",
                 profiled, used));
}

comparison *judge_start(pool *memory, const contract *terms, const char *name,
                        const manifest *current)
{
    comparison *self = pool_alloc(memory, 1, sizeof *self);
    *self = (comparison){.benchmark = name,
                         .machine = current->head ? manifest_machine(memory, current) : NULL,
                         .run_id = json_text(current->head, "run_id"),
                         .git = {NULL, json_get(current->head, "git")},
                         .budget = budget_from(&terms->top.budget),
                         .enforced = terms->top.enforce.on};
    strings_append(memory, &self->warnings, current->warnings);
    warn_of_gpu(memory, self, terms, current);
    if (terms->hardware_excuse)
        PUSH(memory, self->warnings,
             pool_format(memory, "the hardware profile was passed over: %s",
                         terms->hardware_excuse));
    if (text_is(json_text(json_get(current->head, "toolchain"), "opt_level"), "0"))
        PUSH(memory, self->warnings,
             "the build is unoptimised, so its times say little; configure with "
             "-DCMAKE_BUILD_TYPE=Release");
    return self;
}

/* To five digits, which is more than a picture shows and much quicker to write. */
static const cJSON *quantiles_of(pool *memory, doubles sorted)
{
    static const size_t percents[] = {0, 5, 25, 50, 75, 95, 100};
    cJSON *array = json_own(memory, cJSON_CreateArray());
    for (size_t i = 0; sorted.count && i < COUNT(percents); i++) {
        double value = sorted.at[((sorted.count - 1) * percents[i] + 50) / 100],
               scale = pow(10, fmin(12, fmax(0, 4 - floor(log10(value)))));
        json_put_number(array, NULL, round(value * scale) / scale);
    }
    return array;
}

compared_case judge_row(pool *memory, const manifest_case *const cases[SIDES],
                        const case_settings *settings)
{
    const manifest_case *latest = cases[NEW] ? cases[NEW] : cases[OLD];
    compared_case row = compared_case_named(latest->name);
    for (int side = OLD; side < SIDES; side++)
        if (cases[side] && cases[side]->outcome == CASE_MEASURED)
            row.side[side] = (compared_side){
                (double)cases[side]->count, cases[side]->summary.median,
                cases[side]->summary.dispersion, quantiles_of(memory, cases[side]->samples)};
    classify_deltas(&row);
    row.budget = budget_from(&settings->budget);
    row.source = json_get(latest->facts, "source");
    if (cases[NEW]) {
        row.reason = cases[NEW]->reason;
        row.output = cases[NEW]->output;
        row.label = json_text(cases[NEW]->facts, "label");
        row.gbps = json_number(cases[NEW]->facts, "bytes") / (row.side[NEW].median_us * 1e3);
        row.gflops = json_number(cases[NEW]->facts, "flops") / (row.side[NEW].median_us * 1e3);
    }
    return row;
}

bool judge_is_unfit(const manifest_case *current, compared_case *row)
{
    const char *why = current ? json_text(current->facts, "unfit") : NULL;
    if (why)
        row->reason = why;
    return why != NULL;
}

bool judge_is_untimed(pool *memory, comparison *self, const manifest_case *checked)
{
    const char *why = checked ? json_text(checked->facts, "untimed_work") : NULL;
    if (why)
        PUSH(memory, self->rejections,
             (rejection){.reason = "untimed_work", .case_name = checked->name, .detail = why});
    return why != NULL;
}

void judge_limit(pool *memory, comparison *self, const profile *hardware,
                 const manifest_case *current, const case_settings *settings)
{
    if (json_text(current->facts, "unfit") || json_text(current->facts, "untimed_work") ||
        (current->outcome == CASE_SKIPPED && settings->optional.on))
        return;
    limit row = limit_of(current, settings, hardware);
    if (row.binding || row.bottleneck)
        PUSH(memory, self->limits, row);
}

static void warn_of_hidden_doublings(pool *memory, comparison *self)
{
    strings hidden = {0};
    EACH (row, self->cases)
        if (verdict_is_class(row->verdict) && row->budget.absolute_us > 0 &&
            row->side[OLD].median_us <= row->budget.absolute_us)
            PUSH(memory, hidden, row->name);
    if (hidden.count)
        PUSH(memory, self->warnings,
             pool_format(memory,
                         "so short that the absolute budget hides a doubling: %s; lower "
                         "budget.absolute or do more work in an iteration",
                         text_some(memory, hidden, 5)));
}

static bool is_within_budget(const comparison *self, const compare_settings *options)
{
    EACH (rejected, self->rejections)
        if (!options->allow_new_cases.on || !text_is(rejected->reason, "missing_baseline_case"))
            return false;
    EACH (row, self->limits)
        if (!row->passed)
            return false;
    return !comparison_count(self, VERDICT_BROKEN) && !comparison_count(self, VERDICT_FAIL) &&
           !comparison_count(self, VERDICT_UNFIT) &&
           !comparison_count(self, VERDICT_INSUFFICIENT) &&
           !(options->fail_on_noisy.on && comparison_count(self, VERDICT_NOISY));
}

void judge_finish(pool *memory, comparison *self, const contract *terms, bool expects_a_class)
{
    size_t classed = 0;
    EACH (row, self->cases)
        classed += verdict_is_class(row->verdict) || row->verdict == VERDICT_UNFIT;
    if (expects_a_class && !classed)
        PUSH(memory, self->rejections, (rejection){.reason = "no_comparable_cases"});
    warn_of_hidden_doublings(memory, self);
    self->within_budget = is_within_budget(self, &terms->top.compare);
    self->gate_passed =
        self->enforced ? self->within_budget : !comparison_count(self, VERDICT_BROKEN);
}
