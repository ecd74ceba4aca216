/* Finds the commits behind a slowdown. Both halves of a range are measured, and every half that is
 * slower is searched, so there may be several. `git bisect` would find one, and use the checkout.
 */
#pragma once

#include "project/git.h"
#include "results/comparison.h"

typedef struct {
    const char *old, *fresh;
    strings cases; /* none stands for all */
    double least;  /* the budget */
    size_t apart;  /* in commits */
} bisect_question;

typedef struct {
    const comparison *compared; /* null if they can't be compared */
    const char *problem;        /* and then, why */
    const char *broken;         /* the one that does not build, or null */
    bool has_no_case;
} bisect_answer;

typedef enum {
    FOUND_CULPRIT,
    FOUND_RANGE, /* one of the commits did it, and no run can tell which */
    FOUND_DRIFT, /* they all add a little */
} bisect_kind;

typedef struct {
    bisect_kind kind;
    const char *benchmark, *case_name;
    const char *before; /* the commit before them */
    strings commits;
    double change;
    const compared_case *row; /* that showed it; null for drift */
    const char *reason;       /* for a range */
} bisect_finding;

typedef struct {
    const repository *git;
    double least; /* the smallest slowdown to look for */
    bool (*ask)(void *context, bisect_question question, bisect_answer *reply, fault *error);
    void *context;

    LIST(bisect_finding) found;
    LIST(const comparison *) ends; /* of each benchmark that could be compared */
    strings broken, warnings;
} bisection;

/* Adds what one benchmark shows along `commits`, which are from path_between(). */
bool bisect_search(bisection *self, const char *benchmark, strings commits, fault *error);

/* Whether the case is slower by `least`, or most likely is. */
bool bisect_is_slower(const compared_case *row, double least);
