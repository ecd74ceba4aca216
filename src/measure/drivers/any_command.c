#include "measure/drivers/any_command.h"

#include "harness/common/clock.h"
#include "util/text.h"

bool any_command_prepare(const bench_program *self, pool *scratch, case_result *ended)
{
    child_plan plan = self->plan;
    child_result result;
    plan.command = STRINGS("sh", "-c", plan.before);
    plan.good_codes = (strings){0};
    plan.trace = plan.trace && plan.trace->is_trial ? NULL : plan.trace;
    if (!plan.before || launch_run(scratch, plan, self->run->timeout.number, &result, ended))
        return true;
    ended->reason = pool_format(scratch, "run.before_each: %s", ended->reason);
    return false;
}

bool any_command_count(bench_program *self, const program_case *which, count_kind kind,
                       series *into, fault *why)
{
    if (kind == COUNT_CALLS || kind == COUNT_BYTES)
        return FAIL(why, "a command has no loop in which to count them");
    double value = 0;
    case_result ended;
    if (!any_command_prepare(self, self->memory, &ended))
        return FAIL(why, "%s", ended.reason);
    if (!counting_whole_run(kind, self->plan, which->run.timeout.number, &value, why))
        return false;
    PUSH(self->memory, into->values, value);
    return true;
}

bool any_command_run_sampled(const bench_program *self, const program_case *which,
                             const sampled_run *how, fault *why)
{
    (void)which;
    if (self->found.cases.count > 1)
        return FAIL(why, "the program prints several cases, and its samples do not show which one "
                         "they belong to");
    double end_us = myelin_now_us() + how->time_us;
    do {
        case_result ended;
        how->shared->is_open = false;
        if (!any_command_prepare(self, how->memory, &ended))
            return FAIL(why, "%s", ended.reason);
        if (!launch_sampled(self->plan, MYELIN_LOOP_IS_WHOLE_RUN, how, why))
            return false;
    } while (myelin_now_us() + how->iteration_us < end_us);
    return true;
}
