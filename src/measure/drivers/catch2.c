/* A Catch2 program, of version 2 or 3. It gives only the mean of a benchmark's samples, so that is
 * one sample here. It also studies the clock for about a second as it starts, so one launch serves
 * every case. */
#include "measure/drivers/whole_run.h"

#include "os/cleaner.h"
#include "results/catch2.h"
#include "results/foreign.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>
#include <sys/wait.h>

enum { ALL_SKIPPED = 4 }; /* an exit code of version 3 */

#define REPORT_LIMIT (16 * MIB)

/* Catch2 hides a test that has the first tag. */
#define EVERY_BENCHMARK "[!benchmark],~[.]"

typedef struct {
    bool lacks_warm_up; /* the option came with version 2.11.2 */
    bool runs_all;      /* choosing tests by name has failed */
} catch2;

/* So short a mean is seldom pre-empted. Each is left out if the user has given it. */
static const struct {
    const char *option, *value;
} defaults[] = {{"--benchmark-samples", "10"},
                {"--benchmark-no-analysis", NULL},
                {"--order", "decl"},
                {"--rng-seed", "42"},
                {"--benchmark-warmup-time", "10"}};

static bool is_option(const char *word, const char *option)
{
    return text_starts(word, option) && strchr("=:", word[strlen(option)]);
}

static const char *as_test_spec(pool *memory, const char *name)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    for (const char *c = name; *c; c++)
        fprintf(out, strchr("\\,[]\"~", *c) ? "\\%c" : "%c", *c);
    return text_close(memory, &builder);
}

/* The tests that have an open case, so that the others are not run again and again. */
static const char *open_tests(const bench_program *self, pool *memory)
{
    strings tests = {0};
    EACH (each, self->cases)
        if ((each->is_open || self->is_smoke) && each->definition->selector)
            PUSH(memory, tests, as_test_spec(memory, each->definition->selector));
    strings_sort_unique(&tests);
    return tests.count ? text_join(memory, tests, ",") : EVERY_BENCHMARK;
}

/* The user's own choice of a reporter is dropped. */
static child_plan plan_for(const bench_program *self, pool *memory, const char *path)
{
    const catch2 *own = ((const whole_run *)self->state)->own;
    child_plan plan = self->plan;
    strings given = plan.command, ours = STRINGS("-r", "--reporter", "-o", "--out");
    plan.command = (strings){0};
    bool may_choose = false;
    for (size_t i = 0; i < given.count; i++) {
        bool is_ours = false;
        EACH (option, ours)
            is_ours |= i && is_option(given.at[i], *option);
        if (is_ours)
            i += strings_have(ours, given.at[i]);
        else
            PUSH(memory, plan.command, given.at[i]);
    }
    for (size_t i = 1; i < plan.command.count; i++) {
        const char *before = plan.command.at[i - 1];
        bool is_value =
            (text_starts(before, "--benchmark-") && !strchr(before, '=') &&
             !text_is(before, "--benchmark-no-analysis")) ||
            strings_have(STRINGS("--rng-seed", "--order", "--colour-mode", "--use-colour", "-n",
                                 "--name", "-x", "--abortx", "-w", "--warn", "-d", "--durations",
                                 "-D", "--min-duration", "-c", "--section", "-v", "--verbosity",
                                 "--wait-for-keypress", "--shard-count", "--shard-index"),
                         before);
        may_choose |= !is_value && *plan.command.at[i] != '-';
    }
    if (!may_choose)
        PUSH(memory, plan.command, own->runs_all ? EVERY_BENCHMARK : open_tests(self, memory));
    for (size_t i = 0; i < COUNT(defaults) - own->lacks_warm_up; i++) {
        bool is_given = false;
        EACH (word, given)
            is_given |= is_option(*word, defaults[i].option);
        if (!is_given)
            strings_append(memory, &plan.command, STRINGS(defaults[i].option, defaults[i].value));
    }
    strings_append(memory, &plan.command, STRINGS("--reporter", "xml", "--out", path));
    return plan;
}

static bool has_failure(const run_result *results)
{
    return results && run_count(results, CASE_FAILED);
}

/* A test that fails makes the program fail too, and then its report says which. */
static const run_result *launch_once(bench_program *self, pool *output, double timeout_us,
                                     case_result *ended)
{
    fault why;
    const char *folder = cleaner_scratch(&why),
               *path = folder ? path_join(output, folder, "results.xml") : NULL;
    child_result result = {0};
    bool succeeded = path && whole_run_launch(self, output, plan_for(self, output, path),
                                              timeout_us, &result, ended);
    buffer text;
    const run_result *results = path && file_read(output, path, REPORT_LIMIT, &text, &why)
                                    ? catch2_read(output, path, text, &why)
                                    : NULL;
    if (path && !succeeded)
        return has_failure(results) ||
                       (results && run_count(results, CASE_SKIPPED) && WIFEXITED(result.status) &&
                        WEXITSTATUS(result.status) == ALL_SKIPPED)
                   ? results
                   : NULL;
    if (!results)
        *ended = launch_failure(
            output,
            pool_format(output, "its report: %s; is it a Catch2 program?", why.text + why.cause),
            NULL);
    return results;
}

static bool lacks_an_open_case(const bench_program *self, const run_result *results)
{
    EACH (each, self->cases)
        if (each->is_open && (!results || !launch_find(results, each)))
            return true;
    return false;
}

static const run_result *measure(bench_program *self, pool *output, const run_settings *run,
                                 case_result *ended)
{
    const whole_run *state = self->state;
    catch2 *own = state->own;
    const run_result *results = launch_once(self, output, run->timeout.number, ended);
    if (!results && !state->launches && ended->output &&
        strstr(ended->output, "--benchmark-warmup")) {
        own->lacks_warm_up = true;
        results = launch_once(self, output, run->timeout.number, ended);
    }
    if (!own->runs_all && !has_failure(results) && lacks_an_open_case(self, results)) {
        own->runs_all = true;
        results = launch_once(self, output, run->timeout.number, ended);
    }
    if (results && results->library_version && !self->library_version)
        self->library_version = pool_copy(self->memory, results->library_version);
    return results;
}

static bool list(bench_program *self, fault *error)
{
    return whole_run_list(
        self,
        (whole_run){measure, CATCH2_TIMER, .own = pool_alloc(self->memory, 1, sizeof(catch2))},
        error);
}

static strings arguments_alone(const bench_program *self, const program_case *which)
{
    strings words = {0};
    if (which->definition->selector)
        PUSH(self->memory, words, as_test_spec(self->memory, which->definition->selector));
    return words;
}

const driver catch2_driver = {
    .name = "catch2",
    .unusable_keys = (const char *const[]){"dims", "warmup", "seed", "cache", NULL},
    .empty_advice =
        "no test that it ran has a BENCHMARK. Name the tests in its arguments, and with "
        "version 2 define CATCH_CONFIG_ENABLE_BENCHMARKING",
    .runs_all = true,
    .list = list,
    .sample = whole_run_sample,
    .arguments_alone = arguments_alone,
};
