#include "plan/suite.h"

#include "project/build.h"
#include "results/manifest.h"
#include "results/mask.h"
#include "util/paths.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A search comes back to its commits. */
enum { KEPT_FOR_A_SEARCH = 16 };

bool suite_open(const char *folder, const char *config, suite *self, fault *error)
{
    pool *memory = self->memory;
    ctest_tests listed;
    if (!file_exists(path_join(memory, folder, "CMakeCache.txt")) &&
        !records_own_source(memory, folder))
        return FAIL_IN(error, folder, "is not a CMake build folder; configure and build it first");
    if (!current_build_load(memory, path_real(memory, folder), config, (strings){0}, &self->build,
                            error) ||
        !ctest_list(&self->build, (ctest_query){.folder = self->build.folder}, &listed, error))
        return false;
    EACH (test, listed)
        if (ctest_is_ours(test) && text_starts(test->name, "bench."))
            PUSH(memory, self->tests, *test);
    build_forget_failures(memory, self->build.folder);
    return self->tests.count ||
           FAIL_IN(error, folder, "this build has no benchmark to run; %s",
                   cache_value(self->build.settings, "CMAKE_CONFIGURATION_TYPES") && !config
                       ? "name one of its configurations with --config"
                       : "build it, and check that MYELIN_BENCHMARKS is not OFF");
}

const char *suite_name(const ctest_test *test)
{
    return test->name + strlen("bench.");
}

/* Sets each KEY=VALUE and unsets each KEY. Returns the settings that undo it. */
static strings set_variables(pool *memory, strings settings)
{
    strings undoing = {0};
    EACH (each, settings) {
        const char *name = pool_slice(memory, *each, strcspn(*each, "=")), *old = getenv(name);
        PUSH(memory, undoing, old ? pool_format(memory, "%s=%s", name, old) : name);
    }
    EACH (each, settings) {
        const char *name = pool_slice(memory, *each, strcspn(*each, "=")),
                   *equals = *each + strlen(name);
        if (*equals)
            setenv(name, equals + 1, 1);
        else
            unsetenv(name);
    }
    return undoing;
}

static bool enter(const char *folder, fault *error)
{
    return !folder || chdir(folder) == 0 ||
           FAIL_IN(error, folder, "cannot enter this folder: %s", strerror(errno));
}

/* Through its file format, which masks it and leaves nothing of the programs' pool in it. */
static cJSON *kept_in(pool *memory, cJSON *document)
{
    return json_own(memory, json_new_copy(masked(document)));
}

static bool keep_reply(pool *memory, pool *scratch, revisit_answer *reply, fault *error)
{
    const char **texts[] = {&reply->text, &reply->problem, &reply->broken};
    for (size_t i = 0; i < COUNT(texts); i++)
        *texts[i] = *texts[i] ? pool_copy(memory, *texts[i]) : NULL;
    return (!reply->compared ||
            (reply->compared = comparison_from_json(
                 memory, kept_in(memory, comparison_to_json(scratch, reply->compared)),
                 "a comparison", error))) &&
           (!reply->result ||
            (reply->result = manifest_from_json(
                 memory, kept_in(memory, manifest_to_json(scratch, reply->result)), "a result",
                 error)));
}

static bool ask_here(pool *scratch, const suite *self, const ctest_test *test, suite_question asked,
                     revisit_answer *reply, fault *error)
{
    revisit_question *made = pool_alloc(scratch, 1, sizeof *made);
    if (!self->read_command(scratch, test->command, made, error))
        return false;
    benchmark_request *request = &made->request;
    base_request *where =
        memcpy(pool_alloc(scratch, 1, sizeof *where), request->project, sizeof *where);
    where->against = NULL;
    where->is_exact = true;
    where->kept = asked.commits[NEW] ? KEPT_FOR_A_SEARCH : 0;
    request->project = where;
    memcpy(made->commits, asked.commits, sizeof made->commits);
    if (asked.cases.count || self->filters.count)
        request->chosen.narrow = asked.cases.count ? asked.cases : self->filters;
    if (asked.budget)
        made->terms->overrides.budget.relative = made->terms->top.budget.relative = *asked.budget;
    if (asked.never_explains)
        request->explain.choice = EXPLAIN_NEVER;
    return asked.ask(made, reply, error);
}

bool suite_ask(pool *memory, const suite *self, const ctest_test *test, suite_question asked,
               revisit_answer *reply, fault *error)
{
    *reply = (revisit_answer){0};
    const char *here = path_real(memory, ".");
    strings undoing = set_variables(memory, ctest_environment(memory, test));
    mask_note_values(test->environment);
    pool *scratch = pool_new();
    bool is_done = enter(test->folder, error) &&
                   ask_here(scratch, self, test, asked, reply, error) &&
                   keep_reply(memory, scratch, reply, error);
    pool_free(scratch);
    set_variables(memory, undoing);
    if (!is_done)
        fault_set(error, (place){0}, "%s: %s", test->name, error->text);
    return enter(here, error) && is_done;
}
