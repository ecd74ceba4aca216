/* The formats of a report. */
#pragma once

#include "report/model.h"

typedef void report_format(const report_target *to, const report *self);

/* The first is the default. The first three render a document, and the others have a file each. */
#define REPORT_FORMATS(X) X(text) X(markdown) X(html) X(junit) X(csv) X(github) X(outcome)

#define DECLARE_FORMAT(name) report_format report_##name;
REPORT_FORMATS(DECLARE_FORMAT)

strings report_format_names(pool *memory);

/* A null `name` means the first, which is the default. */
bool format_choose(pool *memory, strings known, const char *name, size_t *index, fault *error);
report_format *report_format_named(pool *memory, const char *name, fault *error);

/* Not a report for people: the lines that make CTest send each median to CDash. */
void report_cdash(const report_target *to, const comparison *compared);
