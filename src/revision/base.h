/* Turns MYELIN_AGAINST into the base's build, and that into its side of one benchmark. */
#pragma once

#include "revision/build.h"
#include "revision/records.h"

/* How many first parents of the merge base are tried when it does not build. */
enum { MOST_ANCESTORS = 10 };

typedef struct {
    const char *against;   /* a build folder or a revision */
    const char *arguments; /* MYELIN_AGAINST_CMAKE_ARGS, or null */
    const char *build;     /* the current build folder */
    const char *config;    /* may be null */
    bool is_exact; /* `against` is a commit, and neither a merge base nor an ancestor will do */
    size_t kept;   /* how many commits' builds stay on disk, or 0 for the usual few */
    current_build *shared; /* of a base that is open already, and has the lock; may be null */
} base_request;

typedef struct {
    const char *against;
    const char *label;  /* for reports */
    const char *excuse; /* why there is no point in a comparison, or null */
    const char *start;  /* the merge base, or null for a build folder */
    other_build build;  /* the nearest that configures, unless there is an excuse */
    bool is_exact;
    size_t steps_back;
    const char *why_back; /* what is wrong with the merge base, or null */
} base_build;

bool base_open(pool *memory, const base_request *request, base_build *self, fault *error);

/* After a failure of `self->build`, moves on to the next ancestor that configures. If there is
 * none, the error is the merge base's own. */
bool base_step_back(base_build *self, fault *error);

/* What a report has to say about it. */
strings base_warnings(const base_build *self);

/* The messages of the commits that the change adds. Empty where a build folder has no history. */
const char *base_messages(const base_build *self, fault *error);

/* An old program, and the build that it belongs to. */
typedef struct {
    other_build *build;  /* null for one that the user named */
    const char *program; /* takes the place of the current one; null for a plain command */
} old_program;

typedef struct {
    base_build base;
    bool has_it; /* the base has the benchmark */
    old_program old;
    cmake_record terms;    /* the nearest base's record of it; its `memory` may be null */
    tree_pair terms_trees; /* whose paths that record has */
    cmake_record current;  /* and the current build's */
    strings warnings;
} base_side;

/* Builds what is needed, unless it has been. */
bool base_find(pool *memory, const base_request *request, const char *name, base_side *found,
               fault *error);

/* Today's benchmark, built against the base's code. `is_proof` is false when it needed the change's
 * new files too. The error says why that is not possible. */
bool base_borrow(const base_side *side, const char *name, old_program *old, bool *is_proof,
                 fault *error);

/* Builds the base of every benchmark ahead of time. Each one's test reports its own errors. */
void base_prepare(const base_request *request);
