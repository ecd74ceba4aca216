/* Which of a contract's rules apply to which case. A case's function is its name up to the first
 * slash, and a rule applies when it matches either. */
#pragma once

#include "contract/contract.h"
#include "contract/shard.h"

/* A key or a filter that is the very name of one of these, as row[1] may be, is then no glob. */
void cases_note_names(const contract *self, strings cases);

/* Later globs win, then the function's own name, then the case's, then flags. */
case_settings case_settings_for(const contract *self, const char *name);

/* The same for a paired run: the absolute budget is 0 unless it was given, and `accept` replaces
 * the relative one. An entry that `base` (which may be null) has too has expired, and is unset. */
case_settings case_settings_paired(const contract *self, const contract *base, const char *name);

/* The slowdown, as a share, that an undecided case has to be shown to stay within. */
double case_at_worst(const budget_settings *budget);

/* Those at the top and those of the case's rules, whose keys win in the same order. */
metric_budgets case_metrics(pool *memory, const contract *self, const char *name);

/* True if it has an `at_most`. One under a glob does not apply to the case that it is a share of.
 */
bool case_has_share(const case_settings *settings, const char *name);

typedef struct {
    const dimension *of;
    const char *value;
} dimension_value;

typedef struct {
    const char *name; /* "gemv/k=64/m=1024" */
    size_t function;  /* index into the names that were swept */
    LIST(dimension_value) dims;
} swept_case;

typedef LIST(swept_case) swept_cases;

/* Each function once for every combination of its `dims`. */
bool cases_sweep(pool *memory, const contract *self, strings functions, swept_cases *cases,
                 fault *error);

/* Fails on a rule that is not optional and matches none of the cases. */
bool cases_check_rules(pool *memory, const contract *self, strings cases, fault *error);

/* Maps an old name to the current one, as `was` says. An entry counts only while the old side lacks
 * the new name and the current side the old one, so it can stay in the contract. */
NEVER_NULL names *cases_renamed(pool *memory, const contract *self, strings old, strings current);

/* The cases that flags ask for. */
typedef struct {
    strings filters, excludes;
    strings narrow;      /* more globs, of which one has to match too if there are any */
    case_dealer *dealer; /* narrows it further to one shard's cases; may be null */
    const names *exact;  /* a contract's; may be null */
} selection;

bool selection_has(const selection *self, const char *name);

/* Those of `globs` that match none of the cases. */
strings selection_unused(pool *memory, const selection *self, strings globs, strings cases);
