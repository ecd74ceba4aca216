#include "cli/commands.h"

#include "cli/ctest.h"
#include "cli/environment.h"
#include "linux/child.h"
#include "results/run_turn.h"
#include "results/stamp.h"
#include "revision/stale.h"
#include "run/project.h"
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
    fault ignored;
    if (!strstr(folder, "/" BASE_FOLDER "/") && file_exists(program) &&
        current_build_load(memory, folder, record_get(&spec, "build_type"), (strings){0}, &build,
                           &ignored))
        stale_check(&build, program, true, &how, &ignored);
    return EXIT_PASSED;
}

/* The turn is taken last, so that having it means that the last run's results are disowned. */
static bool start_run(pool *queue, const char *folder, fault *error)
{
    const char *asked = environment_text(queue, "MYELIN_SHARD");
    shard which = {0};
    if (asked && !shard_parse(asked, &which))
        return FAIL_IN(error, "MYELIN_SHARD", "needs a number and a count, as in 2/4, not '%s'",
                       asked);
    if (!run_turn_await(queue, folder, error))
        return false;
    files_sweep(folder);
    for (size_t i = 0; i < COUNT(reports); i++)
        if (!file_remove(path_join(queue, folder, reports[i].file), error))
            return false;
    /* A script can't otherwise tell where a project's runner is. */
    return run_folder_begin(queue, folder, error) &&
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
    /* Here, so that the base's build does not count against a benchmark's timeout. */
    base_request request = test_base_request(memory, given);
    if (started && request.against)
        base_prepare(&request);
    return started ? EXIT_PASSED : EXIT_TROUBLE;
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

static int judge_project(pool *memory, const options *given, const char *folder, fault *error)
{
    base_request request = test_base_request(memory, given);
    setting strict;
    if (!request.build)
        return EXIT_PASSED;
    if (!environment_switch(memory, "MYELIN_STRICT", &strict, error))
        return EXIT_TROUBLE;
    const comparison *judged = project_judge(memory, &request, folder, strict.on);
    if ((judged->weakenings.count || judged->rejections.count) &&
        !file_write(path_join(memory, folder, PROJECT_COMPARISON), comparison_text(memory, judged),
                    error))
        return EXIT_TROUBLE;
    return judgement_exit_code(comparison_judge(judged), error);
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
    int code = judge_project(memory, given, folder, error);
    if (write_reports(memory, folder, given->operands, error) != EXIT_PASSED)
        code = EXIT_TROUBLE;
    run_turn_end(memory, folder);
    return code;
}

/* In brackets that the text can't close. */
static const char *bracketed(pool *memory, const char *text)
{
    const char *level = "=";
    while (strstr(pool_format(memory, "%s]", text), pool_format(memory, "]%s]", level)))
        level = pool_format(memory, "%s=", level);
    return pool_format(memory, "[%s[%s]%s]", level, text, level);
}

int command_list_gates(pool *memory, const options *given, fault *error)
{
    const contract *terms = options_gates(memory, given, error);
    if (!terms)
        return EXIT_TROUBLE;
    EACH (listed, terms->gates)
        printf("_myelin_add_gate_test(%s %s %s)\n", bracketed(memory, listed->name),
               gate_needs_device(listed) ? "ON" : "OFF",
               listed->kind == GATE_KERNELS ? "ON" : "OFF");
    return EXIT_PASSED;
}
