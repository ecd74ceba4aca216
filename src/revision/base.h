/* Turns MYELIN_AGAINST into the base's side of one benchmark. */
#pragma once

#include "util/fault.h"

typedef struct {
    const char *against;   /* a build folder or a revision */
    const char *arguments; /* MYELIN_AGAINST_CMAKE_ARGS, or null */
    const char *build;     /* the current build folder */
    const char *config;    /* may be null */
} base_request;

typedef struct {
    const char *label;  /* for reports */
    const char *excuse; /* why there is no point in a run, or null */
    strings command;    /* empty when the base lacks the benchmark */
    strings environment;
    const char *contract; /* the base's own, or null */
    strings defines;
} base_side;

/* Builds what is needed, unless it has been. `command` is the current side's. */
bool base_find(pool *memory, const base_request *request, const char *name, strings command,
               base_side *found, fault *error);

/* Builds the base of every benchmark ahead of time. Each one's test reports its own errors. */
void base_prepare(const base_request *request);
