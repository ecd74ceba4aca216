#include "plan/plan.h"

#include "os/process.h"
#include "plan/freshness.h"
#include "project/ctest.h"
#include "results/document.h"
#include "results/fields.h"
#include "results/run_turn.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Hidden, since it has this machine's paths, and artifact uploads leave such files out. */
#define PLAN_FILE ".plan.json"

static const field plan_fields[] = {
    FIELD("tests", TEXTS, run_plan, tests),
    FIELD("timed_tests", TEXTS, run_plan, timed_tests),
    FIELD("timeouts", NUMBERS, run_plan, timeouts),
    FIELD("stale", TRUTH, run_plan, is_stale),
    FIELD("against", TEXT, run_plan, base.against),
    FIELD("folder", TEXT, run_plan, base.folder),
    FIELD("start", TEXT, run_plan, base.start),
    FIELD("skip_reason", TEXT, run_plan, base.skip_reason),
    FIELD("left_behind", TEXT, run_plan, base.left_behind),
    FIELD("inferred", TRUTH, run_plan, base.is_inferred),
    FIELD("top", TEXT, run_plan, base.git.top),
    FIELD("prefix", TEXT, run_plan, base.git.prefix),
    FIELD("head", TEXT, run_plan, base.git.head),
    FIELD("edited", TEXTS, run_plan, base.git.edited),
    FIELD("compared", TEXT, run_plan, base.git.compared),
    FIELD("changed", TEXTS, run_plan, base.git.changed),
    {0},
};

/* Without the last test, nothing would judge the run as a whole. */
static bool check_steps(ctest_tests listed, fault *error)
{
    strings steps = STRINGS("myelin.begin", "myelin.report");
    EACH (name, steps) {
        const ctest_test *step = ctest_find(listed, *name);
        if (!step)
            return FAIL(error,
                        "CTest leaves out the test %s, which every run needs; check "
                        "CTestCustom.cmake and the test's fixtures",
                        *name);
        if (step->muting.count)
            return FAIL(error, "the test %s has the property %s, which would hide a failure", *name,
                        step->muting.at[0]);
        const strings settings[] = {step->environment, step->modifications};
        for (size_t i = 0; i < COUNT(settings); i++)
            EACH (each, settings[i])
                if (text_starts(*each, "MYELIN_STRICT=") || text_starts(*each, "MYELIN_AGAINST="))
                    return FAIL(error,
                                "the test %s sets %.*s, which is for whoever runs ctest to choose",
                                *name, (int)strcspn(*each, "="), *each);
    }
    return true;
}

bool plan_is_asked_to_be_strict(pool *memory)
{
    cmake_record asked = {memory, process_first_environment(memory, getppid())};
    return record_get(&asked, "MYELIN_STRICT") &&
           !text_is(record_get(&asked, "MYELIN_STRICT"), "0");
}

/* The build's own CTest scripts can set variables. Whoever asks for a strict run chooses these. */
static bool check_variables(pool *memory, fault *error)
{
    cmake_record asked = {memory, process_first_environment(memory, getppid())};
    strings names = STRINGS("MYELIN_STRICT", "MYELIN_AGAINST", "MYELIN_AGAINST_CMAKE_ARGS",
                            "MYELIN_FILTER", "MYELIN_CASE_SHARD");
    if (!plan_is_asked_to_be_strict(memory))
        return true;
    EACH (name, names) {
        const char *then = record_get(&asked, *name), *now = getenv(*name);
        if (!text_is(then ? then : "", now ? now : ""))
            return FAIL(error,
                        "%s has changed since ctest was started for a strict run; check "
                        "CTestCustom.cmake and TEST_INCLUDE_FILES",
                        *name);
    }
    return true;
}

/* Where the selection is not known, a test that runs speaks for itself, and the others count. */
static bool list_tests(const current_build *current, run_plan *self, strings *benchmarks,
                       fault *error)
{
    pool *memory = current->memory;
    ctest_query asked = {.folder = current->folder};
    bool is_known = ctest_query_of_parent(memory, &asked), any_runs = false;
    ctest_tests meant, running;
    if ((is_known && !check_variables(memory, error)) ||
        !ctest_list(current, asked, &running, error))
        return false;
    asked.sees_ignored = true;
    if (!ctest_list(current, asked, &meant, error))
        return false;
    double usual_timeout = ctest_timeout_of_parent(memory, current->folder);
    EACH (test, meant) {
        const ctest_test *kept = ctest_find(running, test->name);
        bool runs = kept && !strings_have(kept->muting, "DISABLED");
        if (!ctest_is_ours(test))
            continue;
        any_runs |= runs;
        if (is_known || !runs)
            PUSH(memory, self->tests, test->name);
        double timeout = test->timeout > 0 && !isnan(usual_timeout) ? test->timeout : usual_timeout;
        if (timeout > 0) {
            PUSH(memory, self->timed_tests, test->name);
            PUSH(memory, self->timeouts, timeout);
        }
        if (runs && text_starts(test->name, "bench."))
            PUSH(memory, *benchmarks, test->name + strlen("bench."));
    }
    return !any_runs || check_steps(running, error);
}

/* Here, so that it does not count against a benchmark's timeout. */
static void build_base(pool *memory, base_request where, strings benchmarks, run_plan *self)
{
    fault told_later;
    if (!base_choose(memory, &where, &self->base, &told_later)) {
        self->base = (base_choice){0};
        return;
    }
    strings fresh = {0};
    EACH (name, benchmarks)
        if (!freshness_of_benchmark(memory, &where, *name, NULL).stale && !self->base.left_behind)
            PUSH(memory, fresh, *name);
    self->is_stale = fresh.count < benchmarks.count;
    where.choice = &self->base;
    if (fresh.count || !self->is_stale)
        self->base.is_inferred = base_prepare(&where, fresh);
}

bool plan_make(pool *memory, const base_request *where, const char *folder, fault *error)
{
    run_plan made = {0};
    current_build current;
    strings benchmarks = {0};
    if (!current_build_load(memory, where->build, where->config, (strings){0}, &current, error) ||
        !current_build_declare(&current, error) || !list_tests(&current, &made, &benchmarks, error))
        return false;
    if (where->against)
        build_base(memory, *where, benchmarks, &made);
    return file_write(path_join(memory, folder, PLAN_FILE),
                      json_print(memory, fields_write(document_new(memory), plan_fields, &made)),
                      error);
}

const run_plan *plan_load(pool *memory, const char *folder)
{
    fault absent;
    const cJSON *document = run_turn_of(memory, folder) == TURN_OURS
                                ? json_load(memory, path_join(memory, folder, PLAN_FILE), &absent)
                                : NULL;
    if (!document)
        return NULL;
    run_plan *self = pool_alloc(memory, 1, sizeof *self);
    fields_read(memory, document, plan_fields, self);
    return self;
}

bool plan_forget(pool *memory, const char *folder, fault *error)
{
    return file_remove(path_join(memory, folder, PLAN_FILE), error);
}
