/* How `run` and `compare` deliver a comparison. */
#pragma once

#include "cli/commands.h"
#include "results/comparison.h"

/* The comparison as it is written: masked. */
NEVER_NULL const char *verdict_text(pool *memory, const comparison *compared);

/* Prints `document` under --json and the comparison as text otherwise. Returns the exit code. */
int verdict_announce(pool *memory, const options *given, const comparison *compared,
                     const char *document, fault *error);
