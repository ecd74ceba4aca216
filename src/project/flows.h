/* What a commit's build read and made, as its trace shows. For a project's own build line, this is
 * all that myelin knows of its graph. */
#pragma once

#include "os/trace.h"
#include "project/graph.h"

bool flows_note(const other_build *commit, file_uses uses, fault *error);

/* All by today's names for the files. */
typedef struct {
    build_graph graph; /* from each piece of machine code to the files that went into it */
    strings made;      /* every file that the build left */
    strings read;      /* every other one of the checkout that it read */
} flows;

/* Of the commit and of all its overlays, as far as they have been built. */
flows flows_load(const other_build *commit);
