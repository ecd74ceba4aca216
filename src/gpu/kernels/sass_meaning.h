/* What NVIDIA's integer instructions do to a warp's registers. Only an address's low word is
 * followed, since the lanes share the high one. */
#pragma once

#include "gpu/kernels/lane_values.h"
#include "gpu/kernels/sass_line.h"

/* The registers R, UR, P and UP, one kind after the other. */
enum { FIRST_UNIFORM = 256, FIRST_PREDICATE = 384, FIRST_UNIFORM_PREDICATE = 392, REGISTERS = 400 };

typedef struct {
    const lane_value *values[REGISTERS]; /* null if it has not been written */
    bool is_reciprocal[REGISTERS];       /* it comes from the reciprocal of a divisor */
} warp_registers;

/* A register, with any sign before it, or a number or a constant. */
lane_value sass_read(const warp_registers *registers, const char *operand);

/* Of the last brackets in an operand, as in "desc[UR4][R2.64+0x10]". */
lane_value sass_address(const warp_registers *registers, const char *operand);

/* Runs it in the first warp of the first block. Returns true if it has divided by a reciprocal. */
bool sass_run(pool *memory, warp_registers *registers, const sass_line *line);
