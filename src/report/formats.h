/* The formats of a report, one file each. */
#pragma once

#include "report/model.h"

#include <stdio.h>

typedef struct {
    pool *memory;
    FILE *out;
    bool colour;
} report_target;

/* At most 100 columns wide. */
void report_text(const report_target *to, const report *self);
void report_markdown(const report_target *to, const report *self);

void report_html(const report_target *to, const report *self);
void report_junit(const report_target *to, const report *self);
void report_csv(const report_target *to, const report *self);

/* Annotations for GitHub Actions. */
void report_github(const report_target *to, const report *self);

/* Not a report for people: the lines that make CTest send each median to CDash. */
void report_cdash(const report_target *to, const comparison *compared);
