#include "measure/drivers/launch.h"

#include "harness/common/clock.h"
#include "measure/drivers/trial.h"
#include "os/cleaner.h"
#include "os/process.h"
#include "os/thread.h"
#include "results/manifest.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

#define MOST_OTHERS_SHARE 0.02
/* A process can still be on its way out when its main thread's time is read. */
#define EXITING_US 300
/* A longer launch gains too little from being pinned to be worth a trial. */
#define LONGEST_TRIAL_US 1e6

bool launch_find_program(bench_program *self, fault *error)
{
    const char *word = self->plan.command.at[0],
               *path = strchr(word, '/') ? word : folders_find_program(self->memory, word);
    if (!path || !(self->found.program = path_real(self->memory, path)))
        return FAIL_IN(error, word, "cannot run: there is no such program");
    if (!provenance_load(self->memory, self->found.program, (strings){0}, &self->built, error))
        return false;
    /* Only a program that the build links to shared libraries is asked. */
    if (json_first(json_get(self->built.built, "libraries")))
        self->found.loaded =
            process_linked_files(self->memory, self->found.program, self->plan.environment);
    return true;
}

child_plan launch_plan(const bench_program *self, strings more)
{
    child_plan plan = self->plan;
    plan.command = (strings){0};
    strings_append(self->memory, &plan.command, self->plan.command);
    strings_append(self->memory, &plan.command, more);
    return plan;
}

case_result launch_failure(pool *scratch, const char *reason, const char *output)
{
    case_result made = case_named(scratch, NULL);
    made.ending = CASE_FAILED;
    made.reason = pool_copy(scratch, reason);
    made.output = output && *output ? output : NULL;
    return made;
}

static bool has_succeeded(pool *scratch, bool ran, const child_result *result, const fault *error,
                          case_result *ended)
{
    if (!ran || result->status)
        *ended = launch_failure(scratch, ran ? child_ending(scratch, result->status) : error->text,
                                result->log);
    return ran && !result->status;
}

bool launch_run(pool *scratch, child_plan plan, double timeout_us, child_result *result,
                case_result *ended)
{
    fault error;
    *result = (child_result){0};
    bool ran = child_run(scratch, &plan, timeout_us, result, &error);
    return has_succeeded(scratch, ran, result, &error, ended);
}

bool launch_sampled(child_plan plan, myelin_loop_kind loop, const sampled_run *how, fault *why)
{
    child_result result;
    case_result ended;
    how->shared->loop = loop;
    how->shared->is_open = true;
    return launch_run(how->memory, plan, how->deadline_us - myelin_now_us(), &result, &ended) ||
           untimed_run_failed(how->memory, ended.reason, ended.output, why);
}

bool launch_had_company(const child_usage *usage)
{
    return usage->others_share > MOST_OTHERS_SHARE &&
           usage->others_share * usage->cpu_us > EXITING_US;
}

/* A program keeps the path on its heap, so the path's length moves what it allocates later. */
static size_t padding_for(const bench_program *self)
{
    return self->offsets % 1024;
}

static void ask_for_file(pool *scratch, child_plan *plan, const char *option, const char *path,
                         size_t padding)
{
    strings command = {0};
    char *slashes = memset(pool_alloc(scratch, padding + 1, 1), '/', *path == '/' ? padding : 0);
    path = pool_format(scratch, "%s%s", slashes, path);
    strings_append(scratch, &command, plan->command);
    strings_append(scratch, &command,
                   text_ends(option, "=") ? STRINGS(pool_format(scratch, "%s%s", option, path))
                                          : STRINGS(option, path));
    plan->command = command;
}

static const run_result *read_results(pool *scratch, const char *path, case_result *ended)
{
    fault error;
    const run_result *results = manifest_load(scratch, path, &error);
    if (!results)
        *ended = launch_failure(
            scratch, pool_format(scratch, LAUNCH_UNREADABLE "%s", error.text + error.cause), NULL);
    return results;
}

const run_result *launch_collect(const bench_program *self, pool *scratch, child_plan plan,
                                 const char *option, double timeout_us, case_result *ended)
{
    fault error;
    const char *folder = cleaner_scratch(&error);
    if (!folder) {
        *ended = launch_failure(scratch, error.text, NULL);
        return NULL;
    }
    return launch_collect_in(folder, self, scratch, plan, option, timeout_us, ended);
}

const run_result *launch_collect_in(const char *folder, const bench_program *self, pool *scratch,
                                    child_plan plan, const char *option, double timeout_us,
                                    case_result *ended)
{
    const char *path = path_join(scratch, folder, "results.json");
    ask_for_file(scratch, &plan, option, path, padding_for(self));
    child_result result;
    return launch_run(scratch, plan, timeout_us, &result, ended)
               ? read_results(scratch, path, ended)
               : NULL;
}

