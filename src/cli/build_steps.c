#include "cli/commands.h"

#include "cli/ctest.h"
#include "cli/environment.h"
#include "os/child.h"
#include "plan/project.h"
#include "project/stale.h"
#include "report/gather.h"
#include "results/manifest.h"
#include "results/run_turn.h"
#include "results/stamp.h"
#include "util/paths.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *format, *file;
} reports[] = {{"markdown", "report.md"}, {"html", "report.html"}};

int command_stamp(pool *memory, const options *given, fault *error)
{
    cmake_record spec;
    if (!record_load(memory, given->operands.at[0], &spec, error) ||
        !stamp_program(memory, given->operands.at[0], error))
        return EXIT_TROUBLE;
    /* This starts the program's ledger. Whatever is wrong, its test finds too, and reports. */
    const char *folder = record_get(&spec, "build_dir"), *program = record_get(&spec, "program"),
               *how = NULL;
    current_build build;
    fault told_later;
    if (!strstr(folder, "/" BASE_FOLDER "/") && file_exists(program) &&
        current_build_load(memory, folder, record_get(&spec, "build_type"), (strings){0}, &build,
                           &told_later))
        stale_check(&build, program, true, &how, &told_later);
    return EXIT_PASSED;
}

/* The turn is taken last, so that having it means that the last run's results are disowned. */
static bool start_run(pool *queue, const char *folder, fault *error)
{
    shard which, of_cases;
    if (!environment_shard(queue, "MYELIN_SHARD", &which, error) ||
        !environment_shard(queue, "MYELIN_CASE_SHARD", &of_cases, error))
        return false;
    if (which.count && of_cases.count)
        return FAIL(error, "set MYELIN_SHARD or MYELIN_CASE_SHARD, not both");
    which = which.count ? which : of_cases;
    if (!run_turn_await(queue, folder, error))
        return false;
    files_sweep(folder);
    for (size_t i = 0; i < COUNT(reports); i++)
        if (!file_remove(path_join(queue, folder, reports[i].file), error))
            return false;
    /* A script can't otherwise tell where a project's runner is. */
    return plan_forget(queue, folder, error) && run_folder_begin(queue, folder, error) &&
           run_folder_note_shard(queue, folder, which, error) &&
           file_write(path_join(queue, folder, ".runner"), child_self(queue), error) &&
           run_turn_take(queue, folder, error);
}

int command_begin(pool *memory, const options *given, fault *error)
{
    test_end_with_ctest();
    pool *queue = pool_new();
    bool started = start_run(queue, given->operands.at[0], error);
    pool_free(queue);
    base_request request = test_base_request(memory, given);
    if (started && plan_make(memory, &request, given->operands.at[0], error))
        return EXIT_PASSED;
    /* CTest now starts no test, so the report would be empty. */
    test_marker marker = {.test = "myelin.begin", .result = "none"};
    if (started)
        test_end(memory, given->operands.at[0], &marker, EXIT_TROUBLE, error);
    if (run_turn_is_under_ctest(memory) && plan_is_asked_to_be_strict(memory))
        test_abort(memory, error);
    return EXIT_TROUBLE;
}

static int write_reports(pool *memory, const char *folder, strings results, fault *error)
{
    for (size_t i = 0; i < COUNT(reports); i++) {
        options written = {.operands = results,
                           .format = reports[i].format,
                           .output = path_join(memory, folder, reports[i].file)};
        if (command_report(memory, &written, error) != EXIT_PASSED)
            return EXIT_TROUBLE;
    }
    return command_report(memory, &(options){.operands = results}, error);
}

static bool review_project(pool *memory, const options *given, const char *folder, fault *error)
{
    options as_test = *given;
    as_test.results = folder;
    base_request where = test_base_request(memory, &as_test);
    project_request asked = {&where, plan_load(memory, folder), folder, false};
    setting strict;
    /* With no plan, myelin.begin has failed. */
    if (!asked.plan)
        return true;
    if (!environment_switch(memory, "MYELIN_STRICT", &strict, error))
        return false;
    asked.is_strict = strict.on;
    const comparison *found = project_review(memory, asked);
    return !(found->weakenings.count || found->rejections.count || found->doubts.count) ||
           file_write(path_join(memory, folder, PROJECT_COMPARISON), comparison_text(memory, found),
                      error);
}

static bool gather_findings(pool *memory, strings folders, findings *found, fault *error)
{
    report all = {0};
    strings files = {0};
    if (!report_gather(memory, folders, &all, &files, error))
        return false;
    *found = report_findings(memory, &all);
    return true;
}

int command_end(pool *memory, const options *given, fault *error)
{
    const char *folder = given->operands.at[0];
    run_turn turn = run_turn_of(memory, folder);
    if (turn != TURN_OURS) {
        puts("myelin.begin did not start a run for this ctest, so the results there are not its "
             "own");
        return turn == TURN_ANOTHERS ? EXIT_PASSED
                                     : write_reports(memory, folder, (strings){0}, error);
    }
    /* It goes by the result files, since a property can make CTest pass any one test. */
    findings found = {0};
    bool is_reviewed = review_project(memory, given, folder, error),
         is_done = write_reports(memory, folder, given->operands, error) == EXIT_PASSED &&
                   is_reviewed && gather_findings(memory, given->operands, &found, error);
    run_turn_end(memory, folder);
    /* That there is a report is this test's own pass, also if every other was skipped. */
    PUSH(memory, found, (finding){.rule = RULE_WITHIN_BUDGET});
    return is_done ? judgement_exit_code(judge(found, POLICY_ENFORCED), error) : EXIT_TROUBLE;
}

/* The action asks more of a run than ctest does: something has to have been measured. */
int command_judge_action(pool *memory, const options *given, fault *error)
{
    findings found = {0};
    setting enforce;
    if (!environment_switch(memory, "MYELIN_BENCH_ENFORCE_BUDGET", &enforce, error) ||
        !gather_findings(memory, given->operands, &found, error))
        return EXIT_TROUBLE;
    if (!found.count || judge(found, POLICY_ENFORCED).effect == OUTCOME_SKIPPED)
        PUSH(memory, found, (finding){.rule = RULE_NOTHING_RAN});
    strings manifests = run_folder_results(memory, given->operands.at[0], MANIFEST_SUFFIX);
    size_t smoke_runs = 0;
    EACH (path, manifests)
        smoke_runs += json_true(json_load(memory, *path, error), "smoke");
    if (smoke_runs && smoke_runs == manifests.count)
        PUSH(memory, found, (finding){.rule = RULE_ONLY_SMOKE});
    judgement made = judge(found, enforce.on ? POLICY_ENFORCED : POLICY_PLAIN);
    if (outcome_is_red(made.effect) && !made.cause.subject)
        puts(rule_row_of(made.cause.rule)->meaning);
    return judgement_exit_code(made, error);
}

int command_list_gates(pool *memory, const options *given, fault *error)
{
    const contract *terms = options_gates(memory, given, error);
    if (!terms)
        return EXIT_TROUBLE;
    EACH (listed, terms->gates)
        printf("_myelin_add_gate_test(%s %s %s)\n", cache_bracketed(memory, listed->name),
               gate_needs_device(listed) ? "ON" : "OFF", gate_builds_base(listed) ? "ON" : "OFF");
    return EXIT_PASSED;
}
