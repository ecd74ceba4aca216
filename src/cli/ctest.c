#include "cli/ctest.h"

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/environment.h"
#include "harness/common/clock.h"
#include "os/child.h"
#include "os/deadline.h"
#include "plan/plan.h"
#include "results/comparison.h"
#include "results/run_turn.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>

/* For writing the results. */
#define LEAST_SPARE_US 1e6

static double began_us;

void test_end_with_ctest(void)
{
    child_signal_when_orphaned(SIGTERM);
}

bool test_begin(pool *memory, const char *folder, test_marker *marker, fault *error)
{
    began_us = myelin_now_us();
    test_end_with_ctest();
    /* Without this word, CTest keeps only the first kilobyte that a passing test prints. */
    puts("CTEST_FULL_OUTPUT");
    return file_remove(path_join(memory, folder, marker->result), error) &&
           run_folder_mark(memory, folder, marker, error);
}

int test_end(pool *memory, const char *folder, test_marker *marker, int code, const fault *error)
{
    if (code == EXIT_TROUBLE && !file_exists(path_join(memory, folder, marker->result)))
        marker->problem = error->text;
    fault unwritten;
    if (marker->problem || text_ends(marker->result, COMPARISON_SUFFIX))
        run_folder_mark(memory, folder, marker, &unwritten);
    return code;
}

void test_lift_timeout(const char *line, FILE *out)
{
    console_end_progress();
    fprintf(out, "%s\n", line);
    fflush(out);
    deadline_cap(INFINITY);
}

double test_keep_to_timeout(pool *memory, const options *given, const char *test)
{
    const run_plan *plan = plan_load(memory, given->results);
    for (size_t i = 0; plan && i < plan->timed_tests.count && i < plan->timeouts.count; i++) {
        double timeout_us = plan->timeouts.at[i] * 1e6;
        if (text_is(plan->timed_tests.at[i], test)) {
            deadline_cap(began_us + timeout_us -
                         fmin(timeout_us / 4, fmax(LEAST_SPARE_US, timeout_us / 20)));
            return timeout_us;
        }
    }
    return INFINITY;
}

static void allow_building(void)
{
    static bool has_said;
    if (!has_said)
        test_lift_timeout("myelin: building the base", stdout);
    has_said = true;
}

void test_allow_sampling(void)
{
    test_lift_timeout("myelin: sampling both sides", stdout);
}

base_request test_base_request(pool *memory, const options *given)
{
    /* The configuration comes after a plus sign, because it may be empty. */
    base_request made = {.against =
                             given->build ? environment_text(memory, "MYELIN_AGAINST") : NULL,
                         .arguments = environment_text(memory, "MYELIN_AGAINST_CMAKE_ARGS"),
                         .build = given->build,
                         .config = given->config && given->config[1] ? given->config + 1 : NULL};
    const run_plan *plan = given->results ? plan_load(memory, given->results) : NULL;
    if (plan && made.against && text_is(plan->base.against, made.against))
        made.choice = &plan->base;
    if (given->results && run_turn_is_under_ctest(memory))
        made.before_building = allow_building;
    return made;
}

void test_abort(pool *memory, const fault *error)
{
    fflush(stdout);
    console_error(memory, error);
    raise(SIGKILL);
}

void test_require_plan(pool *memory, const options *given, bool is_strict)
{
    fault error;
    if (!is_strict || !run_turn_is_under_ctest(memory) || plan_load(memory, given->results))
        return;
    fault_set(&error, (place){0},
              "a strict run needs the test myelin.begin, and CTest did not run it; check "
              "CTestCustom.cmake, and this test's FIXTURES_REQUIRED");
    test_abort(memory, &error);
}
