/* Arithmetic and logic on integers. */
#include "emulator/forms.h"
#include "emulator/moves.h"

#define WHOLE(name)                                                                                \
    static uint64_t name(__attribute__((unused)) const instruction *at, const uint64_t in[4])
#define IS(name, ...)                                                                              \
    WHOLE(name)                                                                                    \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }
#define BITS (at->types[0]->bits)
#define IS_SIGNED (at->types[0]->is_signed)
#define A extend(at->types[0], in[0])
#define B extend(at->types[0], in[1])

__extension__ typedef __int128 wide;

static wide widen(const instruction *at, uint64_t value)
{
    return IS_SIGNED ? (wide)(int64_t)extend(at->types[0], value)
                     : (wide)extend(at->types[0], value);
}

static uint64_t saturate(const instruction *at, uint64_t value)
{
    return has_flag(at, FLAG_SAT) ? number_clamp(at->types[0], value, true) : value;
}

static uint64_t rectify(const instruction *at, uint64_t value)
{
    return has_flag(at, FLAG_RELU) && (int64_t)value < 0 ? 0 : value;
}

IS(add, saturate(at, A + B))
IS(subtract, saturate(at, A - B))

WHOLE(multiply)
{
    __extension__ typedef unsigned __int128 wrapping;
    return (uint64_t)((wrapping)widen(at, in[0]) * (wrapping)widen(at, in[1]) >>
                      (has_flag(at, FLAG_HI) ? BITS : 0));
}

IS(multiply_add,
   saturate(at, multiply(at, in) + (has_flag(at, FLAG_WIDE) ? in[2] : extend(at->types[0], in[2]))))
IS(multiply_24, (extend_bits(in[0], 24, IS_SIGNED) * extend_bits(in[1], 24, IS_SIGNED) >>
                 (has_flag(at, FLAG_HI) ? 16 : 0)) +
                    in[2])
IS(divide, !B                             ? UINT64_MAX
           : IS_SIGNED && B == UINT64_MAX ? -A
           : IS_SIGNED                    ? (uint64_t)((int64_t)A / (int64_t)B)
                                          : A / B)
IS(remainder_of, A - divide(at, in) * B)
IS(least, rectify(at, widen(at, in[0]) < widen(at, in[1]) ? A : B))
IS(most, rectify(at, widen(at, in[0]) > widen(at, in[1]) ? A : B))
IS(distance, in[2] + most(at, in) - least(at, in))
IS(absolute, (int64_t)A < 0 ? -A : A)
IS(negate, -in[0])
IS(both, in[0] & in[1])
IS(either, in[0] | in[1])
IS(differ, in[0] ^ in[1])
IS(invert, ~in[0])
IS(is_zero, !A)
IS(count_ones, (uint64_t)__builtin_popcountll(A))
IS(leading_zeros, A ? (uint64_t)__builtin_clzll(A) - (64 - BITS) : BITS)
IS(shift_left, (uint32_t)in[1] < BITS ? in[0] << (uint32_t)in[1] : 0)
IS(shift_right, (uint64_t)(widen(at, in[0]) >> ((uint32_t)in[1] < BITS ? (uint32_t)in[1] : BITS)))

static unsigned amount(const instruction *at, uint64_t given)
{
    return has_flag(at, FLAG_CLAMP) && (uint32_t)given > 31 ? 32 : given & 31;
}

WHOLE(funnel)
{
    uint64_t pair = in[1] << 32 | (uint32_t)in[0];
    return has_flag(at, FLAG_LEFT) ? pair << amount(at, in[2]) >> 32 : pair >> amount(at, in[2]);
}

IS(extend_from, extend_bits(in[0], amount(at, in[1]), IS_SIGNED))
IS(make_mask, low_bits(amount(at, in[1])) << amount(at, in[0]))

WHOLE(highest_bit)
{
    uint64_t value = IS_SIGNED && (int64_t)A < 0 ? ~A : A,
             position = value ? 63 - (uint64_t)__builtin_clzll(value) : 0;
    return !value ? UINT32_MAX : has_flag(at, FLAG_AMOUNT) ? BITS - 1 - position : position;
}

