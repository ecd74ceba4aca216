/* The target myelin-budgets. */
#include "cli/commands.h"

#include "cli/ctest.h"
#include "run/suite.h"
#include "util/text.h"

#include <stdio.h>

int command_budgets(pool *memory, const options *given, fault *error)
{
    base_request where = test_base_request(memory, given);
    suite all;
    if (!suite_open(memory, where.build, where.config, &all, error))
        return EXIT_TROUBLE;
    strings failed = {0};
    EACH (test, all.tests) {
        const char *text =
            suite_ask(memory, test, STRINGS("--job", "budgets"), (strings){0}, error);
        if (!text)
            PUSH(memory, failed, pool_copy(memory, error->text));
        fputs(text ? text : "", stdout);
        fflush(stdout);
    }
    return failed.count ? TROUBLE(error, "%s", text_join(memory, failed, "\n")) : EXIT_PASSED;
}
