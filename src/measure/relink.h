/* Fresh link layouts of both sides, from the objects that their builds have left. A relinked
 * program lies beside the real one, so that it finds what that does; libraries go into a folder
 * there. */
#pragma once

#include "measure/paired.h"

typedef struct {
    bench_program *sides[SIDES];
    const char *builds[SIDES]; /* CMake's build folders, or null to look around the programs */
    /* Code that is the same on both sides is placed alike, which makes a verdict sharper. This
     * places all of it apart, to show how far a layout can move a time. */
    bool is_survey;
} relink_request;

/* Does nothing until it is used. Its files go when the programs' pool is freed. */
NEVER_NULL relinker *relink_open(relink_request request);
