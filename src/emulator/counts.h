/* What is counted, for an instruction, a source line, a launch or a kernel. */
#pragma once

#include "util/fault.h"

typedef enum {
    /* Facts of the PTX and its data, which reports show: */
    COUNT_INSTRUCTIONS,
    COUNT_LOAD_SECTORS,
    COUNT_STORE_SECTORS,
    COUNT_WAVEFRONTS,
    COUNT_ATOMICS,
    COUNT_DIVERGENT_BRANCHES,
    SHOWN_COUNTS,
    /* Those that only explain: */
    COUNT_LANES = SHOWN_COUNTS,
    COUNT_LOCAL_ACCESSES,
    /* What the cost model takes the GPU's parts to do: */
    USE_L1,     /* cycles */
    USE_L2,     /* sectors */
    USE_DRAM,   /* sectors */
    USE_ATOMIC, /* turns at an address */
    USE_WAIT,   /* cycles that a warp waits for a value */
    RUNNING_COUNTS,
    /* Likewise, in machine instructions. These follow from how often each instruction ran. */
    USE_ISSUE = RUNNING_COUNTS,
    USE_FLOAT,
    USE_DOUBLE,
    USE_SPECIAL,
    USE_TENSOR, /* multiply-adds of halves */
    COUNTS,
    FIRST_USE = USE_L1
} count_kind;

typedef struct {
    place at; /* unknown without -lineinfo */
    double counts[COUNTS];
    double widest[SHOWN_COUNTS]; /* the most that one of its instructions counts for each run */
} line_counts;

/* Of one launch, or the sum of a kernel's. */
typedef struct {
    double launches, counts[COUNTS];
    LIST(line_counts) lines; /* as the kernel numbers them */
    double predicted_us;
    double filled_us; /* the same work, if there were enough of it to keep the whole GPU busy */
    double use_us[COUNTS]; /* each part's time, if it alone set the pace */
    double largest_us, blocks, threads, resident_warps; /* of the costliest launch */
} usage;

/* As contracts and results spell the shown ones. */
extern const char *const count_names[SHOWN_COUNTS + 1];

void usage_add(pool *memory, usage *sum, const usage *more);
