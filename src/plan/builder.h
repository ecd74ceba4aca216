/* Where the old side of a run comes from. One builder takes a commit, another a program that the
 * user names, and the unit tests have a fake. What uses a builder needs no compiler and no git. */
#pragma once

#include "judge/accept.h"
#include "plan/request.h"

/* What a change touches may be the product or the workload, and myelin can't know which. So the old
 * side can be read in three ways, and a case has to pass under each one that differs. */
typedef enum {
    READING_USUAL,  /* its own benchmark, with today's arguments, variables and input */
    READING_TODAYS, /* today's benchmark too, built against its code */
    READING_OWN,    /* its own arguments, variables and input too */
} reading;

/* One program of an experiment. */
typedef struct {
    child_plan launch;
    const char *build_folder; /* which has its link commands; may be null */
    bench_program *program;   /* once it has been opened */

    /* What the builder has found out about an old side. */
    const other_build *tree; /* may be null */
    bool uses_own_code;      /* even if its command line is today's */
    bool has_new_code;       /* it builds only with files that the change adds */
    bool has_new_files;      /* it reads today's version of a file that the change touches */
    strings changed_input;   /* what READING_OWN would give it another version of */
    strings changed_source;  /* likewise READING_TODAYS */
    bool changes_more;       /* the change touches other files than that source */
    bool only_adds_source;   /* it leaves each old definition in that source as it was */
    const char *stale;       /* how today's build turned out to be behind, or null */
    bool has_own_input;      /* its arguments or variables may not be today's */
    caveats said;
} side;

/* A commit, a build folder or a program, as one benchmark sees it. */
typedef struct version {
    const benchmark_request *request;
    const char *label;       /* for reports */
    const char *skip_reason; /* why there is no point in a comparison, or null */
    const char *commit;      /* null if that is not known */
    bool has_benchmark;
    bool is_past;          /* it is no base of a change under review, so it has no gate to weaken */
    bool is_broken;        /* after a failure: its own code does not build */
    const contract *terms; /* null if it has none, or that can't be read */
    const char *terms_error; /* and then, why */
    const selection *chosen; /* its own filters; null if they are not known */
    strings edited;          /* the paths of today's files that differ from it */
    caveats said;
    void *state; /* the builder's */
} version;

typedef struct builder {
    /* Opens the base of the run, or exactly `commit` unless that is null. */
    bool (*open)(const benchmark_request *request, const char *commit, version *self, fault *error);
    /* Builds what is needed, and fills in all of `made` but its program. `today` is open. */
    bool (*build)(const version *self, reading which, const side *today, side *made, fault *error);
    /* True if two open sides have the same code. */
    bool (*are_same)(const side *old, const side *today);
    /* What the change declares beside `base`, which may be null. */
    bool (*declared)(const benchmark_request *request, const version *base, declared_change *change,
                     fault *error);
} builder;
