#include "emulator/numbers.h"

#include <fenv.h>
#include <math.h>

#define WHOLE(bits)                                                                                \
    {"b" #bits, bits, 1, false, 0, 0}, {"u" #bits, bits, 1, false, 0, 0},                          \
    {                                                                                              \
        "s" #bits, bits, 1, true, 0, 0                                                             \
    }
#define REAL(name, bits, exponent, fraction)                                                       \
    {                                                                                              \
        name, bits, 1, false, exponent, fraction                                                   \
    }
#define REALS(name, bits, exponent, fraction)                                                      \
    REAL(name, bits, exponent, fraction),                                                          \
    {                                                                                              \
        name "x2", bits, 2, false, exponent, fraction                                              \
    }

static const number_type types[] = {
    WHOLE(32),
    WHOLE(64),
    REAL("f32", 32, 8, 23),
    {"pred", 1, 1, false, 0, 0},
    WHOLE(16),
    WHOLE(8),
    WHOLE(4),
    WHOLE(2),
    REAL("f64", 64, 11, 52),
    REAL("tf32", 32, 8, 10),
    REALS("f16", 16, 5, 10),
    REALS("bf16", 16, 8, 7),
    REALS("e4m3", 8, 4, 3),
    REALS("e5m2", 8, 5, 2),
};

const number_type *number_type_named(const char *name)
{
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (strcmp(types[i].name, name) == 0)
            return &types[i];
    return NULL;
}

static double two_to(int power)
{
    return double_of((uint64_t)(1023 + power) << 52);
}

/* The code of the largest finite value. e4m3 has no infinity, and one NaN. */
static uint64_t largest(const number_type *type)
{
    return type->exponent == 4 ? 0x7e : (low_bits(type->exponent) << type->fraction) - 1;
}

double number_to_real(const number_type *type, uint64_t bits)
{
    if (type->bits == 64)
        return double_of(bits);
    if (type->exponent == 8)
        return float_of(bits << (32 - type->bits) & ~low_bits(23 - type->fraction));
    uint64_t code = bits & low_bits(type->bits - 1), power = code >> type->fraction;
    int least = 2 - (1 << (type->exponent - 1)) - (int)type->fraction;
    power -= power > 0;
    double size = code <= largest(type)
                      ? (double)(code - (power << type->fraction)) * two_to(least + (int)power)
                  : code & low_bits(type->fraction) ? NAN
                                                    : INFINITY;
    return bits >> (type->bits - 1) & 1 ? -size : size;
}

static uint64_t narrow_code(const number_type *type, double value, bool stays_finite)
{
    int least = 2 - (1 << (type->exponent - 1)),
        power = (int)(bits_of_double(value) >> 52 & 0x7ff) - 1023;
    if (isinf(value))
        return largest(type) + !stays_finite;
    power = power < least ? least : power;
    double units = fabs(rint(value * two_to((int)type->fraction - power)));
    uint64_t code = ((uint64_t)(power - least) << type->fraction) + (uint64_t)units;
    if (code <= largest(type))
        return code;
    int rounding = fegetround();
    return largest(type) + (!stays_finite && (rounding == FE_TONEAREST ||
                                              rounding == (value > 0 ? FE_UPWARD : FE_DOWNWARD)));
}

uint64_t number_from_real(const number_type *type, double value, bool stays_finite)
{
    if (type->bits == 64)
        return bits_of_double(value);
    if (type->fraction == 23)
        return bits_of_float((float)value);
    if (isnan(value))
        return low_bits(type->bits - 1);
    return (uint64_t)(signbit(value) != 0) << (type->bits - 1) |
           narrow_code(type, value, stays_finite)
               << (type->bits - 1 - type->exponent - type->fraction);
}

uint64_t number_clamp(const number_type *type, uint64_t value, bool is_signed)
{
    uint64_t most = low_bits(type->bits - type->is_signed), least = type->is_signed ? ~most : 0;
    if (is_signed && (int64_t)value < 0)
        return (int64_t)value < (int64_t)least ? least : value;
    return value > most ? most : value;
}
