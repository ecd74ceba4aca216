#include "gpu/kernels/sass_meaning.h"

#include "util/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NO_REGISTER = -1 };

static const lane_value unknown;

static int register_of(const char *operand)
{
    const char *at = operand + strspn(operand, "-~!|");
    bool is_uniform = *at == 'U';
    at += is_uniform;
    if ((*at != 'R' && *at != 'P') || !isdigit((unsigned char)at[1]))
        return NO_REGISTER;
    long first = *at == 'P'   ? (is_uniform ? FIRST_UNIFORM_PREDICATE : FIRST_PREDICATE)
                 : is_uniform ? FIRST_UNIFORM
                              : 0,
         number = strtol(at + 1, NULL, 10);
    return number < REGISTERS - first ? (int)(first + number) : NO_REGISTER;
}

static bool is_predicate(const char *operand)
{
    const char *at = operand + strspn(operand, "!U");
    return *at == 'P' && (at[1] == 'T' || isdigit((unsigned char)at[1]));
}

/* Every lane has the same in a uniform register, whatever that is. */
static lane_value read_register(const warp_registers *registers, int number)
{
    const lane_value *held = number < REGISTERS ? registers->values[number] : NULL;
    bool is_uniform =
        (number >= FIRST_UNIFORM && number < FIRST_PREDICATE) || number >= FIRST_UNIFORM_PREDICATE;
    return held && held->kind != VALUE_UNKNOWN ? *held : is_uniform ? value_uniform() : unknown;
}

static lane_value read_special(const char *name)
{
    lane_value made = value_exact(0);
    if (text_is(name, "SR_TID.X") || text_is(name, "SR_LANEID"))
        for (uint32_t i = 0; i < LANES; i++)
            made.lane[i] = i;
    else if (!text_starts(name, "SR_TID.") && !text_starts(name, "SR_CTAID."))
        return text_is(name, "SR_CgaCtaId") ? value_uniform() : unknown;
    return made;
}

static uint32_t logical_not(const uint32_t in[3], const void *unused)
{
    (void)unused;
    return !in[0];
}

static lane_value read_plain(const warp_registers *registers, const char *text)
{
    int number = register_of(text);
    if (number != NO_REGISTER)
        return read_register(registers, number);
    if (text_starts(text, "0x"))
        return value_exact((uint32_t)strtoull(text, NULL, 16));
    if (text_starts(text, "SR_"))
        return read_special(text);
    if (is_predicate(text) || text_starts(text + strspn(text, "US"), "RZ"))
        return value_exact(is_predicate(text));
    lane_value address = strchr(text, '[') ? sass_address(registers, text) : value_uniform();
    return value_is_uniform(&address) ? value_uniform() : unknown;
}

lane_value sass_read(const warp_registers *registers, const char *operand)
{
    lane_value plain = read_plain(registers, operand + strspn(operand, "-~!|")),
               minus_one = value_exact(UINT32_MAX);
    if (*operand == '!' || strchr(operand, '|'))
        return value_map(*operand == '!' ? logical_not : NULL, NULL,
                         (lane_value[]){plain, plain, plain});
    if (*operand == '-' || *operand == '~')
        plain = value_product(&plain, &minus_one);
    return *operand == '~' ? value_sum(&plain, &minus_one) : plain;
}

lane_value sass_address(const warp_registers *registers, const char *operand)
{
    lane_value sum = value_exact(0);
    for (const char *at = strrchr(operand, '['); at && *at && *at != ']';) {
        char term[32];
        size_t length = strcspn(++at, "+]");
        snprintf(term, sizeof term, "%.*s", (int)length, at);
        const char *scale = strstr(term, ".X");
        lane_value part = sass_read(registers, term),
                   factor = value_exact(scale ? (uint32_t)strtoul(scale + 2, NULL, 10) : 1);
        part = value_product(&part, &factor);
        sum = value_sum(&sum, &part);
        at += length;
    }
    return sum;
}

