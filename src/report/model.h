/* The results that a report covers, in words and in order. The formats for people render the
 * document that is made of it, and the formats for programs read it directly. */
#pragma once

#include "report/document.h"
#include "results/comparison.h"

typedef struct {
    const compared_case *compared;
    standing standing;
    const char *verdict;
    const char *name, *old, *current, *change;
    const char *last; /* of a paired time, its interval; of a metric, which way is better */
} report_row;

typedef LIST(report_row) report_rows;

/* One test's result. */
typedef struct {
    const char *title;
    const char *machine;        /* may be null */
    const char *origin;         /* the name of the folder that it came from, or null */
    const comparison *compared; /* null for a gate */
    outcome outcome, effect;    /* the second is how it counts for its test */
    standing standing;
    const char *words; /* "passed", "would fail if enforced" */
    const char *tally; /* "1 fail, 5 pass"; may be empty */
    const char *lead;  /* the functions that got slower, or null */
    report_remarks remarks;
    report_rows rows, metrics; /* times, and all else */
    report_tables tables;      /* of those rows, and of throughput or kernels */
    report_figure figure;
    bool is_merged; /* from shards of its cases */
} report_part;

typedef struct {
    LIST(report_part) parts;
    strings folders;       /* of the ctest runs that it covers */
    weakenings weakenings; /* of the parts and of their projects; every format shows these first */
    const char *answer;    /* goes before the headline; may be null */
} report;

/* Adds those that the report does not have yet. */
void report_add_weakenings(pool *memory, report *self, weakenings found);

/* "s/hot: the case is gone (accepted: it moved)". */
NEVER_NULL const char *report_weakening(pool *memory, const weakening *found);

/* Sets the two, and the standing that follows from them. */
void report_settle(report_part *part, outcome decided, outcome effect);

/* Worst first, then by machine and title. */
void report_sort(report *self);

standing report_standing(const report *self);

/* The title, with the machine and the folder when the report covers several. */
NEVER_NULL const char *report_title(pool *memory, const report *self, const report_part *part);

report_document report_as_document(pool *memory, const report *self);
