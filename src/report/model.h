/* What a report says, in words and in order. Every format renders this and adds nothing. */
#pragma once

#include "results/comparison.h"

/* Worst first. */
typedef enum {
    STANDING_FAILED,
    STANDING_WARNING,
    STANDING_NOT_COMPARED,
    STANDING_SKIPPED,
    STANDING_PASSED
} standing;

typedef enum { REMARK_PROBLEM, REMARK_WARNING, REMARK_NOTE } remark_level;

typedef struct {
    remark_level level;
    const char *text;
    strings details;            /* lines to show as they are */
    place at;                   /* what it is about, where that is known */
    strings causes;             /* of a case's change, a sentence each */
    const compared_case *about; /* for its flame graph and its commands; may be null */
} remark;

typedef struct {
    const compared_case *compared;
    standing standing;
    const char *verdict;
    const char *name; /* users' text, unlike the rest */
    const char *old, *current, *change;
    const char
        *last; /* of a time, its interval if it was paired; of a metric, which way is better */
} report_row;

typedef LIST(report_row) report_rows;

enum { KERNEL_FIGURES = 5 };

/* A kernel as shipped. A figure is empty for a side that lacks it. */
typedef struct {
    const char *change, *name, *old_name, *arch; /* the third is null if it is the same */
    const char *old[KERNEL_FIGURES], *current[KERNEL_FIGURES];
} report_kernel;

typedef LIST(report_kernel) report_kernels;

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
    LIST(remark) remarks;
    report_rows rows, metrics; /* times, and all else */
    bool has_intervals;
    report_kernels kernels; /* those that differ come first */
    size_t more_kernels;
} report_part;

typedef struct {
    LIST(report_part) parts;
    strings folders;       /* of the ctest runs that it covers */
    weakenings weakenings; /* of the parts and of their projects; every format shows these first */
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

/* "1 failed, 2 passed", or that nothing ran. */
NEVER_NULL const char *report_headline(pool *memory, const report *self);

/* The title, with the machine and the folder when the report covers several. */
NEVER_NULL const char *report_title(pool *memory, const report *self, const report_part *part);

/* The part's problems, one to a line. */
NEVER_NULL const char *report_problems(pool *memory, const report_part *part);

NEVER_NULL const char *remark_label(remark_level level);
