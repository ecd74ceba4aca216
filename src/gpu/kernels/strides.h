/* Follows the first warp of the first block through NVIDIA's code, once round each loop, to see how
 * far apart its lanes read and write. A block is taken to be at least a warp wide. */
#pragma once

#include "gpu/kernels/flow.h"

/* Adds to each block's counts the costs of the accesses that can be worked out, and its quotients.
 * Raises the worst costs in `peaks`. */
void strides_count(pool *scratch, const flow_graph *graph, kernel_facts *peaks);
