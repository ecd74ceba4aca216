/* Timings in what a program prints. */
#pragma once

#include "results/result.h"

typedef struct printed_rule printed_rule;

/* The pattern is a POSIX extended expression for one line. It has a group for the number, and may
 * have another for the case's name. The unit is a time, or anything per second. */
printed_rule *printed_rule_new(pool *memory, const char *pattern, place pattern_at,
                               const char *unit, place unit_at, fault *error);

/* Each match is a sample, of the case `unnamed` if the pattern gives no name. A rate becomes the
 * time of one unit. Fails if nothing matches, or if a number is not what the rule takes it for.
 * `text` is left as it was. */
run_result *printed_read(pool *memory, const printed_rule *rule, const char *unnamed, buffer text,
                         fault *error);
