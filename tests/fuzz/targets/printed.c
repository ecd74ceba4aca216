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
    const read_settings given = {.pattern = {true, .text = "([^:]*):? *([0-9][-+0-9.,e: m]*)"},
                                 .unit = {true, .text = *input.bytes == 'r' ? "MB/s" : "ms"},
                                 .section = {true, .text = "^# (.*)"}};
    printed_rule rule;
    REQUIRE(printed_rule_make(memory, &given, &rule, &error));
    printed_propose(memory, input);
    const run_result *run =
        printed_read(memory, (printed_rules){&rule, 1, 1}, "unnamed", input, &error);
    REQUIRE(run || *error.text);
    return run && check_times(run);
}
