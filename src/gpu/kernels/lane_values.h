/* What a register holds in each lane of a warp, as far as that can be known before it runs. */
#pragma once

#include "util/pool.h"

#include <stdbool.h>
#include <stdint.h>

enum { LANES = 32 };

#define ALL_LANES UINT32_MAX

typedef struct {
    enum {
        VALUE_UNKNOWN,
        VALUE_SHIFTED, /* each lane has its number, plus an unknown one that they all share */
        VALUE_EXACT,
    } kind;
    bool is_spread; /* the numbers have a factor that only a launch gives, taken to be large */
    uint32_t lane[LANES];
} lane_value;

lane_value value_exact(uint32_t number);

/* Unknown, but the same in every lane. */
lane_value value_uniform(void);

bool value_is_uniform(const lane_value *self);

lane_value value_sum(const lane_value *a, const lane_value *b);
lane_value value_product(const lane_value *a, const lane_value *b);

/* Any other function of three operands. A null `function` stands for one that is not modelled. */
typedef uint32_t lane_function(const uint32_t operands[3], const void *context);
lane_value value_map(lane_function *function, const void *context, const lane_value operands[3]);

/* Where two ways meet, each taken by these lanes. */
lane_value value_merge(const lane_value *a, uint32_t a_lanes, const lane_value *b,
                       uint32_t b_lanes);

/* The lanes in which an exact value is not zero. */
uint32_t value_mask(const lane_value *self);

/* The 32-byte sectors that these lanes touch, as a multiple of the fewest that they could. It is
 * NaN if that is not known. */
double value_sector_cost(const lane_value *address, uint32_t lanes, unsigned width);

/* How many passes over the banks of shared memory they need, likewise. */
double value_bank_cost(const lane_value *address, uint32_t lanes, unsigned width);
