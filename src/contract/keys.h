/* The contract's settings, and the tables of keys that parse them and give their defaults. */
#pragma once

#include "contract/setting.h"

enum { CACHE_COLD, CACHE_WARM };
enum { SCALE_NONE, SCALE_HARDWARE };
enum { LAYOUTS_AUTO, LAYOUTS_OFF };
enum { IMPACT_AUTO, IMPACT_OFF };
enum { BETTER_LOWER, BETTER_HIGHER };
enum { SOURCE_AUTO, SOURCE_COUNTERS, SOURCE_VALGRIND };
enum { PIN_AUTO, PIN_ALWAYS, PIN_NEVER };

typedef struct {
    setting warmup, samples, processes, time_limit, timeout, seed, pin, cache;
    setting layouts, impact, precision, suite_time_limit, before_each, exit_codes,
        instruction_limit;
} run_settings;

typedef struct {
    setting relative, absolute, at_worst, overall, min_samples, noisy_dispersion;
} budget_settings;

typedef struct {
    setting ignore, allow_new_cases, fail_on_noisy, confirm;
} compare_settings;

typedef struct {
    setting relative, reason;
} accept_settings;

typedef struct {
    setting relative, ceiling, floor, better, unit, source;
} metric_settings;

typedef struct {
    setting share, of;
} share_settings;

typedef struct {
    setting pattern, unit, counter, section, repeats;
} read_settings;

typedef LIST(read_settings) read_entries;

typedef struct {
    setting since, relative;
} drift_settings;

typedef struct {
    run_settings run;
    budget_settings budget;
    drift_settings drift;
    accept_settings accept;
    share_settings at_most;
    setting dims, metrics, ceiling, scale, min_roofline, optional, was;
} case_settings;

typedef struct {
    setting version, enforce, strict, baseline, hardware;
    run_settings run;
    budget_settings budget;
    compare_settings compare;
    drift_settings drift;
    setting read, metrics, cases, gates;
} top_settings;

extern const key run_keys[], budget_keys[], metric_keys[], read_keys[], case_keys[], top_keys[];
