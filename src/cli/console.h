/* What every command does alike at the terminal. */
#pragma once

#include "measure/program.h"
#include "project/today.h"
#include "report/formats.h"
#include "results/gate_result.h"
#include "util/text.h"

void console_error(pool *memory, const fault *error);

/* Standard output, in colour if it is a terminal and NO_COLOR is not set. */
report_target console_target(pool *memory);

/* Standard output, or the file that the user named. */
typedef struct {
    const char *path;
    text_builder builder;
    report_target to;
} console_output;

const report_target *console_open(pool *memory, const char *path, console_output *self);

/* Writes the file, unless it is one of `inputs`. */
bool console_close(console_output *self, strings inputs, fault *error);

/* A line on standard error, for a command that takes minutes. */
PRINTF(1, 2) void console_say(const char *format, ...);

/* Says so, and shows what the build prints if standard error is a terminal. */
bool console_build(const today_build *today, fault *error);

/* Null unless standard error is a terminal. */
progress_hook *console_progress(const char *benchmark);
void console_end_progress(void);

bool console_is_terminal(int descriptor);

/* As a compiler prints them, unwrapped so that an editor can follow them. */
void console_diagnostics(pool *memory, diagnostics found);

void console_kernels(pool *memory, const cJSON *rows);

/* Its kernels, its findings and a line with its outcome. */
void console_gate(pool *memory, const gate_result *result, size_t most_kernels);

void console_show(pool *memory, report_part part);
