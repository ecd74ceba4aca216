/* A build that may have objects for a commit. */
#pragma once

#include "os/trace.h"
#include "project/trees.h"
#include "util/files.h"
#include "util/names.h"

typedef struct {
    const other_build *commit;
    pool *memory;
    current_build build;
    tree_pair trees;
    const char *old_folder; /* of a kept commit whose paths are as long as this one's, or null */
    strings staying;        /* paths in today's trees that the commit was told to use as they are */
    bool has_other_files;   /* so an #include may find another file in the commit */
    bool has_other_presets; /* whose variables steer the compiler, and show in no command */
    names *inputs;          /* an input_state for each that has been looked at */
    file_uses outside;      /* those of them that are the machine's */
} donor;

/* `changed` has every file, from the top, in which the two checkouts may differ. */
donor donor_open(const other_build *commit, tree_pair trees, strings changed);

/* `text` as the commit's build would spell it. */
NEVER_NULL const char *donor_as_own(const donor *self, const char *text);

NEVER_NULL const char *offers_folder(const other_build *commit);
