#include "cli/tests.h"

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/environment.h"
#include "project/ctest.h"
#include "results/flags.h"
#include "results/run_folder.h"
#include "util/text.h"

#include <regex.h>
#include <stdlib.h>
#include <sys/wait.h>

#define TEST_TIMEOUT_US 86400e6

/* False only if it could not be run to its end. */
static bool run_test(pool *memory, const ctest_test *test, strings more, int *code, fault *error)
{
    child_plan plan = {
        .folder = test->folder, .environment = ctest_environment(memory, test), .shows_log = true};
    if (!test->command.count)
        return FAIL(error, "the program of the test %s has not been built", test->name);
    for (size_t i = 0; i < test->command.count; i++) {
        PUSH(memory, plan.command, test->command.at[i]);
        if (i == 1 && text_starts(test->name, "bench."))
            strings_append(memory, &plan.command, more);
    }
    child_result result;
    if (!child_run(memory, &plan, TEST_TIMEOUT_US, &result, error))
        return false;
    *code = WEXITSTATUS(result.status);
    return WIFEXITED(result.status) ||
           FAIL(error, "%s %s", test->name, child_ending(memory, result.status));
}

/* Runs the project's own tests that set up what `test` requires, each once. */
static bool set_up(pool *memory, ctest_tests all, const ctest_test *test, names *done, fault *error)
{
    EACH (fixture, test->requires) {
        EACH (other, all) {
            int code = 0;
            if (!strings_have(other->sets_up, *fixture) || text_is(other->name, "myelin.begin") ||
                !names_add(done, other->name, other))
                continue;
            if (!set_up(memory, all, other, done, error) ||
                !run_test(memory, other, (strings){0}, &code, error))
                return false;
            if (code)
                return FAIL(error, "the test %s, which %s requires, has failed", other->name,
                            test->name);
        }
    }
    return true;
}

static bool choose(pool *memory, ctest_tests all, const char *label, ctest_tests *chosen,
                   fault *error)
{
    shard which;
    regex_t pattern;
    if (!environment_shard(memory, "MYELIN_SHARD", &which, error))
        return false;
    if (regcomp(&pattern, label, REG_EXTENDED | REG_NOSUB) != 0)
        return FAIL(error, "the label '%s' is no regular expression", label);
    size_t matched = 0;
    EACH (test, all) {
        bool matches = false;
        EACH (each, test->labels)
            matches |= regexec(&pattern, *each, 0, NULL, 0) == 0;
        if (matches && ctest_is_ours(test) && !strings_have(test->muting, "DISABLED") &&
            (!which.count || matched++ % which.count == which.number - 1))
            PUSH(memory, *chosen, *test);
    }
    regfree(&pattern);
    return chosen->count || FAIL(error, "this build has no benchmark or gate to run; add one with "
                                        "myelin_add_benchmark() or in " DECLARATIONS_FILE
                                        ", and check that MYELIN_BENCHMARKS is not OFF");
}

int tests_run(const today_build *today, test_run *asked, fault *error)
{
    pool *memory = today->memory;
    current_build build;
    ctest_tests all, chosen = {0};
    if (!console_build(today, error) ||
        !current_build_load(memory, today->folder, today->config, (strings){0}, &build, error) ||
        !ctest_list(&build, (ctest_query){today->folder, STRINGS("-L", asked->label), false}, &all,
                    error) ||
        !choose(memory, all, asked->label, &chosen, error))
        return EXIT_TROUBLE;
    const ctest_test *first = ctest_find(all, "myelin.begin"),
                     *last = ctest_find(all, "myelin.report");
    if (!first || !last)
        return TROUBLE(error,
                       "CTest leaves out myelin.begin or myelin.report, which every run needs");
    asked->results = flags_value_of(chosen.at->command, "--results");
    names *done = names_new(memory);
    int code = 0, unjudged = 0;
    EACH (test, chosen)
        if (!set_up(memory, all, test, done, error))
            return EXIT_TROUBLE;
    if (environment_text(memory, "MYELIN_AGAINST"))
        console_say("getting the base ready, from %s", getenv("MYELIN_AGAINST"));
    if (!run_test(memory, first, (strings){0}, &code, error))
        return EXIT_TROUBLE;
    for (size_t i = 0; i < chosen.count && !code; i++) {
        console_say("running %s, %zu of %zu", chosen.at[i].name, i + 1, chosen.count);
        if (!run_test(memory, &chosen.at[i], asked->options, &unjudged, error))
            return EXIT_TROUBLE;
    }
    EACH (test, all)
        if (test->cleans_up && test != last &&
            !run_test(memory, test, (strings){0}, &unjudged, error))
            return EXIT_TROUBLE;
    if (!run_test(memory, last, (strings){0}, &code, error) || !today_restore(today, error))
        return EXIT_TROUBLE;
    asked->has_ended = true;
    return code == EXIT_TROUBLE ? TROUBLE(error, "the run proves nothing; its report says why")
                                : code;
}

int command_run_action(pool *memory, const options *given, fault *error)
{
    today_build today;
    test_run asked = {.label = given->label ? given->label : "bench|gate"};
    return today_find(memory, given->folder, NULL, &today, error) ? tests_run(&today, &asked, error)
                                                                  : EXIT_TROUBLE;
}
