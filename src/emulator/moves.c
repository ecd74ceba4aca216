#include "emulator/moves.h"

#include "emulator/forms.h"

#include <fenv.h>
#include <math.h>

/* Either side may be a list of parts, the lowest first. */
static void move(machine *self, instruction *at)
{
    unsigned bits = at->types[0]->bits * at->types[0]->parts, parts = group_size(at, 1);
    lanes whole = {0}, out;
    for (unsigned i = 0; i < parts; i++)
        EACH_LANE (lane, self->active)
            whole[lane] |=
                ((source(self, at, 1, i)[lane] + at->offsets[0]) & low_bits(bits / parts))
                << (bits / parts * i);
    for (unsigned i = 0; i < at->written; i++) {
        EACH_LANE (lane, self->active)
            out[lane] = whole[lane] >> (bits / at->written * i);
        set_result(self, at, i, out);
    }
}

static void read_clock(machine *self, instruction *at)
{
    lanes out;
    EACH_LANE (lane, self->active)
        out[lane] = (uint64_t)self->warp->clock;
    set_result(self, at, 0, out);
}

static void convert_address(machine *self, instruction *at)
{
    uint64_t window = has_flag(at, FLAG_TO) ? -space_window(at->space) : space_window(at->space);
    lanes out;
    EACH_LANE (lane, self->active)
        out[lane] = source(self, at, 1, 0)[lane] + at->offsets[0] + window;
    set_result(self, at, 0, out);
}

static void test_space(machine *self, instruction *at)
{
    lanes out;
    EACH_LANE (lane, self->active)
        out[lane] = at->space != SPACE_CONST &&
                    source(self, at, 1, 0)[lane] >> 56 == space_window(at->space) >> 56;
    set_result(self, at, 0, out);
}

static bool compare(const instruction *at, modifier_mode mode, uint64_t a, uint64_t b)
{
    const number_type *type = at->types[1];
    if (type->exponent) {
        double x = real_taken(at, type, a), y = real_taken(at, type, b);
        return holds(mode, x<y, x == y, x> y);
    }
    uint64_t sign = (uint64_t)type->is_signed << 63, x = extend(type, a) ^ sign,
             y = extend(type, b) ^ sign;
    return holds(mode, x<y, x == y, x> y);
}

uint64_t joined(const instruction *at, uint64_t old, uint64_t given, uint64_t other)
{
    const number_type *type = at->types[0];
    uint64_t mask = low_bits((uint64_t)type->bits * type->parts), sum = 0;
    given &= mask;
    for (unsigned at_bit = 0; type->exponent && at_bit < type->bits * type->parts;
         at_bit += type->bits) {
        double part = number_to_real(type, old >> at_bit) + number_to_real(type, given >> at_bit);
        sum |= number_from_real(type, part, false) << at_bit;
    }
    bool is_less = compare(at, MODE_LT, given, old);
    /* clang-format off */
    return (const uint64_t[JOIN_COUNT + 1]){
        [JOIN_AND] = old & given, [JOIN_OR] = old | given, [JOIN_XOR] = old ^ given,
        [JOIN_ADD] = type->exponent ? sum : (old + given) & mask,
        [JOIN_MIN] = is_less ? given : old, [JOIN_MAX] = is_less ? old : given,
        [JOIN_INC] = old >= given ? 0 : old + 1, [JOIN_DEC] = !old || old > given ? given : old - 1,
        [JOIN_EXCHANGE] = given, [JOIN_CAS] = old == given ? other & mask : old}[at->join];
    /* clang-format on */
}

/* Of one part of the operands, and joined with the third operand if there is one. */
static bool outcome_in(const machine *self, const instruction *at, unsigned lane, unsigned part,
                       bool is_inverted)
{
    unsigned shift = part * at->types[1]->bits;
    bool is_true = compare(at, at->mode, source(self, at, 1, 0)[lane] >> shift,
                           source(self, at, 2, 0)[lane] >> shift) != is_inverted,
         other = (source(self, at, 3, 0)[lane] ^ at->negated >> 3) & 1;
    return at->join == JOIN_AND  ? is_true && other
           : at->join == JOIN_OR ? is_true || other
                                 : is_true != (at->join && other);
}

static void set_predicates(machine *self, instruction *at)
{
    bool is_pair = at->types[1]->parts > 1;
    lanes out[2];
    EACH_LANE (lane, self->active) {
        out[0][lane] = outcome_in(self, at, lane, 0, false);
        out[1][lane] = at->written > 1 && outcome_in(self, at, lane, is_pair, !is_pair);
    }
    set_result(self, at, 0, out[0]);
    set_result(self, at, 1, out[1]);
}

