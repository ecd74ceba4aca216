#include "contract/keys.h"

static const char *const pin_choices[] = {"auto", "true", "false", NULL};
static const char *const auto_choices[] = {"auto", "off", NULL};
static const char *const scale_choices[] = {"none", "hardware", NULL};
static const char *const cache_choices[] = {"cold", "warm", NULL};
static const char *const better_choices[] = {"lower", "higher", NULL};
static const char *const source_choices[] = {"auto", "counters", "valgrind", NULL};

const key run_keys[] = {
    {KEY(run_settings, warmup, KEY_WHOLE), "10", .most = 1000000000},
    {KEY(run_settings, samples, KEY_WHOLE), "100", .least = 1, .most = 1000000},
    {KEY(run_settings, processes, KEY_WHOLE), "10", .least = 1, .most = 10000},
    {KEY(run_settings, time_limit, KEY_TIME), "10s", .least = 1, .loosens = WHEN_LOWERED},
    {KEY(run_settings, timeout, KEY_TIME), "5min", .least = 1},
    {KEY(run_settings, seed, KEY_WHOLE), "42", .most = UINT64_MAX},
    {KEY(run_settings, pin, KEY_CHOICE), "auto", .choices = pin_choices},
    {KEY(run_settings, cache, KEY_CHOICE), "cold", .choices = cache_choices},
    {KEY(run_settings, layouts, KEY_CHOICE), "auto", .choices = auto_choices},
    {KEY(run_settings, impact, KEY_CHOICE), "auto", .choices = auto_choices},
    {KEY(run_settings, precision, KEY_FRACTION), .least = 1},
    {KEY(run_settings, suite_time_limit, KEY_TIME), .least = 1, .loosens = WHEN_CAPPED},
    {KEY(run_settings, before_each, KEY_TEXT), .loosens = WHEN_CHANGED},
    {KEY(run_settings, instruction_limit, KEY_WHOLE), "500000000", .least = 1,
     .most = UINT64_C(1) << 50, .loosens = WHEN_LOWERED},
    {KEY(run_settings, exit_codes, KEY_TEXTS), .loosens = WHEN_RAISED},
    {0},
};

const key budget_keys[] = {
    {KEY(budget_settings, relative, KEY_FRACTION), "10%", .loosens = WHEN_RAISED},
    {KEY(budget_settings, absolute, KEY_TIME), "2us", .loosens = WHEN_RAISED},
    {KEY(budget_settings, at_worst, KEY_FRACTION), .loosens = WHEN_RAISED},
    {KEY(budget_settings, overall, KEY_FRACTION), .loosens = WHEN_RAISED},
    {KEY(budget_settings, min_samples, KEY_WHOLE), "8", .least = 1, .most = 1000000,
     .loosens = WHEN_LOWERED},
    {KEY(budget_settings, noisy_dispersion, KEY_FRACTION), "0.25", .loosens = WHEN_LOWERED},
    {0},
};

static const key compare_keys[] = {
    {KEY(compare_settings, ignore, KEY_TEXTS), .loosens = WHEN_RAISED},
    {KEY(compare_settings, allow_new_cases, KEY_SWITCH), "false", .loosens = WHEN_RAISED},
    {KEY(compare_settings, fail_on_noisy, KEY_SWITCH), "false", .loosens = WHEN_LOWERED},
    {KEY(compare_settings, confirm, KEY_SWITCH), "true"},
    {0},
};

static const key accept_keys[] = {
    {KEY(accept_settings, relative, KEY_FRACTION), .required = true},
    {KEY(accept_settings, reason, KEY_TEXT), .required = true},
    {0},
};

