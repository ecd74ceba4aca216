/* Lines and colours for a terminal or a log. */
#pragma once

#include "report/formats.h"

enum { WIDTH = 100 };

/* The most that valid UTF-8 can take. */
size_t columns(const char *text);

/* Prints users' text, and a newline. `used` columns of the first line are already written. */
void wrap(const report_target *to, size_t used, size_t indent, const char *text);

NEVER_NULL const char *paint(const report_target *to, standing which);
NEVER_NULL const char *unpaint(const report_target *to);
