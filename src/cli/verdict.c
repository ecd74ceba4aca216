#include "cli/verdict.h"

#include "cli/console.h"
#include "report/benchmark.h"
#include "results/mask.h"

const char *verdict_text(pool *memory, const comparison *compared)
{
    return json_print(memory, masked(comparison_to_json(memory, compared)));
}

static int exit_code(const comparison *compared, fault *error)
{
    const rejection *unreadable = comparison_unreadable_baseline(compared);
    if (unreadable)
        return TROUBLE(error, "%s", unreadable->detail);
    EACH (row, compared->cases)
        if (row->verdict == VERDICT_UNFIT && compared->enforced)
            return TROUBLE(error, "this runner is unfit to judge %s: %s", row->name, row->reason);
    size_t skipped = comparison_count(compared, VERDICT_SKIPPED);
    if (skipped && skipped == compared->cases.count)
        return EXIT_SKIPPED;
    if (compared->enforced && !compared->baseline && !comparison_binding_limits(compared))
        return TROUBLE(
            error,
            "there is nothing to enforce: give a baseline, a base to run against, or a ceiling");
    if (!compared->gate_passed)
        return EXIT_FAILED;
    EACH (row, compared->cases)
        if (row->verdict != VERDICT_SKIPPED && !(row->verdict == VERDICT_MISSING && row->reason))
            return EXIT_PASSED;
    return compared->cases.count ? EXIT_SKIPPED : EXIT_PASSED;
}

int verdict_announce(pool *memory, const options *given, const comparison *compared,
                     const char *document, fault *error)
{
    console_end_progress();
    if (given->json)
        fputs(document, stdout);
    else
        console_show(memory, report_benchmark(memory, compared));
    return exit_code(compared, error);
}
