#include "measure/drivers/google_plan.h"

#include "harness/common/clock.h"
#include "measure/drivers/launch.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

#define WARM_UP_US 500.0
/* A repetition this many times shorter than was asked for has been sized wrongly. */
#define SHORTFALL 8
/* Without warming up, a repetition has to outlast the slow start by this much. */
#define OUTLASTING 4

#define CLOCK_SHOWS_US 30

/* What a launch usually asks for in all, and how many are to fit into a case's time limit. */
#define USUAL_ASKED_US 8e3
#define LAUNCHES_IN_LIMIT 100
#define LEAST_LAUNCH_US 100e3
#define LEAST_PATIENCE_US 2.5e6
#define COSTLY_START_US 50e3

enum { BEYOND_CHANCE = 3, MOST_REMEDIES = 4, MOST_TRIES = 6 };

/* Its filter is a POSIX extended regular expression. */
const char *google_filter(pool *memory, const char *lines)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    fputs("--benchmark_filter=^", out);
    for (; *lines; lines++)
        if (*lines == '\n')
            fputs("$|^", out);
        else
            fprintf(out, strchr(".[\\()*+?{|^$", *lines) ? "\\%c" : "%c", *lines);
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

static double asked_of(const program_case *which, double least_us)
{
    return fmax(which->shortening > 0 ? least_us / which->shortening : least_us, which->least_us);
}

child_plan google_timing_plan(const bench_program *self, const program_case *which,
                              size_t repetitions, double least_us)
{
    child_plan plan = google_plan(self, which, repetitions, asked_of(which, least_us));
    if (which->warms_up)
        PUSH(self->memory, plan.command,
             pool_format(self->memory, "--benchmark_min_warmup_time=%g", WARM_UP_US / 1e6));
    return plan;
}

/* Copies of the program under a launcher all write the one file. It is whole if their texts are
 * equally long, as they are unless their counts of iterations lie on both sides of a power of ten.
 * Longer repetitions move those counts. */
const run_result *google_collect(const bench_program *self, pool *scratch,
                                 const program_case *which, google_launch *asked,
                                 case_result *ended)
{
    for (int tries = 0;; tries++) {
        child_plan plan =
            google_timing_plan(self, which, asked->repetitions, asked->least_us * pow(1.5, tries));
        asked->usage = (child_usage){.others_share = NAN};
        plan.usage = &asked->usage;
        double began_us = myelin_now_us();
        const run_result *results = launch_collect(self, scratch, plan, GOOGLE_RESULTS_OPTION,
                                                   google_timeout_us(which), ended);
        asked->took_us = myelin_now_us() - began_us;
        if (results || tries == MOST_TRIES || !launch_had_company(&asked->usage) ||
            !text_starts(ended->reason, LAUNCH_UNREADABLE))
            return results;
    }
}

double google_timeout_us(const program_case *which)
{
    return which->shortening > 0 ? which->run.timeout.number
                                 : fmin(which->run.timeout.number,
                                        fmax(which->run.time_limit.number / 4, LEAST_PATIENCE_US));
}

/* Its search for a number of iterations takes about as long as the repetitions. */
bool google_start_was_costly(const google_launch *done, double timed_us)
{
    return done->usage.cpu_us - 2 * timed_us > fmax(COSTLY_START_US, timed_us);
}

/* True if the launch has to be done again. */
static bool shorten(bench_program *self, pool *scratch, program_case *which, case_result *got,
                    const google_launch *done)
{
    bool was_cut = got->ending == CASE_FAILED && done->took_us >= google_timeout_us(which);
    double allowed_us = fmax(LEAST_LAUNCH_US, which->run.time_limit.number / LAUNCHES_IN_LIMIT);
    which->shortening = 1;
    if (!was_cut && (got->ending != CASE_MEASURED || got->how.iterations.value < 2 ||
                     done->took_us < fmax(allowed_us, 2 * self->start_cost_us)))
        return false;
    case_result ended;
    google_launch single = {.repetitions = 1};
    bool has_run = google_collect(self, scratch, which, &single, &ended);
    if (!has_run)
        *got = ended;
    /* After a costly set-up, the loop may take as long again. */
    if (has_run && done->took_us > 2 * single.took_us)
        which->shortening = was_cut
                                ? INFINITY
                                : fmax(1, (done->took_us - single.took_us) /
                                              (done->least_us * (double)done->repetitions) *
                                              USUAL_ASKED_US / fmax(allowed_us, single.took_us));
    else if (has_run)
        self->start_cost_us = fmin(single.took_us, allowed_us * 2);
    return was_cut && has_run;
}

