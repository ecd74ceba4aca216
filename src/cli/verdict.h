/* How `run` and `compare` deliver a comparison. */
#pragma once

#include "cli/commands.h"
#include "results/comparison.h"

/* Masks the comparison and writes it to `path`, unless that is null. Returns the document. */
const cJSON *verdict_write(pool *memory, const comparison *compared, const char *path,
                           fault *error);

/* Prints `document` under --json and the comparison as text otherwise. Returns the exit code. */
int verdict_announce(pool *memory, const options *given, const comparison *compared,
                     const cJSON *document, fault *error);
