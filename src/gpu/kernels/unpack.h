/* What cuobjdump finds in one object, archive, library, program, cubin or fatbin. */
#pragma once

#include "gpu/kernels/workbench.h"

typedef struct {
    const char *symbol;
    double registers, stack_bytes, shared_bytes, local_bytes;
} function_usage;

typedef struct {
    const char *path, *arch;
    LIST(function_usage) functions;
} unpacked_cubin;

typedef struct {
    const char *path, *arch;
    strings flags;   /* for ptxas */
    strings kernels; /* their symbols */
} unpacked_ptx;

typedef struct unpacked {
    const char *path;
    int64_t size;
    LIST(unpacked_cubin) cubins;
    LIST(unpacked_ptx) texts; /* left out when every cubin has the same PTX beside it */
    strings ptx_targets;      /* of that PTX */
} unpacked;

/* A file with no device code gives nothing. Fails on one that is cut, or of another kind. */
bool unpack(workbench *bench, const char *path, unpacked *self, fault *error);

/* True for the kinds of file that cuobjdump reads. */
bool unpack_takes(const char *path);
