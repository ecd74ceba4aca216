/* How full a kernel can keep a multiprocessor, by the rules of the toolkit's cuda_occupancy.h. */
#pragma once

/* Unknown values are NaN. Unknown shared memory and barriers count as none. */
typedef struct {
    double block_size, registers, shared_bytes, barriers;
} kernel_demand;

/* `capability` is 90 for 9.0. NaN when it, the block size or the registers are unknown. */
double occupancy_blocks(int capability, kernel_demand demand);

/* Resident warps over the most that fit. */
double occupancy_share(int capability, kernel_demand demand);
