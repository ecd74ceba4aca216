/* The verdict on one benchmark. Unknown numbers are NaN here and null in the file. */
#pragma once

#include "util/json.h"

#define COMPARISON_SUFFIX ".comparison.json"

enum { OLD, NEW, SIDES };

/* Worst first. Four are classes, stored under `cases`; the others are stored under `unclassed`. */
typedef enum {
    VERDICT_BROKEN, /* crashed, hung or called myelin_fail() */
    VERDICT_FAIL,
    VERDICT_UNFIT, /* measured on a busy or throttled GPU */
    VERDICT_MISSING,
    VERDICT_REJECTED,
    VERDICT_INSUFFICIENT,
    VERDICT_NOISY,
    VERDICT_NEW,
    VERDICT_REMOVED, /* in a paired run, where that fails nothing */
    VERDICT_SKIPPED,
    VERDICT_PASS,
    VERDICT_MEASURED, /* with nothing to compare it with */
    VERDICTS
} verdict;

NEVER_NULL const char *verdict_name(verdict which);
bool verdict_is_class(verdict which);

typedef struct {
    double relative, absolute_us, min_samples, dispersion;
} budget;

typedef struct {
    double count, median_us, dispersion;
    const cJSON *quantiles; /* at 0, 5, 25, 50, 75, 95 and 100%, to draw; may be null */
} compared_side;

typedef struct {
    const char *name;
    verdict verdict;
    compared_side side[SIDES];
    double relative_delta, absolute_delta_us;
    double gbps, gflops; /* achieved now */
    budget budget;
    const char *reason, *output; /* may be null */
    const char *label;           /* another harness's label and counters, or null */
    const cJSON *source;         /* {file, line} of the case, or null */
    /* Of a paired run. The deltas above are then its estimate, not a ratio of the medians. */
    double low, high; /* bounds of relative_delta */
    double pairs, total_delta;
    const char *accepted; /* the reason of the `accept` entry that set the budget, or null */
} compared_case;

/* With every number unknown. */
compared_case compared_case_named(const char *name);

typedef struct {
    const char *field; /* "toolchain.flags" */
    const cJSON *value[SIDES];
} difference;

typedef LIST(difference) differences;

typedef struct {
    const char *reason;
    const char *case_name; /* null when it is about the whole run */
    const char *detail;    /* may be null */
    differences fields;
} rejection;

typedef struct {
    const char *name;
    double ceiling_us, median_us, min_roofline, roofline_fraction;
    double roof_gflops, roof_gbps;
    const char *bottleneck; /* "memory", "compute" or null */
    const char *reason;     /* why a limit could not be checked, or null */
    bool from_cache;        /* it beat the memory roof */
    bool binding;           /* the contract sets a limit; otherwise the row only informs */
    bool passed;
} limit;

typedef struct {
    const char *benchmark, *machine, *run_id; /* the last two may be null */
    const char *baseline;                     /* null when there was none */
    const cJSON *git[SIDES];
    budget budget;
    bool paired, enforced, gate_passed;
    bool within_budget; /* what gate_passed would be if enforced */
    LIST(compared_case) cases;
    LIST(rejection) rejections;
    LIST(limit) limits;
    differences changes; /* of a paired run: flags, features and variants that are under test */
    strings warnings, notes;
} comparison;

size_t comparison_count(const comparison *self, verdict which);
size_t comparison_binding_limits(const comparison *self);

/* The rejection of a baseline that could not be read or parsed, or null. */
const rejection *comparison_unreadable_baseline(const comparison *self);

NEVER_NULL cJSON *comparison_to_json(pool *memory, const comparison *self);
comparison *comparison_from_json(pool *memory, const cJSON *document, const char *path,
                                 fault *error);
