/* Everything that a run can find. One table in rules.c says what each finding does to the run. */
#pragma once

#include "results/outcome.h"

#include <stdbool.h>

typedef enum {
    /* Of a case, a metric, a limit or a gate. */
    RULE_WITHIN_BUDGET,
    RULE_NOT_COMPARED,
    RULE_SKIPPED,
    RULE_NOW_SKIPS, /* every case, of which the baseline has some */
    RULE_UNDECIDED,
    RULE_UNDECIDED_FAILS, /* under compare.fail_on_noisy */
    RULE_OVER_BUDGET,
    RULE_FEW_SAMPLES,
    RULE_BROKEN, /* a case crashed or hung, or a gate found an error */
    RULE_UNFIT_RUNNER,
    RULE_NOTHING_TO_ENFORCE,

    /* Of a whole test, or of a run that is made of several. */
    RULE_TEST_UNPROVEN,
    RULE_TEST_ERROR,
    RULE_NOTHING_RAN,
    RULE_ONLY_SMOKE,

    /* Rejections, which a comparison stores by name. */
    RULE_BASELINE_READ_FAILURE,
    RULE_BASELINE_PARSE_FAILURE,
    RULE_BUILD_PROFILE_MISMATCH,
    RULE_HOST_IDENTITY_MISMATCH,
    RULE_HARDWARE_IDENTITY_MISMATCH,
    RULE_CUDA_ENVIRONMENT_MISMATCH,
    RULE_POWER_CLOCK_MISMATCH,
    RULE_FEATURE_SET_MISMATCH,
    RULE_WARMUP_MISMATCH,
    RULE_WORKLOAD_METADATA_MISMATCH,
    RULE_HARNESS_VERSION_MISMATCH,
    RULE_METRIC_SOURCE_MISMATCH,
    RULE_UNTIMED_WORK,
    RULE_MISSING_CURRENT_CASE,
    RULE_MISSING_BASELINE_CASE,
    RULE_MISSING_CURRENT_METRIC,
    RULE_MISSING_BASELINE_METRIC,
    RULE_DUPLICATE_BASELINE_NAME,
    RULE_DUPLICATE_CURRENT_NAME,
    RULE_NO_COMPARABLE_CASES,
    RULE_STALE_BUILD,
    RULE_BASE_UNUSABLE,
    RULE_WEAKENED_GATE,
    RULE_SLOWER_BEYOND_DOUBT,
    RULE_NOTHING_COMPARED,

    /* Doubts, which are stored by name too. */
    RULE_UNBOUNDED,
    RULE_NO_VERDICT,
    RULE_NOT_RUN,
    RULE_OTHER_BASE,
    RULE_WORKLOAD_CHANGED,
    RULE_UNDECLARED_FILE,
    RULE_DEPENDENCIES_CHANGED,
    RULE_BUILT_DIFFERENTLY,
    RULE_UNTRACED,

    RULES
} rule_id;

#define FIRST_REJECTION RULE_BASELINE_READ_FAILURE
#define FIRST_DOUBT RULE_UNBOUNDED

typedef enum { POLICY_PLAIN, POLICY_ENFORCED, POLICY_STRICT, POLICIES } policy;

typedef struct {
    const char *name;
    outcome outcome;           /* that reports show, under any policy */
    outcome effects[POLICIES]; /* on the test, which give its exit code */
    const char *meaning;       /* a phrase for reports and messages */
} rule_row;

const rule_row *rule_row_of(rule_id which);

/* Looks among the rules from `first` up to, but without, `end`. */
bool rule_named(const char *name, rule_id first, rule_id end, rule_id *found);
