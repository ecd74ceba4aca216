/* Moves, comparisons and conversions, and the parts of them that other instructions share. */
#pragma once

#include "emulator/machine.h"

/* With none of the three, the values are unordered. */
static inline bool holds(modifier_mode mode, bool is_less, bool is_equal, bool is_greater)
{
    /* Bits for less, equal, greater and unordered. */
    static const uint8_t truths[MODE_INDEX + 1] = {0,  2,  5, 1,  3,  4,  6, 7,
                                                   10, 13, 9, 11, 12, 14, 8};
    unsigned truth = truths[mode];
    return ((truth & is_less) | (truth >> 1 & is_equal) | (truth >> 2 & is_greater) |
            (truth >> 3 & !(is_less | is_equal | is_greater))) &
           1;
}

/* Zero in place of a subnormal, if the instruction asks for that. */
static inline uint64_t flushed(const instruction *at, const number_type *type, uint64_t bits)
{
    return has_flag(at, FLAG_FTZ) &&
                   !(bits >> (type->bits - 1 - type->exponent) & low_bits(type->exponent)) &&
                   (type->bits == 32 || type == at->types[0]) &&
                   (type->bits == 32 || type == at->types[1])
               ? bits & UINT64_C(1) << (type->bits - 1)
               : bits;
}

static inline double real_taken(const instruction *at, const number_type *type, uint64_t bits)
{
    return number_to_real(type, flushed(at, type, bits));
}

static inline uint64_t real_given(const instruction *at, const number_type *type, double value)
{
    if (has_flag(at, FLAG_SAT))
        value = value > 1 ? 1 : value > 0 ? value : 0;
    if (has_flag(at, FLAG_RELU) && value < 0)
        value = 0;
    return flushed(at, type, number_from_real(type, value, has_flag(at, FLAG_FINITE)));
}

/* What an atomic or a reduction makes of the value `old`. */
uint64_t joined(const instruction *at, uint64_t old, uint64_t given, uint64_t other);
