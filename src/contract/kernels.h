/* The parts of a contract that are about single kernels. */
#pragma once

#include "contract/section.h"

typedef enum {
    CHECK_LOCAL_MEMORY,
    CHECK_FP64,
    CHECK_TENSOR_CORES,
    CHECK_STUB,
    CHECK_ARCHITECTURE,
    CHECK_OCCUPANCY, /* the last that is an error by default */
    CHECK_NARROWER_LOADS,
    CHECK_INTEGER_DIVISION,
    CHECK_READ_ONLY_LOADS,
    CHECK_UNROLLING,
    CHECK_UNCOALESCED,
    CHECK_BANK_CONFLICT,
    CHECK_ASYNC_COPIES,
    CHECK_SHUFFLES,
    CHECK_ATOMICS,
    CHECK_NARROWER_STORES,
    CHECK_FMA,
    CHECK_CODE_SIZE,
    CHECK_GONE,
    KERNEL_CHECKS
} kernel_check;

extern const char *const kernel_check_names[];

typedef struct {
    setting registers, spill_bytes, local_bytes, shared_bytes, code_bytes, min_occupancy;
} kernel_limits;

typedef struct {
    setting reason, checks, relative;
} kernel_accept;

typedef struct {
    setting block_size, dynamic_shared_bytes;
    kernel_limits limits;
    kernel_accept accept;
} kernel_settings;

/* One key under `per_kernel`. */
typedef struct {
    const char *pattern;
    place at;
    kernel_settings settings;
} kernel_rule;

typedef LIST(kernel_rule) kernel_rules;

extern const key ptx_limit_keys[], kernel_limit_keys[], kernel_accept_keys[], kernel_keys[];

bool kernel_rules_read(const section_reader *reader, const setting *table, kernel_rules *rules);

/* Holds a list to the names of checks, and sets its `whole` to a bit for each. */
bool kernel_checks_read(const section_reader *reader, const char *name, setting *list);

bool kernel_limits_given(const kernel_limits *limits);
