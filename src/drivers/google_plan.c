#include "drivers/google_plan.h"

#include "drivers/launch.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

#define WARM_UP_US 500.0
/* A repetition this many times shorter than was asked for has been sized wrongly. */
#define SHORTFALL 8
/* Without warming up, a repetition has to outlast the slow start by this much. */
#define OUTLASTING 4

enum { MOST_REMEDIES = 4 };

/* Its filter is a POSIX extended regular expression. */
const char *google_filter(pool *memory, const char *name)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    fputs("--benchmark_filter=^", out);
    for (; *name; name++)
        fprintf(out, strchr(".[\\()*+?{|^$", *name) ? "\\%c" : "%c", *name);
    fputc('$', out);
    return text_close(memory, &builder);
}

child_plan google_plan(const bench_program *self, const program_case *which, size_t repetitions,
                       double least_us)
{
    /* Every version takes a bare number of seconds. */
    child_plan plan = launch_plan(
        self, STRINGS(google_filter(self->memory, which->definition->selector),
                      pool_format(self->memory, "--benchmark_repetitions=%zu", repetitions),
                      pool_format(self->memory, "--benchmark_min_time=%g", least_us / 1e6),
                      "--benchmark_report_aggregates_only=false", "--benchmark_out_format=json"));
    plan.has_fixed_addresses = self->fixes_addresses;
    return plan;
}

bool google_has_threads(const program_case *which)
{
    const char *name = which->definition->selector;
    return strstr(name, "/threads:") && !text_ends(name, "/threads:1");
}

child_plan google_timing_plan(const bench_program *self, const program_case *which,
                              size_t repetitions, double least_us)
{
    child_plan plan = google_plan(self, which, repetitions, fmax(least_us, which->least_us));
    if (which->warms_up)
        PUSH(self->memory, plan.command,
             pool_format(self->memory, "--benchmark_min_warmup_time=%g", WARM_UP_US / 1e6));
    return plan;
}

bool google_was_misled(program_case *which, case_result *got, double least_us)
{
    /* Before version 1.7 there is no warming up, and the option is refused. */
    if (which->warms_up && got->ending == CASE_FAILED && !which->least_us) {
        which->warms_up = false;
        which->least_us = which->misled_by_us * OUTLASTING;
        return true;
    }
    doubles times = case_times(got)->values;
    if (got->ending != CASE_MEASURED || times.count < 2 ||
        strstr(which->definition->selector, "/iterations:"))
        return false;
    double iterations = (double)got->how.iterations.value, first_us = times.at[0] * iterations,
           short_ones = 0, asked_us = fmax(least_us, which->least_us);
    for (size_t i = 1; i < times.count; i++)
        short_ones += (times.at[i] * iterations < fmin(asked_us, first_us) / SHORTFALL) ? 1 : -1;
    if (short_ones <= 0 || first_us < asked_us / 2)
        return false;
    if (!which->misled_by_us) {
        which->warms_up = true;
    } else if (++which->remedies < MOST_REMEDIES) {
        which->least_us = first_us * OUTLASTING;
    } else {
        got->how.untimed_work = "a slow first iteration leaves each repetition too short to time; "
                                "do that work before the loop";
        return false;
    }
    which->misled_by_us = first_us;
    return true;
}
