#include "cli/commands.h"

#include "cli/console.h"
#include "report/gather.h"
#include "util/text.h"

int command_report(pool *memory, const options *given, fault *error)
{
    report_format *render = report_format_named(memory, given->format, error);
    if (!render)
        return EXIT_TROUBLE;
    strings inputs = {0};
    report gathered = {0};
    if (!report_gather(memory, given->operands, &gathered, &inputs, error))
        return EXIT_TROUBLE;

    text_builder builder;
    report_target to = given->output ? (report_target){memory, text_open(&builder), false}
                                     : console_target(memory);
    render(&to, &gathered);
    if (!given->output)
        return EXIT_PASSED;
    const char *text = text_close(memory, &builder);
    return file_spares(given->output, inputs, error) && file_write(given->output, text, error)
               ? EXIT_PASSED
               : EXIT_TROUBLE;
}
