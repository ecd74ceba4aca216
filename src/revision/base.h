/* Turns MYELIN_AGAINST into the base's build, and that into its side of one benchmark. */
#pragma once

#include "revision/build.h"

typedef struct {
    const char *against;   /* a build folder or a revision */
    const char *arguments; /* MYELIN_AGAINST_CMAKE_ARGS, or null */
    const char *build;     /* the current build folder */
    const char *config;    /* may be null */
} base_request;

typedef struct {
    const char *label;  /* for reports */
    const char *excuse; /* why there is no point in a comparison, or null */
    other_build build;  /* configured, unless there is an excuse */
} base_build;

bool base_open(pool *memory, const base_request *request, base_build *self, fault *error);

typedef struct {
    const char *label, *excuse; /* as above */
    strings command;            /* empty when the base lacks the benchmark */
    strings environment;
    const char *contract; /* the base's own, or null */
    strings defines;
} base_side;

/* Builds what is needed, unless it has been. `command` is the current side's. */
bool base_find(pool *memory, const base_request *request, const char *name, strings command,
               base_side *found, fault *error);

/* Builds the base of every benchmark ahead of time. Each one's test reports its own errors. */
void base_prepare(const base_request *request);