bool google_fit(bench_program *self, pool *scratch, program_case *which, case_result *got,
                const google_launch *done)
{
    if (which->shortening > 0)
        return false;
    bool is_due = shorten(self, scratch, which, got, done);
    which->shares_launches = self->cases.count > MANY_CASES && got->ending == CASE_MEASURED &&
                             which->shortening == 1 &&
                             google_start_was_costly(done, launch_timed_us(got));
    return is_due;
}

/* A first iteration that was only pre-empted misleads it too, but that is chance, and does harm
 * only where the clock's own cost shows. */
static bool is_missized(const case_result *got, double asked_us)
{
    doubles times = case_times(got)->values;
    double iterations = (double)got->how.iterations.value, first_us = times.at[0] * iterations,
           short_us = fmin(asked_us, first_us) / SHORTFALL;
    if (!(got->cpu_times.at[0] * iterations >= asked_us / 2))
        short_us = fmin(short_us, CLOCK_SHOWS_US);
    size_t short_ones = 0;
    for (size_t i = 1; i < times.count; i++)
        short_ones += times.at[i] * iterations < short_us;
    return first_us >= asked_us / 2 && 2 * short_ones >= times.count;
}

bool google_was_misled(program_case *which, case_result *got, double least_us)
{
    /* Before version 1.6.2 there is no warming up, and the option is refused. */
    if (which->warms_up && got->ending == CASE_FAILED && which->least_us == 0) {
        which->warms_up = false;
        which->least_us = which->misled_by_us * OUTLASTING;
        return true;
    }
    /* It goes on to a second iteration only if the first was short. */
    if (got->ending == CASE_MEASURED && case_times(got)->values.count && !which->warms_up)
        driver_keep_first(which, got->how.iterations.value == 1 ? case_times(got)->values.at[0]
                                                                : fmax(least_us, which->least_us));
    if (got->ending != CASE_MEASURED || case_times(got)->values.count < 2 ||
        strstr(which->definition->selector, "/iterations:") ||
        !is_missized(got, asked_of(which, least_us))) {
        which->misleadings = 0;
        return false;
    }
    if (++which->misleadings < BEYOND_CHANCE)
        return true;
    if (which->misleadings == BEYOND_CHANCE + MOST_REMEDIES) {
        got->how.untimed_work = "a slow first iteration leaves each repetition too short to time; "
                                "do that work before the loop";
        which->misleadings = 0;
        return false;
    }
    double first_us = case_times(got)->values.at[0] * (double)got->how.iterations.value;
    if (which->misled_by_us > 0)
        which->least_us = first_us * OUTLASTING;
    else
        which->warms_up = true;
    which->misled_by_us = first_us;
    return true;
}

void google_share_remedies(program_case *const which[SIDES])
{
    double least_us = fmax(which[OLD]->least_us, which[NEW]->least_us),
           misled_by_us = fmax(which[OLD]->misled_by_us, which[NEW]->misled_by_us);
    double shortening = fmax(which[OLD]->shortening, which[NEW]->shortening);
    bool warms_up = (which[OLD]->warms_up || which[NEW]->warms_up) && least_us == 0;
    for (int side = OLD; side < SIDES; side++) {
        which[side]->shortening = shortening;
        which[side]->warms_up = warms_up;
        which[side]->least_us = least_us;
        which[side]->misled_by_us = misled_by_us;
    }
}
