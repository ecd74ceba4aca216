/* A run's kernels under their authors' names, and each one's old self. */
#pragma once

#include "emulator/activity.h"
#include "results/comparison.h"

/* All that has one name, on one side. */
typedef struct {
    const char *name, *family;
    activity done;
    bool is_culprit;     /* of the run's failure */
    struct kinship *kin; /* null for a call, and for a kernel that only one side ran in full */
} profile_row;

typedef LIST(profile_row *) profile_rows;

/* Kernels that are judged together: usually one and its old self. Either side may have none. */
typedef struct kinship {
    profile_rows rows[SIDES];
    usage used[SIDES];
} kinship;

typedef LIST(kinship *) kinships;

profile_rows profile_of(pool *memory, const session_result *run);

profile_row *profile_named(profile_rows rows, const char *name);

/* True if what did not run is the same in both, either of which may be null. */
bool profile_skips_alike(const profile_row *a, const profile_row *b);

/* Pairs by name, then by code, then by template. The kernels that are left over go together. If all
 * of those are new, they go with the ones whose work they may have taken over. */
kinships profile_pair(pool *memory, const profile_rows sides[SIDES]);

/* In cause.c. */

typedef struct {
    place at;
    const char *words; /* "each warp now loads 32 sectors, and it was 4" */
} slow_cause;

slow_cause cause_of(pool *memory, const usage used[SIDES]);

/* The line that adds most to a count's growth. With no old lines, the one that counts most. */
place cause_place(const usage used[SIDES], count_kind kind);