/* One instruction, with its operands sorted out. */
typedef struct {
    const sass_line *line;
    const char *const *sources;
    size_t count;
    lane_value in[4]; /* the first of those; zero if it has fewer */
    lane_value third_high;
} step;

static bool has(const step *self, const char *modifier)
{
    return sass_line_has(self->line, modifier);
}

static uint32_t look_up(const uint32_t in[3], const void *context)
{
    uint32_t table = ((const step *)context)->in[3].lane[0], result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? in[0] : ~in[0]) & (row & 2 ? in[1] : ~in[1]) &
                      (row & 1 ? in[2] : ~in[2]);
    return result;
}

/* Of the low word, the distance and the high word. LEA.HI shifts as SHF.L.HI does. */
static uint32_t funnel(const uint32_t in[3], const void *context)
{
    const step *self = context;
    uint64_t pair = (uint64_t)(has(self, "SX32") ? 0 - (in[0] >> 31) : in[2]) << 32 | in[0];
    uint32_t distance = has(self, "W") ? in[1] & 31 : in[1] < 63 ? in[1] : 63;
    bool is_negative = (has(self, "S32") || has(self, "S64")) && pair >> 63;
    pair = !has(self, "R") ? pair << distance
           : is_negative   ? ~(~pair >> distance)
                           : pair >> distance;
    return (uint32_t)(pair >> (has(self, "HI") ? 32 : 0));
}

static int64_t widened(const step *self, uint32_t word)
{
    return has(self, "U32") ? (int64_t)word : (int32_t)word;
}

/* With the carry from adding the third operand to the low word. */
static uint32_t high_product(const uint32_t in[3], const void *context)
{
    return (
        uint32_t)(((uint64_t)widened(context, in[0]) * (uint64_t)widened(context, in[1]) + in[2]) >>
                  32);
}

static uint32_t compare(const uint32_t in[3], const void *context)
{
    const step *self = context;
    int64_t a = widened(self, in[0]), b = widened(self, in[1]);
    bool holds = (a < b && (has(self, "LT") || has(self, "LE") || has(self, "NE"))) ||
                 (a > b && (has(self, "GT") || has(self, "GE") || has(self, "NE"))) ||
                 (a == b && (has(self, "EQ") || has(self, "LE") || has(self, "GE")));
    return has(self, "OR") ? holds || in[2] : has(self, "XOR") ? holds != !!in[2] : holds && in[2];
}

static uint32_t choose(const uint32_t in[3], const void *context)
{
    const step *self = context;
    if (sass_line_is(self->line, " SEL USEL "))
        return in[2] ? in[0] : in[1];
    return (widened(self, in[0]) < widened(self, in[1])) == !!in[2] ? in[0] : in[1];
}

static uint32_t half_bits(const char *text)
{
    double number = strtod(text, NULL), size = fmin(fabs(number), 65504);
    int exponent = size < 0x1p-14 ? -14 : ilogb(size);
    return (signbit(number) ? 0x8000U : 0) +
           (uint32_t)(lround(ldexp(size, 10 - exponent)) + (exponent + 14) * 1024L);
}

static lane_value shifted_left(const lane_value *value, const lane_value *distance)
{
    if (distance->kind != VALUE_EXACT || !value_is_uniform(distance))
        return value_map(NULL, NULL, (lane_value[]){*value, *distance, *distance});
    lane_value factor = value_exact(distance->lane[0] < 32 ? 1U << distance->lane[0] : 0);
    return value_product(value, &factor);
}

/* For an instruction that is not modelled. These give each lane its own, whatever they are given.
 */
static lane_value anything(const step *self, const warp_registers *registers)
{
    bool is_uniform = !sass_line_is(self->line, " LDL LD LDSM ATOM ATOMG ATOMS MOVM ELECT ") &&
                      !text_ends(self->line->name, "MMA");
    for (size_t i = 0; i < self->count && is_uniform; i++) {
        lane_value source = sass_read(registers, self->sources[i]);
        is_uniform = value_is_uniform(&source);
    }
    return is_uniform ? value_uniform() : unknown;
}

