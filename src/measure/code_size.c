/* The code and constants of the program and of the project libraries that it loads, as binutils'
 * `size` counts them. */
#include "measure/metrics.h"

#include "util/text.h"

#include <stdlib.h>

static bool measure(bench_program *program, const program_case *which, series *into, fault *why)
{
    (void)which;
    pool *memory = program->memory;
    child_plan plan = {0};
    strings_append(memory, &plan.command,
                   STRINGS("size", "--format=berkeley", "--radix=10", "--totals", "--",
                           program->built.program));
    strings_append(memory, &plan.command, program->built.libraries);
    child_result result;
    if (!child_run(memory, &plan, program->run->timeout.number, &result, why))
        return FAIL(why, "%s; it comes with binutils", why->text);
    strings lines = text_split(memory, result.output.bytes, "\n");
    double bytes = lines.count ? strtod(lines.at[lines.count - 1], NULL) : 0;
    if (result.status || !(bytes > 0))
        return FAIL(why, "%s", *result.log ? result.log : "size found no code");
    series_add(memory, into, 1, 0, bytes);
    return true;
}

const meter code_size_meter = {{.name = "code_size", .unit = "B", .exact = true}, true, measure};
