/* Timings in what a program prints. */
#pragma once

#include "results/printed_rule.h"
#include "results/result.h"

/* Each match is a case of its own, which is called `unnamed` if nothing gives it a name. A rate
 * becomes the time of one unit. Fails if a pattern matches nothing, or if a number is not what the
 * rule takes it for. `text` is left as it was. */
run_result *printed_read(pool *memory, printed_rules rules, const char *unnamed, buffer text,
                         fault *error);

/* A contract's line that reads some of `text`, or null. */
const char *printed_propose(pool *memory, buffer text);
