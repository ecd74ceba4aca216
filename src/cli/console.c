#include "cli/console.h"

#include "cli/environment.h"
#include "report/escape.h"
#include "report/gate.h"
#include "report/rejections.h"
#include "util/text.h"

#include <stdlib.h>
#include <unistd.h>

static const char *message(pool *memory, const char *text)
{
    return escape_lines(memory, text, escape_plain, "\n  | ");
}

void console_error(pool *memory, const fault *error)
{
    console_end_progress();
    /* A message that starts with a file's name stays as editors expect it. */
    fprintf(stderr, "%s%s\n", error->cause ? "" : "myelin: ", message(memory, error->text));
}

bool console_is_terminal(int descriptor)
{
    return isatty(descriptor) && !text_is(getenv("TERM"), "dumb");
}

report_target console_target(pool *memory)
{
    return (report_target){memory, stdout,
                           console_is_terminal(STDOUT_FILENO) &&
                               !environment_text(memory, "NO_COLOR")};
}

const report_target *console_open(pool *memory, const char *path, console_output *self)
{
    self->path = path;
    self->to =
        path ? (report_target){memory, text_open(&self->builder), false} : console_target(memory);
    return &self->to;
}

bool console_close(console_output *self, strings inputs, fault *error)
{
    if (!self->path)
        return true;
    const char *text = text_close(self->to.memory, &self->builder);
    return file_spares(self->path, inputs, error) && file_write(self->path, text, error);
}

void console_say(const char *format, ...)
{
    pool *scratch = pool_new();
    va_list arguments;
    va_start(arguments, format);
    fprintf(stderr, "myelin: %s\n", message(scratch, pool_vformat(scratch, format, arguments)));
    va_end(arguments);
    pool_free(scratch);
}

static bool pass_on(void *context, const char *bytes, size_t size)
{
    if (size)
        fwrite(bytes, 1, size, context);
    return false;
}

bool console_build(const today_build *today, fault *error)
{
    console_say("building the working tree");
    child_plan shown = {.watch = console_is_terminal(STDERR_FILENO) ? pass_on : NULL,
                        .context = stderr};
    return today_make(today, shown, error);
}

void console_show(pool *memory, report_part part)
{
    console_end_progress();
    report alone = {.parts = {&part, 1, 1}};
    if (part.compared)
        alone.weakenings = part.compared->weakenings;
    report_target to = console_target(memory);
    report_text(&to, &alone);
}

void console_kernels(pool *memory, const cJSON *rows)
{
    report_target to = console_target(memory);
    report_table table = report_kernel_table(memory, rows);
    render_text_table(&to, &table);
}

void console_gate(pool *memory, const gate_result *result, size_t most_kernels)
{
    report_target to = console_target(memory);
    report_table table = report_gate_table(memory, result, most_kernels);
    render_text_table(&to, &table);
    console_diagnostics(memory, result->found);
    report_remarks doubted = {0};
    remark_on_doubts(memory, &doubted, result->doubts);
    EACH (said, doubted) {
        puts(message(memory, pool_format(memory, "%s: %s", remark_label(said), said->text)));
        EACH (each, said->paste)
            printf("  %s:\n    %s\n", each->purpose, escape_plain(memory, each->line));
    }
    diagnostics changes = report_gate_changes(memory, result);
    EACH (each, changes) {
        fault located;
        fault_set(&located, each->at, "changed: %s", each->message);
        puts(message(memory, located.text));
    }
    puts(message(memory,
                 pool_format(memory, "%s: %s (%s)", report_gate_title(memory, result),
                             report_gate_words(result), result->summary ? result->summary : "")));
}

void console_diagnostics(pool *memory, diagnostics found)
{
    EACH (each, found)
        puts(message(memory, diagnostic_text(memory, each)));
}
