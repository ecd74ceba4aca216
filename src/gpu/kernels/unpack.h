/* What cuobjdump finds in one object, archive, library, program, cubin or fatbin. */
#pragma once

#include "gpu/kernels/kernel.h"

typedef struct {
    pool *memory;
    const char *cuobjdump, *nvdisasm;
    const char *scratch; /* holds what is unpacked, until the gate ends */
    size_t made;
    LIST(struct unpacked *) seen;
    names *assembled; /* cubins, by the PTX and the flags that they came from */
} workbench;

/* A name in the scratch folder that nothing has yet. */
NEVER_NULL const char *workbench_path(workbench *self, const char *suffix);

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
    LIST(unpacked_ptx) texts; /* left out when each has a cubin beside it */
} unpacked;

/* A file with no device code gives nothing. Fails on one that is cut, or of another kind. */
bool unpack(workbench *bench, const char *path, unpacked *self, fault *error);

/* True for the kinds of file that cuobjdump reads. */
bool unpack_takes(const char *path);
