#include "cli/verdict.h"

#include "cli/console.h"
#include "report/benchmark.h"

int verdict_announce(pool *memory, const options *given, const comparison *compared,
                     const char *document, fault *error)
{
    console_end_progress();
    if (given->json)
        fputs(document, stdout);
    else
        console_show(memory, report_benchmark(memory, compared));
    return judgement_exit_code(comparison_judge(compared), error);
}
