#include "cli/commands.h"

#include "cli/console.h"
#include "report/gather.h"
#include "report/shards.h"
#include "report/shards_of_cases.h"
#include "results/run_folder.h"

/* To whoever merges the shards, a test that could not do its job has failed like any other. */
static int exit_code_of(pool *memory, const report *merged, fault *error)
{
    findings found = report_findings(memory, merged);
    EACH (each, found)
        each->rule = each->rule == RULE_TEST_ERROR ? RULE_BROKEN : each->rule;
    return judgement_exit_code(judge(found, POLICY_ENFORCED), error);
}

int command_report(pool *memory, const options *given, fault *error)
{
    const key count = {.name = "--shards", .kind = KEY_WHOLE, .least = 1, .most = MOST_SHARDS};
    report_format *render = report_format_named(memory, given->format, error);
    setting shards = {0};
    strings inputs = {0};
    report gathered = {0};
    if (!render ||
        (given->shards && !options_value(memory, &count, given->shards, &shards, error)) ||
        !report_gather(memory, given->operands, &gathered, &inputs, error))
        return EXIT_TROUBLE;
    report_merge_shards(memory, &gathered, given->shards != NULL);
    report_check_shards(memory, &gathered, shards.whole);
    console_output out;
    render(console_open(memory, given->output, &out), &gathered);
    if (!console_close(&out, inputs, error))
        return EXIT_TROUBLE;
    return given->shards ? exit_code_of(memory, &gathered, error) : EXIT_PASSED;
}
