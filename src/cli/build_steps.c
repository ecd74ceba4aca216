#include "cli/commands.h"

#include "cli/ctest.h"
#include "results/stamp.h"

#define MARKDOWN_REPORT "report.md"

int command_stamp(pool *memory, const options *given, fault *error)
{
    return stamp_program(memory, given->operands.at[0], error) ? EXIT_PASSED : EXIT_TROUBLE;
}

int command_begin(pool *memory, const options *given, fault *error)
{
    const char *folder = given->operands.at[0];
    bool begun = file_remove(path_join(memory, folder, MARKDOWN_REPORT), error) &&
                 run_folder_begin(memory, folder, error);
    /* Here, so that the base's build does not count against a benchmark's timeout. */
    base_request request;
    if (begun && test_base_request(memory, given, &request))
        base_prepare(&request);
    return begun ? EXIT_PASSED : EXIT_TROUBLE;
}

int command_end(pool *memory, const options *given, fault *error)
{
    const char *folder = given->operands.at[0];
    if (!run_folder_id(memory, folder) && !run_folder_begin(memory, folder, error))
        return EXIT_TROUBLE;
    options markdown = {.operands = given->operands,
                        .format = "markdown",
                        .output = path_join(memory, folder, MARKDOWN_REPORT)};
    int code = command_report(memory, &markdown, error);
    return code == EXIT_PASSED ? command_report(memory, given, error) : code;
}
