/* myelin.yaml, in which a project says what myelin can't find out. */
#pragma once

#include "util/fault.h"
#include "util/pool.h"

#define DECLARATIONS_FILE "myelin.yaml"

/* The kind of an acceptance that is not a doubt's. */
#define WEAKENING_KIND "weakening"

typedef struct {
    const char *subject; /* a glob */
    const char *kind;    /* null for a commit's Myelin-Accept line, which takes any */
    const char *reason;  /* only such a line can lack it, and then it accepts nothing */
    bool always;         /* it goes on counting once the base has it too */
} acceptance;

typedef LIST(acceptance) acceptances;

typedef struct {
    const char *name, *harness;
    const char *contract; /* absolute, or null */
    strings command, environment, filters, excludes;
} declared_benchmark;

typedef struct {
    strings shared, own; /* globs, from the top of the repository */
    const char *prepare; /* a shell line that installs a checkout's dependencies, or null */
    strings environment; /* the names of further variables that configuring depends on */
    acceptances accept;

    /* Of a project that CMake does not describe: */
    const char *build; /* the shell line, or null */
    LIST(declared_benchmark) benchmarks;
    const char *gates; /* the absolute path of their contract, or null */
} declarations;

/* A file that is not there declares nothing. */
bool declarations_load(pool *memory, const char *path, declarations *self, fault *error);

/* True if one of the globs matches `name`, or a folder that it lies in. */
bool declarations_cover(pool *memory, strings globs, const char *name);
