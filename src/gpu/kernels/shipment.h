/* Every kernel in a set of files, as it would be launched: PTX with no machine code beside it is
 * assembled, and relocatable code is linked. */
#pragma once

#include "gpu/kernels/unpack.h"
#include "gpu/ptx/target.h"
#include "results/gate_result.h"

typedef LIST(ptx_target) architectures;

typedef struct {
    shipped_kernels kernels;
    diagnostics broken; /* a file that can't be read */
    diagnostics empty;  /* and one with no kernel */
    const char *lacks;  /* a tool that was needed, or null */
} shipment;

/* With no `wanted` architectures, all are read. */
shipment shipment_read(workbench *bench, strings paths, architectures wanted);

/* sm_90 stands for sm_90a too. */
bool shipment_is_wanted(architectures wanted, const char *arch);
