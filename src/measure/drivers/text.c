/* A program that prints its own timings, which the contract's `read` picks out. */
#include "measure/drivers/whole_run.h"

#include "results/foreign.h"
#include "results/printed.h"

enum { SHOWN_BYTES = 600 };

static const char *last_lines(buffer printed)
{
    const char *start =
        printed.bytes + (printed.size > SHOWN_BYTES ? printed.size - SHOWN_BYTES : 0);
    return *start ? start : NULL;
}

static const run_result *measure(bench_program *self, pool *output, const run_settings *run,
                                 case_result *ended)
{
    const whole_run *state = self->state;
    child_plan plan = self->plan;
    plan.reads = READ_BOTH;
    child_result result;
    if (!whole_run_launch(self, output, plan, run->timeout.number, &result, ended)) {
        ended->output = result.output.bytes ? last_lines(result.output) : NULL;
        return NULL;
    }
    fault why;
    const run_result *found =
        printed_read(output, state->own, self->benchmark, result.output, &why);
    if (!found) {
        *ended = launch_failure(output, why.text, last_lines(result.output));
        return NULL;
    }
    for (size_t i = 0; !state->launches && i < found->warnings.count; i++)
        PUSH(self->memory, self->warnings, pool_copy(self->memory, found->warnings.at[i]));
    return found;
}

static bool list(bench_program *self, fault *error)
{
    const read_settings *read = self->read;
    if (!read->pattern.given)
        return FAIL(error, "the harness text needs a contract that says what to read, as in "
                           "`read: {pattern: '^(.+): ([0-9.]+) ms', unit: ms}`");
    printed_rule *rule = printed_rule_new(self->memory, read->pattern.text, read->pattern.at,
                                          read->unit.text, read->unit.at, error);
    return rule && whole_run_list(self, (whole_run){measure, PRINTED_TIMER, .own = rule}, error);
}

const driver text_driver = {
    .name = "text",
    .unusable_keys = (const char *const[]){"dims", "warmup", "seed", "cache", NULL},
    .runs_all = true,
    .reads_text = true,
    .list = list,
    .sample = whole_run_sample,
};