const key metric_keys[] = {
    {KEY(metric_settings, relative, KEY_FRACTION), .loosens = WHEN_RAISED},
    {KEY(metric_settings, ceiling, KEY_AMOUNT), .loosens = WHEN_RAISED},
    {KEY(metric_settings, floor, KEY_AMOUNT), .loosens = WHEN_LOWERED},
    {KEY(metric_settings, better, KEY_CHOICE), "lower", .choices = better_choices,
     .loosens = WHEN_CHANGED},
    {KEY(metric_settings, unit, KEY_TEXT)},
    {KEY(metric_settings, source, KEY_CHOICE), "auto", .choices = source_choices},
    {0},
};

static const key share_keys[] = {
    {KEY(share_settings, share, KEY_FRACTION), .least = 1, .required = true,
     .loosens = WHEN_RAISED},
    {KEY(share_settings, of, KEY_TEXT), .required = true, .loosens = WHEN_CHANGED},
    {0},
};

const key read_keys[] = {
    {KEY(read_settings, pattern, KEY_TEXT), .required = true, .loosens = WHEN_CHANGED},
    {KEY(read_settings, unit, KEY_TEXT), .loosens = WHEN_CHANGED},
    {KEY(read_settings, counter, KEY_TEXT), .loosens = WHEN_CHANGED},
    {KEY(read_settings, section, KEY_TEXT), .loosens = WHEN_CHANGED},
    {KEY(read_settings, repeats, KEY_SWITCH), "false", .loosens = WHEN_RAISED},
    {0},
};

static const key drift_keys[] = {
    {KEY(drift_settings, since, KEY_TEXT), .required = true, .loosens = WHEN_CHANGED},
    {KEY(drift_settings, relative, KEY_FRACTION), .required = true, .loosens = WHEN_RAISED},
    {0},
};

static const key case_drift_keys[] = {
    {KEY(drift_settings, relative, KEY_FRACTION), .required = true, .loosens = WHEN_RAISED},
    {0},
};

const key case_keys[] = {
    {KEY(case_settings, accept, KEY_SECTION), .keys = accept_keys},
    {KEY(case_settings, at_most, KEY_SECTION), .keys = share_keys},
    {KEY(case_settings, dims, KEY_TABLE)},
    {KEY(case_settings, metrics, KEY_TABLE)},
    {KEY(case_settings, run, KEY_SECTION), .keys = run_keys},
    {KEY(case_settings, budget, KEY_SECTION), .keys = budget_keys},
    {KEY(case_settings, drift, KEY_SECTION), .keys = case_drift_keys},
    {KEY(case_settings, ceiling, KEY_CEILING), .loosens = WHEN_RAISED},
    {KEY(case_settings, scale, KEY_CHOICE), "none", .choices = scale_choices,
     .loosens = WHEN_CHANGED},
    {KEY(case_settings, min_roofline, KEY_FRACTION), .loosens = WHEN_LOWERED},
    {KEY(case_settings, optional, KEY_SWITCH), "false", .loosens = WHEN_RAISED},
    {KEY(case_settings, was, KEY_TEXT)},
    {0},
};

const key top_keys[] = {
    {KEY(top_settings, version, KEY_WHOLE), .least = 1, .most = 1, .required = true},
    {KEY(top_settings, enforce, KEY_SWITCH), "false", .loosens = WHEN_LOWERED},
    {KEY(top_settings, strict, KEY_SWITCH), "false", .loosens = WHEN_LOWERED},
    {KEY(top_settings, baseline, KEY_PATH)},
    {KEY(top_settings, hardware, KEY_PATH)},
    {KEY(top_settings, run, KEY_SECTION), .keys = run_keys},
    {KEY(top_settings, budget, KEY_SECTION), .keys = budget_keys},
    {KEY(top_settings, compare, KEY_SECTION), .keys = compare_keys},
    {KEY(top_settings, read, KEY_ONE_OR_MORE), .keys = read_keys},
    {KEY(top_settings, drift, KEY_SECTION), .keys = drift_keys},
    {KEY(top_settings, metrics, KEY_TABLE)},
    {KEY(top_settings, cases, KEY_TABLE)},
    {KEY(top_settings, gates, KEY_TABLE)},
    {0},
};
