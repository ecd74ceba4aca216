/* What a change can reach. Each side gets a copy of its program and libraries, with a breakpoint on
 * every function through which it differs from the other. A traced run of that copy then shows
 * whether a case is touched. */
#pragma once

#include "measure/drivers/trial.h"
#include "measure/links.h"
#include "object/changes.h"

/* True if two files that the sides use in the same place are as good as the same. */
typedef bool files_alike(const void *context, const char *old, const char *current);

typedef struct {
    pool *memory;
    links *files; /* null if the programs are the same, and so need no copies */
    marks marked[SIDES];
    names *traps[SIDES];
    names *entered; /* the marked functions that today's side has been seen to enter */
    bool is_whole;  /* every case of today's has had its say in that */
    files_alike *are_alike;
    const void *context;
    names *judged; /* the pairs of files so far */
} impact;

/* With no `files`, the programs are known to be the same. Null if what the change reaches can't be
 * known. */
impact *impact_find(pool *memory, links *files, const strings folders[SIDES], fault *why);

/* Changes a side's plan to run its copy, under `traced`. */
void impact_arm(const impact *self, int side, trial *traced, child_plan *plan);

typedef enum { REACH_NONE, REACH_NEAR, REACH_CHANGED } reach;

/* How near a run came to the change. */
reach impact_note(impact *self, int side, trial_findings found);

/* True if two runs have read the same, and both are known in full. */
bool impact_same_files(impact *self, const trial_findings found[SIDES]);