static lane_value high_of_product(const step *self)
{
    lane_value high = value_map(high_product, self, self->in);
    return value_sum(&high, &self->third_high);
}

/* An index that equals a launch's value does so in one lane, and the first stands for that. */
static lane_value compared(const step *self)
{
    lane_value in[] = {self->in[0], self->in[1], self->in[2]};
    for (size_t i = 0; i < 2 && (has(self, "EQ") || has(self, "NE")); i++)
        if (in[i].kind == VALUE_SHIFTED && value_is_uniform(&in[i]) && in[!i].kind == VALUE_EXACT &&
            !value_is_uniform(&in[!i]))
            in[i] = value_exact(in[!i].lane[0]);
    return value_map(compare, self, in);
}

static lane_value result_of(const step *self, const warp_registers *registers)
{
    const sass_line *line = self->line;
    const lane_value *in = self->in;
    lane_value part;
    if (has(self, "X") || has(self, "EX"))
        return anything(self, registers);
    if (sass_line_is(line, " MOV UMOV MOV32I S2R S2UR R2UR ") ||
        (sass_line_is(line, " CS2R ") && self->count && text_is(self->sources[0], "SRZ")))
        return in[0];
    if (sass_line_is(line, " IADD3 UIADD3 IADD VIADD ")) {
        part = value_sum(&in[0], &in[1]);
        return value_sum(&part, &in[2]);
    }
    if (sass_line_is(line, " IMAD UIMAD ")) {
        part = value_product(&in[0], &in[1]);
        return has(self, "HI") ? high_of_product(self) : value_sum(&part, &in[2]);
    }
    if (sass_line_is(line, " LEA ULEA ")) {
        const lane_value *distance = has(self, "HI") && !has(self, "SX32") ? &in[3] : &in[2];
        part = has(self, "HI") ? value_map(funnel, self, (lane_value[]){in[0], *distance, in[2]})
                               : shifted_left(&in[0], distance);
        return value_sum(&part, &in[1]);
    }
    if (sass_line_is(line, " SHF USHF "))
        return has(self, "L") && !has(self, "HI") ? shifted_left(&in[0], &in[1])
                                                  : value_map(funnel, self, in);
    if (sass_line_is(line, " LOP3 ULOP3 "))
        return value_map(look_up, self, in);
    if (sass_line_is(line, " ISETP UISETP "))
        return compared(self);
    if (sass_line_is(line, " SEL USEL IMNMX VIMNMX "))
        return value_map(choose, self, in);
    /* "HFMA2.MMA R0, -RZ, RZ, 0, 1.5" is how the compiler loads a constant. */
    if (sass_line_is(line, " HFMA2 ") && self->count == 4 && text_is(self->sources[0], "-RZ"))
        return value_exact(half_bits(self->sources[2]) << 16 | half_bits(self->sources[3]));
    return anything(self, registers);
}

static void write(pool *memory, warp_registers *registers, int number, lane_value fresh,
                  const lane_value *guard)
{
    if (number == NO_REGISTER || number >= REGISTERS)
        return;
    const lane_value *old = registers->values[number];
    uint32_t lanes = guard->kind == VALUE_EXACT ? value_mask(guard) : ALL_LANES;
    if (old)
        fresh = value_merge(&fresh, lanes, old, guard->kind == VALUE_EXACT ? ~lanes : ALL_LANES);
    registers->values[number] =
        fresh.kind == VALUE_UNKNOWN
            ? &unknown
            : memcpy(pool_alloc(memory, 1, sizeof fresh), &fresh, sizeof fresh);
}

