#include "cli/commands.h"

#include "base/child.h"
#include "base/paths.h"
#include "cli/ctest.h"
#include "results/run_turn.h"
#include "results/stamp.h"

#include <stdio.h>
#include <string.h>

static const struct {
    const char *format, *file;
} reports[] = {{"markdown", "report.md"}, {"html", "report.html"}};

int command_stamp(pool *memory, const options *given, fault *error)
{
    return stamp_program(memory, given->operands.at[0], error) ? EXIT_PASSED : EXIT_TROUBLE;
}

int command_begin(pool *memory, const options *given, fault *error)
{
    const char *folder = given->operands.at[0];
    test_end_with_ctest();
    if (!run_turn_take(memory, folder, error))
        return EXIT_TROUBLE;
    files_sweep(folder);
    for (size_t i = 0; i < COUNT(reports); i++)
        if (!file_remove(path_join(memory, folder, reports[i].file), error))
            return EXIT_TROUBLE;
    /* A script can't otherwise tell where a project's runner is. */
    if (!run_folder_begin(memory, folder, error) ||
        !file_write(path_join(memory, folder, ".runner"), child_self(memory), error))
        return EXIT_TROUBLE;
    /* Here, so that the base's build does not count against a benchmark's timeout. */
    base_request request;
    if (test_base_request(memory, given, &request))
        base_prepare(&request);
    return EXIT_PASSED;
}

static int write_reports(pool *memory, const options *given, fault *error)
{
    const char *folder = given->operands.at[0];
    if (!run_folder_id(memory, folder) && !run_folder_begin(memory, folder, error))
        return EXIT_TROUBLE;
    for (size_t i = 0; i < COUNT(reports); i++) {
        options written = {.operands = given->operands,
                           .format = reports[i].format,
                           .output = path_join(memory, folder, reports[i].file)};
        if (command_report(memory, &written, error) != EXIT_PASSED)
            return EXIT_TROUBLE;
    }
    return command_report(memory, given, error);
}

int command_end(pool *memory, const options *given, fault *error)
{
    int code = write_reports(memory, given, error);
    run_turn_end(memory, given->operands.at[0]);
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
        printf("_myelin_add_gate_test(%s %s)\n", bracketed(memory, listed->name),
               gate_needs_device(listed) ? "ON" : "OFF");
    return EXIT_PASSED;
}
