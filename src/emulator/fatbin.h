/* What a program ships for one module, as cuobjdump and ptxas tell it. */
#pragma once

#include "emulator/module.h"
#include "gpu/kernels/unpack.h"

typedef struct {
    int capability;
    const char *text;
} shipped_ptx;

typedef LIST(shipped_ptx) shipped_texts;

typedef struct {
    workbench *bench;
    unpacked cubins;
    LIST(shipped_texts)
    parts;        /* the PTX of each fatbin: its own, and those of what was linked into it */
    module *code; /* null until it is read */
    int target;   /* of the PTX that was chosen */
    const char *chosen;
    const char *lack; /* why it has no code */
    bool is_assembled;
} fatbin;

/* The first is the module's own. */
bool fatbin_add(fatbin *self, buffer bytes, fault *error);

/* The newest architecture that it was built for, up to the newest whose instructions are emulated.
 */
int fatbin_capability(const fatbin *self);

/* Reads the PTX that this GPU would take. Null, with `lack` set, if that can't be done. */
module *fatbin_code(fatbin *self, heap *memory, int capability);

/* From the cubin nearest to this GPU, or from ptxas if there is none. Figures are NaN if that fails
 * too. `hash` may be null, and otherwise receives one of the machine code. */
function_usage fatbin_usage(fatbin *self, const char *symbol, int capability, uint64_t *hash);
