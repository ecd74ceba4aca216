#include "measure/drivers/launch.h"

#include "harness/common/clock.h"
#include "os/cleaner.h"
#include "os/process.h"
#include "os/thread.h"
#include "results/manifest.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>
#include <sys/resource.h>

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
            scratch, pool_format(scratch, "its result file: %s", error.text + error.cause), NULL);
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
        both[i]->plan.is_studied = true;
        started[i] = folder && child_start(&processes[i], &both[i]->plan, &errors[i]);
    }
    myelin_unpin();
    for (int i = 0; i < SIDES; i++) {
        child_result result = {0};
        bool ran = started[i] && child_collect(scratch, &processes[i], &both[i]->plan, timeout_us,
                                               &result, &errors[i]);
        both[i]->usage = result.usage;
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

static double children_us(void)
{
    struct rusage usage = {0};
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e6 +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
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
    if (got.how.iterations.known && got.how.iterations.value > which->result.how.iterations.value)
        which->result.how.iterations = got.how.iterations;
    doubles values = case_times(&got)->values;
    size_t count = values.count < wanted ? values.count : wanted;
    for (size_t i = 0; i < count; i++)
        driver_keep_sample(self, which, values.at[(2 * i + 1) * values.count / (2 * count)]);
    if (!count)
        driver_keep_sample(self, which, case_times(&got)->summary.median);
    return count ? count : 1;
}

size_t launch_sample(bench_program *self, program_case *which, size_t wanted, int cpu,
                     launch_function *launch, const char *timer)
{
    /* The child inherits the runner's affinity. With `pin: auto`, the first launch is free, and
     * more CPU time than wall time shows threads. */
    uint64_t pin = which->run.pin.whole;
    which->pinned =
        (pin == PIN_ALWAYS || (pin == PIN_AUTO && which->processes && !which->threaded)) &&
        myelin_pin(cpu) >= 0;
    pool *scratch = pool_new();
    double began_us = myelin_now_us(), used_us = children_us();
    case_result got = launch(self, scratch, which, wanted);
    myelin_unpin();
    if (!which->processes++)
        which->threaded |= children_us() - used_us > 1.1 * (myelin_now_us() - began_us);
    size_t count = launch_keep(self, which, got, wanted, timer);
    pool_free(scratch);
    return count;
}
