/* A set of PTX files, through the built-in check and then ptxas. */
#pragma once

#include "gpu/ptx/module.h"

typedef struct {
    strings paths;
    ptx_target arch;   /* with no number, each file's own target */
    bool compatible;   /* any target that builds for `arch` will do */
    const char *ptxas; /* null for the built-in check alone */
    double block_size;
} survey_request;

typedef struct {
    ptx_modules modules;
    diagnostics found;
    bool valid;             /* no file has an error */
    bool assembled;         /* ptxas accepted every file */
    const char *why_unable; /* why ptxas was unable to judge a file, or null */
    const char *unlinked;   /* why kernels that call into other files were not linked, or null */
} ptx_survey;

/* Fails only for a file past the limit. */
bool ptx_survey_run(pool *memory, const survey_request *request, ptx_survey *self, fault *error);

/* True if a kernel matches. */
bool ptx_survey_has(const ptx_survey *self, const char *glob);

/* The kernels' plain names, sorted. */
strings ptx_survey_names(pool *memory, const ptx_survey *self);

/* Puts a row for each kernel, and each device function with known spills, into `rows`. */
void ptx_survey_rows(const ptx_survey *self, strings excluded, cJSON *rows);
