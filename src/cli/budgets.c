/* The target myelin-budgets. */
#include "cli/benchmark.h"
#include "cli/commands.h"
#include "util/text.h"

int command_budgets(pool *memory, const options *given, fault *error)
{
    suite all;
    if (!suite_from_options(memory, given, &all, error))
        return EXIT_TROUBLE;
    strings failed = {0};
    EACH (test, all.tests) {
        revisit_answer reply;
        if (!suite_ask(memory, &all, test, (suite_question){.ask = revisit_budgets}, &reply, error))
            PUSH(memory, failed, pool_copy(memory, error->text));
        else if (reply.text)
            fputs(reply.text, stdout);
        fflush(stdout);
    }
    return failed.count ? TROUBLE(error, "%s", text_join(memory, failed, "\n")) : EXIT_PASSED;
}
