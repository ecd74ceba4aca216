/* The verdict on one benchmark. Unknown numbers are NaN here and null in the file. */
#pragma once

#include "results/doubt.h"
#include "results/explanation.h"
#include "results/result.h"

#define COMPARISON_SUFFIX ".comparison.json"
/* What a ctest run found about the project as a whole. No benchmark can have this name. */
#define PROJECT_COMPARISON "@project" COMPARISON_SUFFIX

/* Worst first. Four are classes, stored under `cases`; the others are stored under `unclassed`. */
typedef enum {
    VERDICT_DID_NOT_RUN, /* crashed, hung or called myelin_fail() */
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
    double relative, absolute, min_samples, dispersion;
} budget;

typedef struct {
    double count, median, dispersion;
    doubles quantiles; /* at 0, 5, 25, 50, 75, 95 and 100%, to draw; may be empty */
} compared_side;

/* One metric of one case, in that metric's unit. */
typedef struct {
    const char *name;
    metric of;
    verdict verdict;
    compared_side side[SIDES];
    double relative_delta, absolute_delta;
    double gbps, gflops; /* achieved now */
    budget budget;
    const char *reason, *output; /* may be null */
    const char *label;           /* another harness's label and counters, or null */
    const char *reading;         /* of the workload, if that is not the usual one */
    const char *rate_unit;       /* if the times are those of one unit of a rate */
    place source;
    const explanation *explanation; /* may be null */
    /* Of a case that failed in a run: shell commands that judge it again, and that profile it. */
    const char *repeat_command, *profile_command;
    timed_work timed;   /* of the new side */
    double total_delta; /* the change of the mean time */
    double mean;        /* of the new side, if the total decides */
    bool is_by_total;   /* it does, and in a paired run the deltas and bounds are its own */
    bool is_faster;     /* as classify_is_faster() */
    /* Of a paired run. The deltas above are then its estimate, not a ratio of the medians. */
    double low, high; /* bounds of relative_delta */
    double pairs;
    bool short_look;     /* it is untouched, so it passes unless its pairs show otherwise */
    bool over_layouts;   /* each pair stands for a fresh link layout */
    double linked_delta; /* and then, the estimate for the programs as they were linked */
    double stored_delta; /* that a stored baseline showed, when a paired run has decided instead */
    pair_estimates estimates; /* in the order taken */
    const char *accepted;     /* the reason of the `accept` entry that set the budget, or null */
    /* Of a metric beside time. An `at_most` has the share as its value, and bounds of that. */
    double ceiling, floor;
    const char *counted_by; /* a series' source; for `at_most`, the other case */
} compared_case;

/* True for a metric with a ceiling or a floor, which need no old side. */
bool compared_is_bounded(const compared_case *row);

/* Of time, with every number unknown. */
compared_case compared_case_named(const char *name);

typedef LIST(compared_case) compared_cases;

/* Of the changes of a benchmark's cases. */
typedef struct {
    double cases; /* 0 or NaN if there is none */
    double change, low, high;
    double budget;   /* NaN if it is only shown */
    verdict verdict; /* VERDICT_MEASURED if it has no budget, or is of only one shard */
} geometric_mean;

/* True if it has a verdict. */
bool geometric_mean_is_held(const geometric_mean *self);

typedef struct {
    const char *field; /* "toolchain.flags" */
    const cJSON *value[SIDES];
} difference;

typedef LIST(difference) differences;

typedef struct {
    rule_id reason;
    const char *case_name; /* null when it is about the whole run */
    const char *detail;    /* may be null */
    differences fields;
    bool waived; /* by the contract */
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

/* A function that the change touches, and that no case has entered. */
typedef struct {
    const char *name, *file; /* the second may be null */
    double line;
    bool may_be_inlined; /* in changed code that has run; only debugging data would tell */
} uncovered_function;

typedef LIST(uncovered_function) uncovered_functions;

/* One way in which the change loosened the gate beside its base. */
typedef struct {
    const char *subject; /* a benchmark, benchmark/case or gate.<set>.<gate> */
    const char *change;
    bool accepted;
    const char *reason; /* why it is accepted or is not; may be null */
} weakening;

typedef LIST(weakening) weakenings;

typedef struct {
    const char *benchmark, *machine, *run_id; /* the last two may be null */
    const char *baseline;                     /* null when there was none */
    const cJSON *git[SIDES];
    double baseline_age_days; /* of a stored one, when the current run was made */
    bool same_program;
    budget budget;
    bool paired, enforced, strict, fail_on_noisy;
    double paired_cases; /* how many both sides had, which sets the evidence needed to fail */
    compared_cases cases, metrics; /* times, and all else */
    geometric_mean overall;
    double filtered_out;    /* how many cases the filters left out */
    const char *case_shard; /* as "2/4", if it has only that shard's cases; else null */
    double dealt_cases;     /* and then, how many all the shards have */
    LIST(rejection) rejections;
    LIST(limit) limits;
    differences changes; /* of a paired run: flags, features and variants that are under test */
    weakenings weakenings;
    doubts doubts;
    uncovered_functions uncovered;
    strings warnings, notes;
} comparison;

/* With nothing in it, and every number unknown. */
NEVER_NULL comparison *comparison_new(pool *memory, const char *benchmark);

/* What a report has to say about how a side was made. */
typedef struct {
    doubts doubts;
    strings notes;
    uncovered_functions uncovered;
} caveats;

/* Each adds what is not there yet. */
void caveats_append(pool *memory, caveats *self, caveats more);
void comparison_add_caveats(pool *memory, comparison *self, caveats more);

/* Of cases and metrics. */
size_t comparison_count(const comparison *self, verdict which);
size_t comparison_binding_limits(const comparison *self);

/* Of all that it holds so far, under its own policy. */
judgement comparison_judge(const comparison *self);

/* Masked, as it is written. */
NEVER_NULL const char *comparison_text(pool *memory, const comparison *self);

NEVER_NULL cJSON *comparison_to_json(pool *memory, const comparison *self);
comparison *comparison_from_json(pool *memory, const cJSON *document, const char *path,
                                 fault *error);