WHOLE(nth_one)
{
    int32_t wanted = (int32_t)in[2], direction = wanted < 0 ? -1 : 1;
    if (!wanted)
        return in[0] >> (in[1] & 31) & 1 ? in[1] : UINT32_MAX;
    for (int position = (int)(in[1] & 31); position >= 0 && position < 32; position += direction)
        if (in[0] >> position & 1 && !(wanted -= direction))
            return (uint64_t)position;
    return UINT32_MAX;
}

WHOLE(reverse)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < BITS; i++)
        value = value << 1 | (in[0] >> i & 1);
    return value;
}

WHOLE(extract)
{
    unsigned start = in[1] & 255, length = in[2] & 255;
    return extend_bits((uint64_t)(widen(at, in[0]) >> (start < 64 ? start : 64)),
                       length < 64 ? length : 64, IS_SIGNED);
}

WHOLE(insert)
{
    unsigned start = in[2] & 255;
    uint64_t field = start < 64 ? low_bits(in[3] & 255) << start : 0;
    return (in[1] & ~field) | (in[0] << (start & 63) & field);
}

WHOLE(any_logic)
{
    uint64_t value = 0;
    for (unsigned row = 0; row < 8; row++)
        if (in[3] >> row & 1)
            value |= (row & 4 ? in[0] : ~in[0]) & (row & 2 ? in[1] : ~in[1]) &
                     (row & 1 ? in[2] : ~in[2]);
    return value;
}

WHOLE(permute)
{
    uint64_t pair = in[1] << 32 | (uint32_t)in[0], value = 0;
    for (unsigned i = 0; i < 4; i++) {
        uint64_t choice = in[2] >> 4 * i, byte = pair >> 8 * (choice & 7) & 255;
        value |= (choice & 8 ? (byte >> 7) * 255 : byte) << 8 * i;
    }
    return value;
}

WHOLE(dot_product)
{
    unsigned count = at->form->name[2] == '4' ? 4 : 2, size = 32 / count;
    uint64_t sum = in[2], bytes = has_flag(at, FLAG_HI) ? in[1] >> 16 : in[1];
    for (unsigned i = 0; i < count; i++)
        sum += extend_bits(in[0] >> size * i, size, IS_SIGNED) *
               extend_bits(bytes >> 8 * i, 8, at->types[1]->is_signed);
    return sum;
}

static int64_t one_of_a_pack(const instruction *at, int64_t a, int64_t b)
{
    const char *name = at->form->name;
    return text_starts(name, "vadd")              ? a + b
           : text_starts(name, "vsub")            ? a - b
           : text_starts(name, "vavr")            ? (a + b + (a + b >= 0)) >> 1
           : text_starts(name, "vabs")            ? (a > b ? a - b : b - a)
           : text_starts(name, "vset")            ? holds(at->mode, a<b, a == b, a> b)
           : text_starts(name, "vmin") == (a < b) ? a
                                                  : b;
}

/* Two halves or four bytes at once. */
WHOLE(packed)
{
    unsigned size = text_ends(at->form->name, "4") ? 8 : 16,
             first = !text_starts(at->form->name, "vset");
    number_type part = {.bits = size, .parts = 1, .is_signed = IS_SIGNED};
    uint64_t value = at->join == JOIN_ADD ? in[2] : 0;
    for (unsigned shift = 0; shift < 32; shift += size) {
        uint64_t each = (uint64_t)one_of_a_pack(
            at, (int64_t)extend_bits(in[0] >> shift, size, at->types[first]->is_signed),
            (int64_t)extend_bits(in[1] >> shift, size, at->types[first + 1]->is_signed));
        each = has_flag(at, FLAG_SAT) ? number_clamp(&part, each, true) : each;
        value += at->join == JOIN_ADD ? each : (each & low_bits(size)) << shift;
    }
    return value;
}

/* A subtraction adds the complement, and so sets the flag when it does not borrow. NVIDIA's own
 * code for 128-bit division relies on that. */