static void set_number(machine *self, instruction *at)
{
    const number_type *type = at->types[0];
    unsigned parts = at->types[1]->parts, size = type->bits * type->parts / parts;
    uint64_t yes = type->exponent ? number_from_real(type, 1, false) : low_bits(size);
    lanes out = {0};
    for (unsigned part = 0; part < parts; part++)
        EACH_LANE (lane, self->active)
            out[lane] |= outcome_in(self, at, lane, part, false) ? yes << size * part : 0;
    set_result(self, at, 0, out);
}

static void choose(machine *self, instruction *at)
{
    lanes out;
    EACH_LANE (lane, self->active) {
        uint64_t by = source(self, at, 3, 0)[lane];
        out[lane] = source(
            self, at, (at->form->types ? compare(at, MODE_GE, by, 0) : by & 1) ? 1 : 2, 0)[lane];
    }
    set_result(self, at, 0, out);
}

static void test_real(machine *self, instruction *at)
{
    lanes out;
    EACH_LANE (lane, self->active) {
        uint64_t bits = source(self, at, 1, 0)[lane];
        int kind =
            at->types[0]->bits == 64 ? fpclassify(double_of(bits)) : fpclassify(float_of(bits));
        out[lane] = at->mode == MODE_FINITE         ? kind != FP_NAN && kind != FP_INFINITE
                    : at->mode == MODE_INFINITE     ? kind == FP_INFINITE
                    : at->mode == MODE_NUMBER       ? kind != FP_NAN
                    : at->mode == MODE_NOT_A_NUMBER ? kind == FP_NAN
                    : at->mode == MODE_NORMAL       ? kind == FP_NORMAL || kind == FP_ZERO
                                                    : kind == FP_SUBNORMAL;
    }
    set_result(self, at, 0, out);
}

static uint64_t whole_of_real(const instruction *at, double value)
{
    const number_type *to = at->types[0];
    if (isnan(value))
        return to->bits == 64 || at->types[1]->bits == 64
                   ? extend(to, UINT64_C(1) << (to->bits - 1))
                   : 0;
    return value < 0
               ? number_clamp(to, (uint64_t)(value < -0x1p63 ? INT64_MIN : (int64_t)value), true)
               : number_clamp(to, value >= 0x1p64 ? UINT64_MAX : (uint64_t)value, false);
}

static uint64_t converted(const instruction *at, uint64_t bits)
{
    const number_type *to = at->types[0], *from = at->types[1];
    if (!from->exponent) {
        uint64_t whole = extend(from, bits);
        if (!to->exponent)
            return has_flag(at, FLAG_SAT) ? number_clamp(to, whole, from->is_signed)
                                          : extend(to, whole);
        if (to->fraction == 23)
            return real_given(at, to, from->is_signed ? (float)(int64_t)whole : (float)whole);
        return real_given(at, to, from->is_signed ? (double)(int64_t)whole : (double)whole);
    }
    double value = real_taken(at, from, bits);
    if (has_flag(at, FLAG_AWAY) && isfinite(value))
        value = float_of((bits + 0x1000) & ~(uint64_t)0x1fff);
    if (has_flag(at, FLAG_TO_WHOLE) || !to->exponent)
        value = rint(value);
    return to->exponent ? real_given(at, to, value) : whole_of_real(at, value);
}

/* A pair is made of a pair, or of two operands of which the first is the upper. */
static void convert(machine *self, instruction *at)
{
    const number_type *to = at->types[0], *from = at->types[1];
    lanes out = {0};
    if (at->rounding != FE_TONEAREST)
        fesetround(at->rounding);
    for (unsigned part = 0; part < to->parts; part++) {
        const uint64_t *in = source(self, at, from->parts < to->parts && !part ? 2 : 1, 0);
        EACH_LANE (lane, self->active)
            out[lane] |= converted(at, in[lane] >> (from->parts > 1 ? part * from->bits : 0))
                         << part * to->bits;
    }
    if (at->rounding != FE_TONEAREST)
        fesetround(FE_TONEAREST);
    set_result(self, at, 0, out);
}

const form move_forms[] = {
    /* clang-format off */
    {"mov", "ds", move, .cost = 0}, {"mov.clock", "d", read_clock, .cost = 1},
    {"cvta", "ds", convert_address, .cost = 0}, {"isspacep", "ds", test_space, .cost = 1},
    {"setp", "dss s", set_predicates, .cost = 1},
    {"set", "dss s", set_number, .cost = 1, .types = 2}, {"selp", "dsss", choose, .cost = 1},
    {"slct", "dsss", choose, .cost = 2, .types = 2}, {"testp", "ds", test_real, .cost = 1},
    {"cvt", "ds s", convert, .cost = 1, .types = 2}, {0},
    /* clang-format on */
};
