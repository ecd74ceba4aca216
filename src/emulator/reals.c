/* Arithmetic on reals. A double holds the exact result closely enough that rounding it again gives
 * what the GPU gives. An approximate instruction gets the exact result. */
#include "emulator/forms.h"
#include "emulator/moves.h"

#include <fenv.h>
#include <math.h>

#define REAL(name, ...)                                                                            \
    static double name(__attribute__((unused)) const instruction *at, const double in[3])          \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }

REAL(add, in[0] + in[1])
REAL(subtract, in[0] - in[1])
REAL(multiply, in[0] * in[1])
REAL(divide, in[0] / in[1])
REAL(fuse, at->types[0]->fraction == 23 ? fmaf((float)in[0], (float)in[1], (float)in[2])
                                        : fma(in[0], in[1], in[2]))
REAL(absolute, fabs(in[0]))
REAL(negate, -in[0])
REAL(with_sign, copysign(in[1], in[0]))
REAL(inverse, 1 / in[0])
REAL(root, sqrt(in[0]))
REAL(inverse_root, 1 / sqrt(in[0]))
REAL(sine, sin(in[0]))
REAL(cosine, cos(in[0]))
REAL(logarithm, log2(in[0]))
REAL(power, exp2(in[0]))
REAL(tangent, tanh(in[0]))

static double pick(const instruction *at, const double in[3], bool is_least)
{
    if (isnan(in[0]) || isnan(in[1]))
        return has_flag(at, FLAG_NAN) ? NAN : in[isnan(in[0]) != 0];
    return in[(in[0] < in[1] || (in[0] == in[1] && signbit(in[0]))) != is_least];
}

REAL(least, pick(at, in, true))
REAL(most, pick(at, in, false))

static void each_lane(machine *self, instruction *at)
{
    const number_type *type = at->types[0];
    const uint64_t *from[] = {source(self, at, 1, 0), source(self, at, 2, 0),
                              source(self, at, 3, 0)};
    size_t count = strlen(at->form->operands) - 1;
    lanes out = {0};
    if (at->rounding != FE_TONEAREST)
        fesetround(at->rounding);
    for (unsigned shift = 0; shift < type->bits * type->parts; shift += type->bits) {
        EACH_LANE (lane, self->active) {
            double in[3] = {0};
            for (size_t i = 0; i < count && i < COUNT(from); i++)
                in[i] = real_taken(at, type, from[i][lane] >> shift);
            out[lane] |= real_given(at, type, at->form->real(at, in)) << shift;
        }
    }
    if (at->rounding != FE_TONEAREST)
        fesetround(FE_TONEAREST);
    set_result(self, at, 0, out);
}

#define FORM(name, operands, function, cost, unit)                                                 \
    {                                                                                              \
        name, operands, each_lane, cost, unit, .real = function                                    \
    }

const form real_forms[] = {
    /* clang-format off */
    FORM("add", "dss", add, 1, USE_FLOAT), FORM("sub", "dss", subtract, 1, USE_FLOAT),
    FORM("mul", "dss", multiply, 1, USE_FLOAT), FORM("fma", "dsss", fuse, 1, USE_FLOAT),
    FORM("mad", "dsss", fuse, 1, USE_FLOAT), FORM("div", "dss", divide, 10, USE_SPECIAL),
    FORM("abs", "ds", absolute, 0, 0), FORM("neg", "ds", negate, 0, 0),
    FORM("copysign", "dss", with_sign, 1, 0), FORM("min", "dss", least, 1, 0),
    FORM("max", "dss", most, 1, 0), FORM("rcp", "ds", inverse, 8, USE_SPECIAL),
    FORM("sqrt", "ds", root, 9, USE_SPECIAL), FORM("rsqrt", "ds", inverse_root, 1, USE_SPECIAL),
    FORM("sin", "ds", sine, 1, USE_SPECIAL), FORM("cos", "ds", cosine, 1, USE_SPECIAL),
    FORM("lg2", "ds", logarithm, 1, USE_SPECIAL), FORM("ex2", "ds", power, 1, USE_SPECIAL),
    FORM("tanh", "ds", tangent, 1, USE_SPECIAL), {0},
    /* clang-format on */
};
