/* Catch2's report, and the timings that a program prints. */
#include "support.h"

#include "results/catch2.h"
#include "results/printed.h"

#include <math.h>

static bool check_times(const run_result *run)
{
    EACH (each, run->cases) {
        REQUIRE(each->ending != CASE_MEASURED || case_times(each)->values.count);
        EACH (time, case_times(each)->values)
            REQUIRE(isfinite(*time) && *time >= 0);
    }
    return true;
}

bool fuzz(pool *memory, buffer input)
{
    fault error;
    if (*input.bytes == '<') {
        const run_result *run = catch2_read(memory, "in.xml", input, &error);
        return run ? check_times(run) : check_refusal(&error, "in.xml");
    }
    const printed_rule *rule =
        printed_rule_new(memory, "^([^:]*):? *([0-9][-+0-9.,e]*)", (place){0},
                         *input.bytes == 'r' ? "MB/s" : "ms", (place){0}, &error);
    const run_result *run = printed_read(memory, rule, "unnamed", input, &error);
    REQUIRE(run || *error.text);
    return run && check_times(run);
}
