/* A program that prints its own timings, which the contract's `read` picks out. */
#include "measure/drivers/whole_run.h"

#include "measure/drivers/any_command.h"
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
    if (!any_command_prepare(self, output, ended))
        return NULL;
    if (!whole_run_launch(self, output, plan, run->timeout.number, &result, ended)) {
        ended->output = result.output.bytes ? last_lines(result.output) : NULL;
        return NULL;
    }
    fault why;
    const run_result *found = printed_read(output, *(const printed_rules *)state->own,
                                           self->benchmark, result.output, &why);
    if (!found) {
        *ended = launch_failure(output, why.text, last_lines(result.output));
        return NULL;
    }
    for (size_t i = 0; !state->launches && i < found->warnings.count; i++)
        PUSH(self->memory, self->warnings, pool_copy(self->memory, found->warnings.at[i]));
    return found;
}

static bool ask_for_a_pattern(bench_program *self, fault *error)
{
    child_plan plan = self->plan;
    plan.reads = READ_BOTH;
    child_result result = {0};
    case_result ended;
    if (any_command_prepare(self, self->memory, &ended))
        launch_run(self->memory, plan, self->run->timeout.number, &result, &ended);
    const char *printed = result.output.bytes ? last_lines(result.output) : NULL,
               *proposal = printed ? printed_propose(self->memory, result.output) : NULL;
    return FAIL(error, "the harness text needs a contract that says what to read, %s\n%s\n%s%s",
                proposal ? "such as this one:" : "in this form:",
                proposal ? proposal : "read: {pattern: '^(.+): ([0-9.]+) ms', unit: ms}",
                printed ? "The program's output ends:\n" : "The program printed nothing.",
                printed ? printed : "");
}

static bool list(bench_program *self, fault *error)
{
    printed_rules *rules = pool_alloc(self->memory, 1, sizeof *rules);
    if (!self->reads.count)
        return launch_find_program(self, error) && ask_for_a_pattern(self, error);
    EACH (entry, self->reads) {
        printed_rule rule;
        if (!printed_rule_make(self->memory, entry, &rule, error))
            return false;
        PUSH(self->memory, *rules, rule);
    }
    return whole_run_list(self, (whole_run){measure, PRINTED_TIMER, .own = rules}, error);
}

const driver text_driver = {
    .name = "text",
    .unusable_keys = (const char *const[]){"dims", "warmup", "seed", "cache", NULL},
    .runs_all = true,
    .has_counters = true,
    .runs_any_command = true,
    .reads_text = true,
    .list = list,
    .sample = whole_run_sample,
    .count = any_command_count,
    .run_sampled = any_command_run_sampled,
};
