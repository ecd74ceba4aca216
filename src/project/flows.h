/* Which files went into which machine code, as the trace of a commit's build shows. For a project's
 * own build line, this is all that myelin knows of its graph. */
#pragma once

#include "os/trace.h"
#include "project/graph.h"

bool flows_note(const other_build *commit, file_uses uses, fault *error);

/* By today's names for the files. It has no edges until the commit has been built. */
build_graph flows_load(const other_build *commit);
