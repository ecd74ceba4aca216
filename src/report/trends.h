/* A history in words, and its formats. */
#pragma once

#include "history/trend.h"
#include "report/formats.h"

typedef void trends_format(const report_target *to, const history *self);

/* The first is the default. */
#define TRENDS_FORMATS(X) X(text) X(markdown) X(html) X(json) X(csv)

#define DECLARE_TRENDS_FORMAT(name) trends_format trends_##name;
TRENDS_FORMATS(DECLARE_TRENDS_FORMAT)

strings trends_format_names(pool *memory);

/* A null `name` means the default. */
trends_format *trends_format_named(pool *memory, const char *name, fault *error);

/* "2 of 5 series got worse, over 64 commits". */
NEVER_NULL const char *trends_headline(pool *memory, const history *self);

standing trend_standing(const trend *self);

/* "21.3 us now, over 64 commits on <machine> (<configuration>)". */
NEVER_NULL const char *trend_summary(pool *memory, const trend *self);

NEVER_NULL const char *trend_value(pool *memory, const trend *self, double value);

/* Eight heights of block, at most `width` of them. */
NEVER_NULL const char *trend_sparkline(pool *memory, const trend *self, size_t width);

/* The lowest and the highest value that are worth drawing; spikes lie beyond. */
void trend_range(const trend *self, double *low, double *high);

/* Where a value lies in such a range, from 0 to 1. */
double trend_height(double value, double low, double high);

const history_commit *trend_commit(const history *all, const trend *self, size_t point);

/* A step or the drift. */
typedef struct {
    const trend_change *change;
    bool is_drift;
    standing standing;
    const char *size, *values; /* "+8.0%" and "20 us to 21.6 us" */
    const history_commit *before, *after;
} trend_finding;

typedef LIST(trend_finding) trend_findings;

/* Worst first. */
trend_findings trend_findings_of(pool *memory, const history *all, const trend *self);

/* The command that confirms it, or null. */
const char *trend_advice(pool *memory, const history *all, const trend *self,
                         const trend_finding *found);

/* Twelve digits of a hash, or all of another name. */
NEVER_NULL const char *commit_brief(pool *memory, const char *id);

/* Safe in HTML and in Markdown; null if it has no page. */
const char *commit_link(pool *memory, const history *all, const history_commit *commit);
