/* Turns MYELIN_AGAINST into the base's build, and that into its side of one benchmark. Whatever
 * may build needs build_lock(). */
#pragma once

#include "project/build.h"
#include "project/records.h"
#include "results/doubt.h"

/* How many first parents of the merge base are tried when it does not build. */
enum { MOST_ANCESTORS = 10 };

/* What MYELIN_AGAINST stands for. Finding that out builds nothing. */
typedef struct {
    const char *against;
    const char *folder; /* a build folder, or null */
    const char *start;  /* the merge base, or the commit that the build folder's sources are at; may
                           be null for that */
    repository git;     /* unset for a build folder */
    const char *skip_reason; /* why there is no point in a comparison, or null */
    const char *left_behind; /* says that a submodule is still at the base's commit; or null */
    bool is_inferred;        /* as in current_build */
} base_choice;

typedef struct {
    const char *against;   /* a build folder or a revision */
    const char *arguments; /* MYELIN_AGAINST_CMAKE_ARGS, or null */
    const char *build;     /* the current build folder */
    const char *config;    /* may be null */
    bool is_exact; /* `against` is a commit, and neither a merge base nor an ancestor will do */
    size_t kept;   /* how many commits' builds stay on disk, or 0 for the usual few */
    const base_choice *choice;     /* that the run's plan has made already, or null */
    void (*before_building)(void); /* may be null */
} base_request;

bool base_choose(pool *memory, const base_request *request, base_choice *self, fault *error);

typedef struct {
    base_choice choice;
    const char *label; /* for reports */
    other_build build; /* the nearest that configures, unless there is a reason to skip */
    bool is_exact;
    size_t steps_back;
    const char *why_back; /* what is wrong with the merge base, or null */
} base_build;

bool base_open(pool *memory, const base_request *request, base_build *self, fault *error);

/* After a failure of `self->build`, moves on to the next ancestor that configures. If there is
 * none, the error is the merge base's own. */
bool base_step_back(base_build *self, fault *error);

/* The doubt `other_base`, for the benchmark or gate `subject`, if an ancestor stands in. */
doubts base_doubts(const base_build *self, const char *subject);

/* An old program, and the build that it belongs to. */
typedef struct {
    other_build *build;
    const char *program; /* takes the place of the current one; null for a plain command */
} old_program;

typedef struct {
    base_build base;
    bool has_it; /* the base has the benchmark */
    old_program old;
    cmake_record terms;   /* the nearest base's record of it; its `memory` may be null */
    cmake_record current; /* and the current build's */
} base_side;

/* Builds what is needed, unless it has been. */
bool base_find(pool *memory, const base_request *request, const char *name, base_side *found,
               fault *error);

/* Today's benchmark, built against the base's code. `is_proof` is false when it needed the change's
 * new files too. The error says why that is not possible. */
bool base_borrow(const base_side *side, const char *name, old_program *old, bool *is_proof,
                 fault *error);

/* The base once more, in a tree that gets no file that the change touches. */
bool base_with_own_input(const base_side *side, const char *name, old_program *old, fault *error);

/* Builds the base of these benchmarks ahead of time, and takes the lock for that. Each one's test
 * meets its own errors again, and reports them. True if a commit could be opened. */
bool base_prepare(const base_request *request, strings benchmarks);
