/* What only disassembly shows of a kernel. */
#pragma once

#include "util/fault.h"

#include <stdint.h>

/* Most are counts of instructions, with their names in a result. Loads, stores and atomics are
 * those of global memory. */
#define KERNEL_COUNTS(FACT)                                                                        \
    FACT(instructions)                                                                             \
    FACT(loads)                                                                                    \
    FACT(load_bytes)                                                                               \
    FACT(read_only_loads)                                                                          \
    FACT(async_copies)                                                                             \
    FACT(stores)                                                                                   \
    FACT(store_bytes)                                                                              \
    FACT(atomics)                                                                                  \
    FACT(effects) /* stores and atomics of any memory but the stack */                             \
    FACT(shared_uses)                                                                              \
    FACT(shared_load_bytes)                                                                        \
    FACT(shuffles)                                                                                 \
    FACT(arithmetic)                                                                               \
    FACT(fused)                                                                                    \
    FACT(products)                                                                                 \
    FACT(sums)                                                                                     \
    FACT(doubles)                                                                                  \
    FACT(matrix)                                                                                   \
    FACT(divisions)      /* each works out the reciprocal of a divisor */                          \
    FACT(quotients)      /* each uses such a reciprocal */                                         \
    FACT(wide_divisions) /* of 64 bits */                                                          \
    FACT(stack_reads)    /* and the loads that may be of any memory */                             \
    FACT(stack_writes)                                                                             \
    FACT(frame_uses) /* of the stack at a fixed place, as spills are */                            \
    FACT(unknown_calls)                                                                            \
    /* An access's cost is its sectors or its passes over the banks, as a multiple of the least.   \
     */                                                                                            \
    FACT(global_known)                                                                             \
    FACT(global_cost)                                                                              \
    FACT(shared_known)                                                                             \
    FACT(shared_cost)

/* For each of these, a kernel has the highest among its functions. */
#define KERNEL_PEAKS(FACT)                                                                         \
    FACT(loop_work) /* the words loaded and the arithmetic in one loop */                          \
    FACT(run_bytes) /* loaded in one iteration or one straight run */                              \
    FACT(worst_global_cost)                                                                        \
    FACT(worst_shared_cost)                                                                        \
    FACT(barriers)                                                                                 \
    FACT(block_size) /* as declared, or 0 */

#define KERNEL_FACT_MEMBER(name) double name;

typedef struct {
    KERNEL_COUNTS(KERNEL_FACT_MEMBER)
} kernel_counts;

/* A loop's instructions, or else a whole function's with the counts of its straight code. */
typedef struct {
    kernel_counts counts;
    strings lines;
    bool is_loop;
} code_excerpt;

enum { OPCODE_BINS = 128 };

/* They include the functions that it calls, and leave out cold code: paths that end in a trap, and
 * the slow paths of the maths library. */
typedef struct {
    kernel_counts all, looped;
    KERNEL_PEAKS(KERNEL_FACT_MEMBER)
    double loops;
    double cold_stack_uses; /* in cold code, or for calls such as printf() */
    const char *lack;       /* why some or all of the others are not known, or null */

    /* These are not stored. */
    uint32_t opcodes[OPCODE_BINS]; /* by a hash of their names */
    place source;                  /* unknown without line information */
    LIST(code_excerpt) excerpts;
} kernel_facts;

void counts_add(kernel_counts *sum, const kernel_counts *more);

/* The words that are loaded, and the arithmetic. */
double counts_work(const kernel_counts *self);