void launch_together(pool *scratch, joint_launch *const both[SIDES], const char *option,
                     double timeout_us, bool pinned)
{
    fault errors[SIDES];
    const char *folder = cleaner_scratch(&errors[0]), *paths[SIDES];
    errors[1] = errors[0];
    child processes[SIDES];
    bool started[SIDES];
    /* A child inherits the runner's affinity. */
    if (pinned)
        myelin_pin(CPU_CURRENT);
    for (int i = 0; i < SIDES; i++) {
        paths[i] = pool_format(scratch, "%s/results-%d.json", folder ? folder : "", i);
        ask_for_file(scratch, &both[i]->plan, option, paths[i], padding_for(both[i]->program));
        both[i]->plan.usage = &both[i]->usage;
        started[i] = folder && child_start(&processes[i], &both[i]->plan, &errors[i]);
    }
    myelin_unpin();
    for (int i = 0; i < SIDES; i++) {
        child_result result = {0};
        bool ran = started[i] && child_collect(scratch, &processes[i], &both[i]->plan, timeout_us,
                                               &result, &errors[i]);
        both[i]->results = has_succeeded(scratch, ran, &result, &errors[i], &both[i]->ended)
                               ? read_results(scratch, paths[i], &both[i]->ended)
                               : NULL;
    }
}

const case_result *launch_find(const run_result *results, const program_case *which)
{
    const char *name = which->definition->name;
    size_t listed = which->which.function;
    if (listed < results->cases.count && text_is(results->cases.at[listed].name, name))
        return &results->cases.at[listed];
    EACH (each, results->cases)
        if (text_is(each->name, name))
            return each;
    return NULL;
}

case_result launch_pick(pool *scratch, const run_result *results, const program_case *which)
{
    const case_result *found = launch_find(results, which);
    return found ? *found : launch_failure(scratch, "the program's results do not have it", NULL);
}

static const char *kept_text(const bench_program *self, const char *text)
{
    return text ? pool_copy(self->memory, text) : NULL;
}

/* Of many samples it keeps some, evenly over the launch. An aggregate counts as one. */
size_t launch_keep(const bench_program *self, program_case *which, case_result got, size_t wanted,
                   const char *timer)
{
    got.reason = kept_text(self, got.reason);
    got.output = kept_text(self, got.output);
    got.label = kept_text(self, got.label);
    got.work.rate_unit = kept_text(self, got.work.rate_unit);
    if (got.work.parameters && !which->has_ended_once)
        got.work.parameters = json_own(self->memory, json_new_copy(got.work.parameters));
    got.work.timer = got.work.timer ? got.work.timer : timer;
    driver_keep_ending(which, &got);
    driver_keep_counters(self, which, &got);
    if (got.ending != CASE_MEASURED || got.how.unfit)
        return 0;
    /* Each launch sizes its own batch, and one that was disturbed makes it too small. */
    if (!(which->long_us > 0 && which->result.how.iterations.known) && got.how.iterations.known &&
        got.how.iterations.value > which->result.how.iterations.value)
        which->result.how.iterations = got.how.iterations;
    doubles values = case_times(&got)->values;
    size_t count = values.count < wanted ? values.count : wanted;
    for (size_t i = 0; i < count; i++)
        driver_keep_sample(self, which, values.at[(2 * i + 1) * values.count / (2 * count)]);
    if (!count)
        driver_keep_sample(self, which, case_times(&got)->summary.median);
    doubles timed = got.cpu_times.count ? got.cpu_times : values;
    double each = got.how.iterations.known ? fmax(1, (double)got.how.iterations.value) : 1;
    EACH (time, timed)
        series_add_timed(case_times(&which->result), each, *time);
    if (!timed.count)
        series_add_timed(case_times(&which->result), each, case_times(&got)->summary.median);
    return count ? count : 1;
}

bool launch_try(bench_program *self, program_case *which, double took_us, launch_function *launch)
{
    if (which->is_solitary != ANSWER_UNKNOWN || which->threaded || self->is_smoke ||
        which->run.pin.whole != PIN_AUTO || took_us > LONGEST_TRIAL_US)
        return false;
    pool *scratch = pool_new();
    trial *traced = trial_new(scratch);
    self->plan.trace = &traced->trace;
    bool has_run = launch(self, scratch, which, 1).ending == CASE_MEASURED;
    self->plan.trace = NULL;
    trial_findings found = trial_take(scratch, traced);
    which->threaded |= found.starts_others;
    which->is_solitary = answer_of(has_run && trial_is_solitary(found));
    pool_free(scratch);
    return true;
}

size_t launch_sample(bench_program *self, program_case *which, size_t wanted, int cpu,
                     launch_function *launch, const char *timer)
{
    /* The child inherits the runner's affinity. */
    uint64_t pin = which->run.pin.whole;
    bool is_solitary = which->is_solitary == ANSWER_YES && !which->threaded;
    which->pinned = (pin == PIN_ALWAYS || (pin == PIN_AUTO && is_solitary)) && cpu != CPU_NONE &&
                    !which->prepared && myelin_pin(cpu) >= 0;
    pool *scratch = pool_new();
    case_result got = launch(self, scratch, which, wanted);
    myelin_unpin();
    which->processes++;
    size_t count = launch_keep(self, which, got, wanted, timer);
    pool_free(scratch);
    return count;
}

double launch_timed_us(const case_result *got)
{
    double sum = 0;
    EACH (time, case_times(got)->values)
        sum += *time * (double)got->how.iterations.value;
    return sum;
}
