#include "cli/commands.h"

#include "cli/benchmark.h"
#include "cli/console.h"
#include "report/benchmark.h"
#include "report/gather.h"

int command_history_check(pool *memory, const options *given, fault *error)
{
    report_format *render = report_format_named(memory, given->format, error);
    suite tests;
    if (!render || !suite_from_options(memory, given, &tests, error))
        return EXIT_TROUBLE;
    report found = {0};
    bool is_filtered = false;
    EACH (test, tests.tests) {
        revisit_answer done;
        if (!suite_ask(memory, &tests, test, (suite_question){.ask = revisit_drift}, &done, error))
            report_add_absence(memory, &found, suite_name(test), error->text, false);
        else if (done.compared)
            PUSH(memory, found.parts, report_benchmark(memory, done.compared));
        else if (done.problem)
            report_add_absence(memory, &found, suite_name(test), done.problem, true);
        else if (done.is_left_out)
            is_filtered = true;
        else
            console_say("%s has no drift budget", suite_name(test));
    }
    if (!found.parts.count)
        return TROUBLE(error, "there is nothing to check: %s",
                       is_filtered ? "--filter matches no case"
                                   : "no benchmark's contract has a line such as `drift: {since: "
                                     "\"v*\", relative: 5%}`");
    report_sort(&found);
    console_output out;
    render(console_open(memory, given->output, &out), &found);
    if (!console_close(&out, (strings){0}, error))
        return EXIT_TROUBLE;
    findings all = report_findings(memory, &found);
    if (judge(all, POLICY_ENFORCED).effect == OUTCOME_NOT_COMPARED)
        PUSH(memory, all,
             (finding){.rule = RULE_NOTHING_TO_ENFORCE,
                       .detail = "no case could be compared with the release"});
    return judgement_exit_code(judge(all, POLICY_ENFORCED), error);
}
