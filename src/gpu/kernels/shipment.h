/* Every kernel in a set of files, folders and wheels, of any vendor. */
#pragma once

#include "gpu/kernels/workbench.h"

/* With no `wanted` architectures, all are read. Fails only for input that is past a limit. */
bool shipment_read(workbench *bench, strings paths, architectures wanted, shipment *made,
                   fault *error);
