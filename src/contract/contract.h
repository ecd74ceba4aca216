/* A loaded contract, with what flags and the environment put over it. */
#pragma once

#include "contract/gates.h"
#include "contract/keys.h"
#include "gpu/platform/profile.h"
#include "util/names.h"

typedef struct {
    const char *name;
    place at;
    strings values;
} dimension;

typedef LIST(dimension) dimensions;

/* One key under `metrics`. */
typedef struct {
    const char *name;
    place at;
    metric_settings settings;
} metric_budget;

typedef LIST(metric_budget) metric_budgets;

/* One key under `cases`. */
typedef struct {
    const char *pattern;
    place at;
    case_settings settings;
    dimensions dims;
    metric_budgets metrics;
} case_rule;

typedef struct {
    top_settings top;       /* with `overrides` applied */
    top_settings overrides; /* these win over a case's settings too */
    top_settings written;   /* without them */
    metric_budgets metrics;
    LIST(case_rule) rules;
    LIST(const case_rule *) globs;
    names *rule_named;
    names *exact; /* from cases_note_names() */
    pool *memory;
    LIST(gate) gates; /* checked, but with no ${KEY} filled in */
    read_entries reads;
    strings defines;
    const profile *hardware;      /* null when there is none */
    const char *hardware_problem; /* why a profile that nothing needs was passed over */
} contract;

/* The parts of a contract that a command uses. Every part is checked, but ${KEY} has to be
 * defined only in these. */
enum { USE_BASELINE = 1, USE_RUN = 2, USE_VERDICT = 4 };

typedef struct {
    const char *path; /* null for the defaults */
    strings defines;
    unsigned uses;
    top_settings overrides;
} contract_request;

NEVER_NULL contract *contract_defaults(pool *memory);
contract *contract_load(pool *memory, const contract_request *request, fault *error);

/* Loads the contract's `hardware`, else the user's profile. Having none fails only if a case
 * needs one. */
bool contract_load_profile(pool *memory, contract *self, fault *error);

/* One of `self->gates`, with each ${KEY} filled in. */
bool contract_use_gate(pool *memory, const contract *self, const gate *listed, gate *used,
                       fault *error);

/* The `baseline` of the gate `name`, needing no other ${KEY}; null and an error if it has none. */
const char *contract_gate_baseline(pool *memory, const contract *self, const char *name,
                                   fault *error);

/* Fails unless `field` is in a section of the manifest that a comparison looks at. */
bool contract_check_ignored(pool *memory, const char *field, place at, fault *error);
