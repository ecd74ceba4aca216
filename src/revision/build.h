/* Configures and builds any commit of the user's project under <build>/myelin-base/, from what the
 * user chose for the current build. Every step is traced, and fails if it used the current code. */
#pragma once

#include "revision/trees.h"

/* What a commit gets from the current tree, so that today's benchmarks build against its code. */
typedef struct loan {
    const char *name;       /* of the folder that it gets beside the commit's own */
    strings files, emptied; /* from the top */
    strings arguments;      /* for configuring */
    const char *signature;  /* changes with any of that */
} loan;

/* Exports and configures `commit`, unless that has been done. Holds a lock until the current
 * build's pool is freed, so that two ctests don't build at once. */
bool build_of_commit(current_build *current, const repository *git, const char *commit,
                     other_build *self, fault *error);

/* The same commit as `plain`, with a loan. */
bool build_with_loan(const other_build *plain, const loan *lent, other_build *self, fault *error);

/* Builds a commit's target once; a null one means all. A build folder is left alone. */
bool build_target(other_build *self, const char *target, fault *error);

/* Within one ctest run, a step that has failed is not tried again. This starts a new one. */
void build_forget_failures(pool *memory, const char *build);

/* What a report has to say about how the commit was built. */
strings build_warnings(const other_build *self);

/* The entries of the current cache that are left over from the old code, or null. */
const char *build_leftovers(const other_build *self);
