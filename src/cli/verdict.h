/* How `run` and `compare` deliver a comparison. */
#pragma once

#include "cli/commands.h"
#include "results/comparison.h"

/* Prints `document` under --json and the comparison as text otherwise. Returns the exit code. */
int verdict_announce(pool *memory, const options *given, const comparison *compared,
                     const char *document, fault *error);
