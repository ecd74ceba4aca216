/* The target myelin-budgets: starts each benchmark as its test would, and asks for its budgets. */
#include "cli/commands.h"

#include "linux/child.h"
#include "util/json.h"
#include "util/text.h"

#include <stdio.h>

#define TIMEOUT_US 86400e6

static const cJSON *property_of(const cJSON *test, const char *name)
{
    JSON_EACH (each, json_get(test, "properties"))
        if (text_is(json_text(each, "name"), name))
            return json_get(each, "value");
    return NULL;
}

/* It has no command unless the test is one of myelin's benchmarks. */
static child_plan plan_for(pool *memory, const cJSON *test)
{
    child_plan plan = {.folder = cJSON_GetStringValue(property_of(test, "WORKING_DIRECTORY")),
                       .environment = json_strings(memory, property_of(test, "ENVIRONMENT"))};
    strings words = json_strings(memory, json_get(test, "command"));
    if (words.count < 2 || !text_is(words.at[1], "run") || !strings_have(words, "--cmake-build"))
        return plan;
    strings_append(memory, &plan.command, STRINGS(words.at[0], "run", "--budgets"));
    strings_append(memory, &plan.command, (strings){words.at + 2, words.count - 2, 0});
    return plan;
}

int command_budgets(pool *memory, const options *given, fault *error)
{
    child_plan listing = {.folder = given->build};
    strings_append(memory, &listing.command, STRINGS(given->operands.at[0], "--show-only=json-v1"));
    if (given->config && given->config[1])
        strings_append(memory, &listing.command, STRINGS("-C", given->config + 1));
    child_result result;
    if (!child_run(memory, &listing, TIMEOUT_US, &result, error))
        return EXIT_TROUBLE;
    if (result.status)
        return TROUBLE(error, "ctest can't list the tests: %s", result.log);
    const cJSON *listed = json_parse(memory, "ctest's list of tests", result.output, error);
    if (!listed)
        return EXIT_TROUBLE;
    strings failed = {0};
    size_t count = 0;
    JSON_EACH (test, json_get(listed, "tests")) {
        child_plan plan = plan_for(memory, test);
        if (!plan.command.count)
            continue;
        count++;
        if (!child_run(memory, &plan, TIMEOUT_US, &result, error))
            return EXIT_TROUBLE;
        fputs(result.output.bytes, stdout);
        fflush(stdout);
        if (result.status)
            PUSH(memory, failed,
                 pool_format(memory, "%s: %s", json_text(test, "name"), result.log));
    }
    if (!count)
        return TROUBLE(error, "this build has no benchmark");
    return failed.count ? TROUBLE(error, "%s", text_join(memory, failed, "\n")) : EXIT_PASSED;
}
