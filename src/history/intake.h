/* Turns result files, and folders of them, into records of the commits that they are of. */
#pragma once

#include "history/store.h"

typedef struct {
    const history_store *store;
    const char *revision; /* the commit for them all, if the user has named one */

    record_files files;
    size_t runs;
    strings remarks; /* on what was left out, or taken on trust */
} intake;

/* Fails as a whole if one of them can't be read, or belongs to no commit. */
bool intake_read(intake *self, strings paths, fault *error);
