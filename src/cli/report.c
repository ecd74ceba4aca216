#include "cli/commands.h"

#include "cli/console.h"
#include "report/gather.h"

int command_report(pool *memory, const options *given, fault *error)
{
    report_format *render = report_format_named(memory, given->format, error);
    strings inputs = {0};
    report gathered = {0};
    if (!render || !report_gather(memory, given->operands, &gathered, &inputs, error))
        return EXIT_TROUBLE;
    console_output out;
    render(console_open(memory, given->output, &out), &gathered);
    return console_close(&out, inputs, error) ? EXIT_PASSED : EXIT_TROUBLE;
}
