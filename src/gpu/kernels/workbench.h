/* What the readers of each vendor's files work with, and what they give. */
#pragma once

#include "gpu/kernels/kernel.h"
#include "gpu/ptx/target.h"
#include "results/gate_result.h"

typedef struct {
    pool *memory;
    const char *scratch; /* holds what is unpacked, until the gate ends */
    size_t made;
    size_t room; /* for lines of code that a report may show */
    const char *cuobjdump, *nvdisasm, *readelf,
        *objdump; /* null if missing; the last two are LLVM's */
    LIST(struct unpacked *) seen;
    names *assembled; /* cubins, by the PTX and the flags that they came from */
} workbench;

/* With its tools, but no scratch folder yet. */
workbench workbench_open(pool *memory);

/* A name in the scratch folder that nothing has yet. */
NEVER_NULL const char *workbench_path(workbench *self, const char *suffix);

/* One of AMD's has only its name. */
typedef LIST(ptx_target) architectures;

bool architecture_parse(const char *text, ptx_target *target);

/* With no `wanted` ones, all are. sm_90 stands for sm_90a too. */
bool architecture_is_wanted(architectures wanted, const char *arch);

typedef struct {
    shipped_kernels kernels;
    diagnostics broken; /* a file that can't be read */
    diagnostics empty;  /* and one with no kernel */
    strings filled;     /* the files that are not empty in that way */
    const char *lacks;  /* which tool was needed and how to get it, or null */
} shipment;

/* Makes `error` a finding about that file. */
void shipment_note_broken(pool *memory, shipment *self, const char *path, const fault *error);

/* Of code, a word at a time, since a library can hold a gigabyte. It is never 0. */
uint64_t workbench_hash(const char *bytes, size_t size);
