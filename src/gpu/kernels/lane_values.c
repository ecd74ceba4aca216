#include "gpu/kernels/lane_values.h"

#include <math.h>

/* Stands for a row's length. It is odd, so that no shift to the left loses it. */
#define LARGE_FACTOR 4099U

enum { SECTOR_BYTES = 32, BANKS = 32, BANK_BYTES = 4 };

lane_value value_exact(uint32_t number)
{
    lane_value made = {.kind = VALUE_EXACT};
    for (size_t i = 0; i < LANES; i++)
        made.lane[i] = number;
    return made;
}

lane_value value_uniform(void)
{
    return (lane_value){.kind = VALUE_SHIFTED};
}

bool value_is_uniform(const lane_value *self)
{
    bool is_uniform = self->kind != VALUE_UNKNOWN;
    for (size_t i = 1; i < LANES; i++)
        is_uniform &= self->lane[i] == self->lane[0];
    return is_uniform;
}

lane_value value_sum(const lane_value *a, const lane_value *b)
{
    lane_value made = {a->kind < b->kind ? a->kind : b->kind, a->is_spread || b->is_spread, {0}};
    for (size_t i = 0; i < LANES; i++)
        made.lane[i] = a->lane[i] + b->lane[i];
    return made;
}

lane_value value_product(const lane_value *a, const lane_value *b)
{
    /* The factor is the one that is the same in every lane, and exact if both are. */
    if (!value_is_uniform(b) || (a->kind == VALUE_EXACT && value_is_uniform(a))) {
        const lane_value *other = a;
        a = b;
        b = other;
    }
    bool is_plain = value_is_uniform(b);
    if (b->kind == VALUE_EXACT && is_plain && !b->lane[0])
        return *b;
    if (!is_plain && (a->kind != VALUE_EXACT || b->kind != VALUE_EXACT))
        return (lane_value){.kind = VALUE_UNKNOWN};
    lane_value made = *a;
    if (b->kind != VALUE_EXACT && a->kind != VALUE_UNKNOWN) {
        made.kind = VALUE_SHIFTED;
        made.is_spread = !value_is_uniform(a);
    }
    for (size_t i = 0; i < LANES; i++)
        made.lane[i] *= b->kind == VALUE_EXACT ? b->lane[i] : LARGE_FACTOR;
    return made;
}

lane_value value_map(lane_function *function, const void *context, const lane_value operands[3])
{
    bool are_exact = function != NULL, are_uniform = true;
    for (size_t i = 0; i < 3; i++) {
        are_exact &= operands[i].kind == VALUE_EXACT;
        are_uniform &= value_is_uniform(&operands[i]);
    }
    if (!are_exact)
        return (lane_value){.kind = are_uniform ? VALUE_SHIFTED : VALUE_UNKNOWN};
    lane_value made = {.kind = VALUE_EXACT};
    for (size_t i = 0; i < LANES; i++)
        made.lane[i] = function(
            (const uint32_t[]){operands[0].lane[i], operands[1].lane[i], operands[2].lane[i]},
            context);
    return made;
}

lane_value value_merge(const lane_value *a, uint32_t a_lanes, const lane_value *b, uint32_t b_lanes)
{
    if (!a_lanes || !b_lanes)
        return a_lanes ? *a : *b;
    lane_value made = *a;
    bool are_exact = a->kind == VALUE_EXACT && b->kind == VALUE_EXACT, agree = are_exact,
         are_parallel = a->kind != VALUE_UNKNOWN && b->kind != VALUE_UNKNOWN;
    for (size_t i = 0; i < LANES; i++) {
        agree &= !((a_lanes & b_lanes) >> i & 1) || a->lane[i] == b->lane[i];
        are_parallel &= a->lane[i] - a->lane[0] == b->lane[i] - b->lane[0];
    }
    for (size_t i = 0; i < LANES && agree; i++)
        made.lane[i] = b_lanes >> i & 1 ? b->lane[i] : a->lane[i];
    made.kind = agree                                 ? VALUE_EXACT
                : are_parallel && (a_lanes & b_lanes) ? VALUE_SHIFTED
                                                      : VALUE_UNKNOWN;
    return made;
}

uint32_t value_mask(const lane_value *self)
{
    uint32_t mask = 0;
    for (size_t i = 0; i < LANES; i++)
        mask |= (uint32_t)(self->lane[i] != 0) << i;
    return mask;
}

/* Returns how many different units of this size the lanes start in. The lowest address is taken to
 * be aligned. */
static size_t units_of(const lane_value *address, uint32_t lanes, uint32_t size,
                       uint32_t units[LANES])
{
    uint32_t lowest = lanes ? address->lane[__builtin_ctz(lanes)] : 0;
    for (size_t i = 0; i < LANES; i++)
        if (lanes >> i & 1 && (int32_t)(address->lane[i] - lowest) < 0)
            lowest = address->lane[i];
    size_t count = 0;
    for (size_t i = 0; i < LANES; i++) {
        size_t at = 0;
        units[count] = (address->lane[i] - lowest) / size;
        while (units[at] != units[count])
            at++;
        count += at == count && lanes >> i & 1;
    }
    return count;
}

double value_sector_cost(const lane_value *address, uint32_t lanes, unsigned width)
{
    uint32_t units[LANES];
    if (address->kind == VALUE_UNKNOWN || !lanes)
        return NAN;
    double fewest = ceil((double)(units_of(address, lanes, width, units) * width) / SECTOR_BYTES);
    return fmax(1, (double)units_of(address, lanes, SECTOR_BYTES, units) / fewest);
}

/* A wide access is served a half or a quarter of the warp at a time. */
double value_bank_cost(const lane_value *address, uint32_t lanes, unsigned width)
{
    if (address->kind == VALUE_UNKNOWN || address->is_spread || !lanes)
        return NAN;
    unsigned size = width < BANK_BYTES ? BANK_BYTES : width, together = BANKS * BANK_BYTES / size,
             worst = 1;
    for (unsigned first = 0; first < LANES; first += together) {
        uint32_t units[LANES], part = (ALL_LANES >> (LANES - together)) << first;
        unsigned uses[BANKS] = {0};
        for (size_t i = units_of(address, lanes & part, size, units); i-- > 0;)
            if (++uses[units[i] % together] > worst)
                worst++;
    }
    return worst;
}
