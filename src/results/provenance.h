/* How a program was built, from the file beside it, and what it consists of now. */
#pragma once

#include "util/json.h"

#define PROVENANCE_SUFFIX ".myelin.json"

typedef struct {
    const char *program;
    const cJSON *built; /* the provenance file, or null when there is none */
    strings libraries;  /* the project's shared libraries that the program loads */
} provenance;

/* `loaded` has the files that the running program has mapped. */
bool provenance_load(pool *memory, const char *program, strings loaded, provenance *self,
                     fault *error);

/* `file` relative to the repository or project that the program was built from, if it is inside. */
NEVER_NULL const char *provenance_source(pool *memory, const provenance *self, const char *file);

/* A manifest's top-level sections about the build and this host. */
NEVER_NULL cJSON *provenance_head(pool *memory, const provenance *self);
