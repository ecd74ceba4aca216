/* What configuring a copy of today's sources depended on. A commit that differs from today's in
 * none of that would be configured just as the copy was. */
#pragma once

#include "os/trace.h"
#include "project/trees.h"

/* Where all that is known from the copy is kept, under the current build's `root`. */
#define PROBED_FOLDER ".inferred"

/* In the folder of a commit that fitted when it was configured, and then read no changed file. */
#define SEEDED "seeded"

/* From the trace of a configuration that passed. With none, no commit fits. */
bool probed_note(const other_build *copy, file_uses uses, fault *error);

/* False once a file that it read has changed. */
bool probed_is_current(const other_build *any);

bool probed_fits(const other_build *commit);

/* True if these uses read a file in which the commit differs from today's sources. */
bool probed_reads_changes(const other_build *commit, file_uses uses);
