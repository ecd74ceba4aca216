/* What every command does alike at the terminal. */
#pragma once

#include "measure/subject.h"
#include "report/formats.h"

void console_error(pool *memory, const fault *error);

/* Standard output, in colour if it is a terminal and NO_COLOR is not set. */
report_target console_target(pool *memory);

/* Null unless standard error is a terminal. */
progress_hook *console_progress(void);
void console_end_progress(void);

void console_show(pool *memory, report_part part);
