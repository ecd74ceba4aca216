#include "run/suite.h"

#include "results/manifest.h"
#include "revision/build.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

#define TIMEOUT_US 86400e6

/* Linux takes 128 KiB in one variable. With more names than fit, every case is measured. */
enum { LONGEST_FILTER = 100000 };

static const cJSON *property_of(const cJSON *test, const char *name)
{
    JSON_EACH (each, json_get(test, "properties"))
        if (text_is(json_text(each, "name"), name))
            return json_get(each, "value");
    return NULL;
}

static void add_test(suite *self, const cJSON *test)
{
    pool *memory = self->memory;
    strings words = json_strings(memory, json_get(test, "command"));
    if (words.count < 4 || !text_is(words.at[1], "run") || !text_is(words.at[2], "--name") ||
        !strings_have(words, "--cmake-build"))
        return;
    PUSH(memory, self->tests,
         (suite_test){words.at[3],
                      {.command = {words.at + 2, words.count - 2, 0},
                       .folder = cJSON_GetStringValue(property_of(test, "WORKING_DIRECTORY")),
                       .environment = json_strings(memory, property_of(test, "ENVIRONMENT"))}});
}

bool suite_open(pool *memory, const char *folder, const char *config, suite *self, fault *error)
{
    *self = (suite){.memory = memory};
    if (!folder)
        return FAIL(error, "give the project's build folder with --build");
    if (!file_exists(path_join(memory, folder, "CMakeCache.txt")))
        return FAIL_IN(error, folder, "is not a CMake build folder; configure and build it first");
    if (!current_build_load(memory, path_real(memory, folder), config, (strings){0}, &self->build,
                            error))
        return false;
    const char *ctest = cache_value(self->build.settings, "CMAKE_CTEST_COMMAND"),
               *several = cache_value(self->build.settings, "CMAKE_CONFIGURATION_TYPES");
    child_plan listing = {.folder = folder};
    strings_append(
        memory, &listing.command,
        STRINGS(ctest ? ctest : "ctest", "--show-only=json-v1", config ? "-C" : NULL, config));
    child_result result;
    if (!child_run(memory, &listing, TIMEOUT_US, &result, error))
        return false;
    if (result.status)
        return FAIL(error, "ctest can't list the tests: %s", result.log);
    const cJSON *listed = json_parse(memory, "ctest's list of tests", result.output, error);
    JSON_EACH (test, json_get(listed, "tests"))
        add_test(self, test);
    build_forget_failures(memory, self->build.folder);
    return listed &&
           (self->tests.count ||
            FAIL_IN(error, folder, "this build has no benchmark to run; %s",
                    several && !config ? "name one of its configurations with --config"
                                       : "build it, and check that MYELIN_BENCHMARKS is not OFF"));
}

const char *suite_ask(pool *memory, const suite_test *test, strings words, strings cases,
                      fault *error)
{
    child_plan plan = {.folder = test->plan.folder};
    strings_append(memory, &plan.command, STRINGS(child_self(memory), "run"));
    strings_append(memory, &plan.command, words);
    strings_append(memory, &plan.command, test->plan.command);
    strings_append(memory, &plan.environment, test->plan.environment);
    const char *filter = text_join(memory, cases, "\n");
    if (cases.count && strlen(filter) < LONGEST_FILTER)
        PUSH(memory, plan.environment, pool_format(memory, "MYELIN_FILTER=%s", filter));
    child_result result;
    if (!child_run(memory, &plan, TIMEOUT_US, &result, error))
        return NULL;
    if (!result.status)
        return result.output.bytes;
    const char *said = text_replace(memory, result.log, "\n  | ", "\n");
    fault_set(error, (place){0}, "bench.%s: %s", test->name,
              !*said ? child_ending(memory, result.status)
                     : said + (text_starts(said, "myelin: ") ? strlen("myelin: ") : 0));
    return NULL;
}

bool suite_run_job(pool *memory, const suite_test *test, strings words, strings cases,
                   job_answer *reply, fault *error)
{
    char *text = (char *)suite_ask(memory, test, words, cases, error);
    cJSON *document =
              text ? json_parse(memory, test->name, (buffer){text, strlen(text)}, error) : NULL,
          *verdicts = json_get(document, "comparison"), *manifest = json_get(document, "manifest");
    *reply = (job_answer){.excuse = json_text(document, "excuse"),
                          .broken = json_text(document, "broken"),
                          .is_left_out = json_true(document, "left_out")};
    return document &&
           (!verdicts ||
            (reply->compared = comparison_from_json(memory, verdicts, test->name, error))) &&
           (!manifest || (reply->result = manifest_from_json(memory, manifest, test->name, error)));
}