/* It may be too many, which only loses what was known of the others. */
static unsigned registers_written(const sass_line *line)
{
    if (text_ends(line->name, "MMA") || sass_line_is(line, " LDSM TEX TLD TLD4 SULD "))
        return 4;
    bool is_pair = sass_line_has(line, "WIDE") || sass_line_is(line, " DADD DMUL DFMA LEPC ") ||
                   (sass_line_is(line, " CS2R ") && !sass_line_has(line, "32")) ||
                   (sass_line_is(line, " F2F I2F F2I ") && strstr(line->opcode, "64"));
    return is_pair ? 2 : (sass_line_width(line) + 3) / 4;
}

/* There is no instruction for a division. It rounds the divisor up, takes its reciprocal, refines
 * that, and then multiplies each dividend by it. */
static bool follow_reciprocal(const step *self, warp_registers *registers, int target)
{
    unsigned factors = 0, others = 0;
    for (size_t i = 0; i < self->count; i++) {
        int source = register_of(self->sources[i]);
        *(i < 2 ? &factors : &others) += source != NO_REGISTER && registers->is_reciprocal[source];
    }
    bool divides = sass_line_is(self->line, " IMAD UIMAD ") && factors == 1 &&
                   (has(self, "HI") || has(self, "WIDE"));
    bool is_reciprocal =
        (text_ends(self->line->name, "I2F") && has(self, "RP")) || (!divides && factors + others);
    for (int i = 0; target != NO_REGISTER && i < 1 + has(self, "WIDE") && target + i < REGISTERS;
         i++)
        registers->is_reciprocal[target + i] = is_reciprocal;
    return divides;
}

bool sass_run(pool *memory, warp_registers *registers, const sass_line *line)
{
    const char *const *at = line->operands, *const *predicates = at, *target = NULL;
    bool sets_predicates = text_ends(line->name, "SETP") || sass_line_is(line, " PLOP3 UPLOP3 ");
    if (!*at || sass_line_is(line, " BRA BRX CALL RET BAR WARPSYNC NANOSLEEP EXIT "))
        return false;
    /* What it writes comes first: predicates, a register, and the predicates of its carries. */
    while (*at && is_predicate(*at) && (!sets_predicates || at < line->operands + 2))
        at++;
    if (*at && !sets_predicates && !strchr(*at, '['))
        target = *at++;
    if (target && predicates == at - 1)
        for (predicates = at; *at && at[1] && is_predicate(*at);)
            at++;
    step self = {line, at, .third_high = value_exact(0)};
    while (at[self.count])
        self.count++;
    for (size_t i = 0; i < COUNT(self.in); i++)
        self.in[i] = i < self.count ? sass_read(registers, at[i]) : value_exact(0);
    if (self.count > 2 && !text_ends(at[2], "RZ"))
        self.third_high = register_of(at[2]) == NO_REGISTER
                              ? value_uniform()
                              : read_register(registers, register_of(at[2]) + 1);
    lane_value guard = line->guard ? sass_read(registers, line->guard) : value_exact(1),
               result = result_of(&self, registers), rest = anything(&self, registers);
    int number = target ? register_of(target) : NO_REGISTER;
    /* The predicate of a LOP3 says whether its result has any bit. */
    bool is_first_known = sets_predicates || sass_line_is(line, " LOP3 ULOP3 ");
    for (const char *const *each = predicates; each < at && is_predicate(*each); each++)
        write(memory, registers, register_of(*each),
              each == line->operands && is_first_known &&
                      (sets_predicates || result.kind == VALUE_EXACT)
                  ? result
                  : rest,
              &guard);
    if (has(&self, "WIDE") || sass_line_is(line, " CS2R "))
        rest = has(&self, "WIDE") && !has(&self, "X") ? high_of_product(&self) : result;
    for (unsigned i = 0; number != NO_REGISTER && i < registers_written(line); i++)
        write(memory, registers, number + (int)i, i ? rest : result, &guard);
    return follow_reciprocal(&self, registers, number);
}
