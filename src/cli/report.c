#include "cli/commands.h"

#include "cli/console.h"
#include "report/gather.h"
#include "util/text.h"

static const struct {
    const char *name;
    void (*render)(const report_target *to, const report *self);
} formats[] = {{"text", report_text},   {"markdown", report_markdown}, {"html", report_html},
               {"junit", report_junit}, {"csv", report_csv},           {"github", report_github}};

int command_report(pool *memory, const options *given, fault *error)
{
    strings known = {0}, inputs = {0};
    size_t chosen = given->format ? COUNT(formats) : 0;
    for (size_t i = 0; i < COUNT(formats); i++) {
        PUSH(memory, known, formats[i].name);
        if (text_is(formats[i].name, given->format))
            chosen = i;
    }
    if (chosen == COUNT(formats))
        return TROUBLE(error, "unknown format '%s'; the formats are %s", given->format,
                       text_join(memory, known, ", "));
    report gathered = {0};
    if (!report_gather(memory, given->operands, &gathered, &inputs, error))
        return EXIT_TROUBLE;

    text_builder builder;
    report_target to = given->output ? (report_target){memory, text_open(&builder), false}
                                     : console_target(memory);
    formats[chosen].render(&to, &gathered);
    if (!given->output)
        return EXIT_PASSED;
    const char *text = text_close(memory, &builder);
    return file_spares(given->output, inputs, error) && file_write(given->output, text, error)
               ? EXIT_PASSED
               : EXIT_TROUBLE;
}
