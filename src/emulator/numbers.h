/* PTX's types of numbers. A register holds any of them in 64 bits, with zeros above it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    const char *name;
    unsigned bits, parts; /* f16x2 is two parts of 16 bits */
    bool is_signed;
    unsigned exponent, fraction; /* their bits; 0 for an integer */
} number_type;

/* Without the dot. Null for one that is not emulated. */
const number_type *number_type_named(const char *name);

static inline uint64_t low_bits(uint64_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

static inline uint64_t extend_bits(uint64_t value, unsigned bits, bool is_signed)
{
    uint64_t sign = is_signed && bits ? UINT64_C(1) << (bits - 1) : 0;
    return ((value & low_bits(bits)) ^ sign) - sign;
}

static inline uint64_t extend(const number_type *type, uint64_t value)
{
    return extend_bits(value, type->bits * type->parts, type->is_signed);
}

static inline float float_of(uint64_t bits)
{
    float value;
    memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
    return value;
}

static inline double double_of(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* CPUs differ in the NaNs that they make, so each becomes the GPU's. */
static inline uint64_t bits_of_float(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value == value ? bits : INT32_MAX;
}

static inline uint64_t bits_of_double(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value == value ? bits : UINT64_C(0xfff8) << 48;
}

/* Of the part in the lowest bits. */
double number_to_real(const number_type *type, uint64_t bits);

/* Rounds as the CPU is set to. With `stays_finite`, what is too large becomes the largest. */
uint64_t number_from_real(const number_type *type, double value, bool stays_finite);

/* The nearest that an integer type holds. */
uint64_t number_clamp(const number_type *type, uint64_t value, bool is_signed);

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}