static void with_carry(machine *self, instruction *at)
{
    const char *name = at->form->name;
    uint64_t mask = low_bits(BITS), *carry = self->registers[SLOT_CARRY];
    lanes out;
    EACH_LANE (lane, self->active) {
        uint64_t in[4] = {source(self, at, 1, 0)[lane], source(self, at, 2, 0)[lane],
                          source(self, at, 3, 0)[lane]};
        wide sum = (wide)((*name == 'm' ? multiply(at, in) : in[0]) & mask) +
                   ((*name == 'm'   ? in[2]
                     : *name == 's' ? ~in[1]
                                    : in[1]) &
                    mask) +
                   (name[3] == 'c' ? carry[lane] : *name == 's');
        out[lane] = (uint64_t)sum;
        carry[lane] = has_flag(at, FLAG_CARRY) ? (uint64_t)(sum >> BITS) & 1 : carry[lane];
    }
    set_result(self, at, 0, out);
}

static void each_lane(machine *self, instruction *at)
{
    if (has_flag(at, FLAG_CARRY)) {
        with_carry(self, at);
        return;
    }
    const uint64_t *a = source(self, at, 1, 0), *b = source(self, at, 2, 0),
                   *c = source(self, at, 3, 0), *d = source(self, at, 4, 0);
    lanes out;
    EACH_LANE (lane, self->active)
        out[lane] = at->form->whole(at, (uint64_t[]){a[lane], b[lane], c[lane], d[lane]});
    set_result(self, at, 0, out);
}

#define FORM(name, operands, function, cost)                                                       \
    {                                                                                              \
        name, operands, each_lane, cost, .whole = function                                         \
    }
#define SLOW(name, operands, function, cost)                                                       \
    {                                                                                              \
        name, operands, each_lane, cost, USE_SPECIAL, .whole = function                            \
    }
#define PACKED(name) FORM(name "2", "dsss", packed, 4), FORM(name "4", "dsss", packed, 6)

const form integer_forms[] = {
    /* clang-format off */
    FORM("add", "dss", add, 1), FORM("sub", "dss", subtract, 1), FORM("mul", "dss", multiply, 1),
    FORM("mad", "dsss", multiply_add, 1), FORM("mul24", "dss", multiply_24, 3),
    FORM("mad24", "dsss", multiply_24, 3), SLOW("div", "dss", divide, 20),
    SLOW("rem", "dss", remainder_of, 20), FORM("min", "dss", least, 1), FORM("max", "dss", most, 1),
    FORM("sad", "dsss", distance, 1), FORM("abs", "ds", absolute, 1),
    FORM("neg", "ds", negate, 0.5F), FORM("and", "dss", both, 1), FORM("or", "dss", either, 0.5F),
    FORM("xor", "dss", differ, 1), FORM("not", "ds", invert, 0), FORM("cnot", "ds", is_zero, 1),
    SLOW("popc", "ds", count_ones, 1), SLOW("clz", "ds", leading_zeros, 2),
    SLOW("bfind", "ds", highest_bit, 1), SLOW("brev", "ds", reverse, 1),
    SLOW("fns", "dsss", nth_one, 30), FORM("shl", "dss", shift_left, 0.5F),
    FORM("shr", "dss", shift_right, 1), FORM("shf", "dsss", funnel, 1),
    FORM("szext", "dss", extend_from, 1), FORM("bmsk", "dss", make_mask, 1),
    FORM("bfe", "dsss", extract, 2), FORM("bfi", "dssss", insert, 2),
    FORM("lop3", "dssss", any_logic, 1), FORM("prmt", "dsss", permute, 1),
    FORM("dp4a", "dsss", dot_product, 1), FORM("dp2a", "dsss", dot_product, 1),
    PACKED("vadd"), PACKED("vsub"), PACKED("vavrg"),
    PACKED("vabsdiff"), PACKED("vmin"), PACKED("vmax"), PACKED("vset"),
    {"addc", "dss", with_carry, .cost = 1}, {"subc", "dss", with_carry, .cost = 1},
    {"madc", "dsss", with_carry, .cost = 1}, {0},
    /* clang-format on */
};
