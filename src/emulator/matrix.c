/* Tensor cores. One rule says which lane holds which element: a matrix is cut into tiles of eight
 * rows, going down and then across, and in each tile four lanes share a row. That is the layout
 * which mma documents, and wmma leaves its own open. */
#include "emulator/access.h"
#include "emulator/forms.h"

#include <math.h>

enum { LONGEST = 64, MOST_ELEMENTS = 1024 };
enum { MATRIX_A, MATRIX_B, MATRIX_C };

/* B is held by its columns, so its rows here are those. */
typedef struct {
    const number_type *type;
    unsigned rows, columns;
    unsigned run,
        in_register; /* elements: that a lane has side by side, and that a register holds */
    unsigned group, registers; /* of the instruction's operands */
} fragment;

static fragment fragment_of(const instruction *at, unsigned which, const number_type *type,
                            unsigned group)
{
    unsigned in_register = type->bits < 32 ? 32 / type->bits : 1;
    return (fragment){type,
                      at->shape[which == MATRIX_B],
                      at->shape[which == MATRIX_C ? 1 : 2],
                      which == MATRIX_C ? 2 : in_register,
                      in_register,
                      group,
                      group_size(at, group)};
}

static bool is_sound(fragment self)
{
    return self.rows && self.columns && self.rows <= LONGEST && self.columns <= LONGEST &&
           self.type->bits >= 4 && self.type->parts == 1 &&
           self.rows * self.columns <= MOST_ELEMENTS && self.rows % 8 == 0 &&
           self.columns % (4 * self.run) == 0 &&
           self.registers * self.in_register * LANES >= self.rows * self.columns;
}

/* Of a lane's nth element, in a matrix that is stored row by row. */
static unsigned position(fragment self, unsigned element)
{
    unsigned tile = element / self.run % (self.rows * self.columns / LANES / self.run),
             down = self.rows / 8;
    return tile % down * 8 * self.columns + tile / down * 4 * self.run + element % self.run;
}

static void gather(const machine *self, const instruction *at, fragment from, uint64_t *matrix)
{
    for (unsigned element = 0; element < from.rows * from.columns / LANES; element++) {
        const uint64_t *held = source(self, at, from.group, element / from.in_register);
        uint64_t *first = matrix + position(from, element);
        for (unsigned lane = 0, shift = element % from.in_register * from.type->bits; lane < LANES;
             lane++)
            first[lane / 4 * from.columns + lane % 4 * from.run] =
                held[lane] >> shift & low_bits(from.type->bits);
    }
}

static void scatter(const machine *self, const instruction *at, fragment to, const uint64_t *matrix)
{
    for (unsigned i = 0; i < to.registers; i++) {
        lanes out = {0};
        for (unsigned part = 0; part < to.in_register; part++) {
            const uint64_t *first = matrix + position(to, i * to.in_register + part);
            for (unsigned lane = 0; lane < LANES; lane++)
                out[lane] |= first[lane / 4 * to.columns + lane % 4 * to.run]
                             << part * to.type->bits;
        }
        set_result(self, at, i, out);
    }
}

/* D, A, B and C. A wmma of halves names only the types of D and C. */
static void fragments_of(const instruction *at, fragment parts[4])
{
    const number_type *half = number_type_named("f16"), *second = at->types[1];
    bool is_short = *at->form->name == 'w' && (second == half || second->fraction == 23);
    parts[0] = fragment_of(at, MATRIX_C, at->types[0], 0);
    parts[1] = fragment_of(at, MATRIX_A, is_short ? half : second, 1);
    parts[2] = fragment_of(at, MATRIX_B, is_short ? half : at->types[2], 2);
    parts[3] = fragment_of(at, MATRIX_C, at->types[3], 3);
}

float matrix_work(const instruction *self)
{
    fragment parts[4];
    fragments_of(self, parts);
    for (size_t i = 0; i < COUNT(parts); i++)
        if (!is_sound(parts[i]))
            return 0;
    return (float)(self->shape[0] * self->shape[1] * self->shape[2] * parts[1].type->bits) / 16 *
           (parts[1].type->bits == 64 ? 4.0F : 1.0F);
}

static void multiply(machine *self, instruction *at)
{
    fragment parts[4];
    uint64_t bits[MOST_ELEMENTS] = {0};
    static double values[4][MOST_ELEMENTS];
    fragments_of(at, parts);
    for (size_t i = 1; i < COUNT(parts); i++) {
        const number_type *type = parts[i].type;
        gather(self, at, parts[i], bits);
        for (unsigned each = 0; each < parts[i].rows * parts[i].columns; each++)
            values[i][each] = type->exponent ? number_to_real(type, bits[each])
                                             : (double)(int64_t)extend(type, bits[each]);
    }
    const number_type *type = parts[0].type;
    size_t width = at->shape[1], depth = at->shape[2];
    for (size_t each = 0; each < at->shape[0] * width; each++) {
        double sum = values[3][each];
        for (size_t k = 0; k < depth; k++)
            sum += values[1][each / width * depth + k] * values[2][each % width * depth + k];
        uint64_t whole = fabs(sum) < 0x1p62 ? (uint64_t)(int64_t)sum : 0;
        bits[each] = type->exponent
                         ? number_from_real(type, sum, has_flag(at, FLAG_FINITE))
                         : (has_flag(at, FLAG_FINITE) ? number_clamp(type, whole, true) : whole) &
                               low_bits(type->bits);
    }
    scatter(self, at, parts[0], bits);
    self->effort += at->shape[0] * width * depth / 16;
}

/* Goes through a matrix in memory as ldmatrix would, in pieces of 16 bytes from one line after
 * another. */
static bool transfer(machine *self, instruction *at, fragment held, bool is_across,
                     uint64_t *matrix)
{
    unsigned is_store = !at->written, bits = held.type->bits,
             lines = is_across ? held.columns : held.rows,
             length = is_across ? held.rows : held.columns,
             in_piece = length * bits < 128 ? length : 128 / bits;
    uint64_t stride = group_size(at, 2) ? (uint32_t)source(self, at, 2, 0)[0] : length;
    lanes start, addresses = {0};
    uint8_t *where[LANES];
    access_addresses(self, at, !is_store, 0, start);
    for (unsigned first = 0, pieces = lines * (length / in_piece); first < pieces; first += LANES) {
        uint32_t members = (uint32_t)low_bits(pieces - first);
        EACH_LANE (lane, members)
            addresses[lane] = start[0] + ((first + lane) % lines * stride +
                                          (uint64_t)((first + lane) / lines) * in_piece) *
                                             bits / 8;
        if (!access_reach(self, at,
                          (warp_access){at->space, 1U << (31 - __builtin_clz(in_piece * bits / 8)),
                                        is_store, members, 0},
                          addresses, where))
            return false;
        EACH_LANE (lane, members) {
            for (unsigned i = 0, line = (first + lane) % lines; i < in_piece; i++) {
                unsigned along = (first + lane) / lines * in_piece + i;
                uint64_t *element =
                    &matrix[is_across ? along * held.columns + line : line * held.columns + along];
                if (is_store)
                    memcpy(where[lane] + i * bits / 8, element, bits / 8);
                else
                    memcpy(element, where[lane] + i * bits / 8, (bits + 7) / 8);
                *element = *element >> i * bits % 8 & low_bits(bits);
            }
        }
    }
    self->effort += lines * length / 16;
    return true;
}

static void move_fragment(machine *self, instruction *at)
{
    char letter = at->form->name[strlen(at->form->name) - 1];
    unsigned which = letter == 'a' ? MATRIX_A : letter == 'b' ? MATRIX_B : MATRIX_C;
    fragment held = fragment_of(at, which, at->types[0], letter == 'd');
    uint64_t matrix[MOST_ELEMENTS] = {0};
    if (!is_sound(held) || held.rows & (held.rows - 1) || held.columns & (held.columns - 1)) {
        machine_stop(self, at, LAUNCH_LACKS, "it reaches `%s`, which is not emulated", at->text);
        return;
    }
    if (letter == 'd')
        gather(self, at, held, matrix);
    if (transfer(self, at, held, (at->by_column & 1) != (which == MATRIX_B), matrix) &&
        letter != 'd')
        scatter(self, at, held, matrix);
}

/* From eight rows of eight halves. */
static uint64_t pair_for(const instruction *at, uint8_t *const *rows, size_t lane)
{
    uint16_t halves[2];
    for (size_t i = 0; i < 2; i++) {
        size_t along = lane % 4 * 2 + i;
        memcpy(&halves[i],
               has_flag(at, FLAG_TRANSPOSED) ? rows[along] + lane / 4 * 2
                                             : rows[lane / 4] + along * 2,
               2);
    }
    return (uint64_t)halves[1] << 16 | halves[0];
}

static void load_tiles(machine *self, instruction *at)
{
    uint8_t *rows[LANES];
    lanes addresses, out;
    access_addresses(self, at, 1, 0, addresses);
    if (at->types[0]->bits != 16 || at->shape[0] != 8 || at->shape[1] != 8)
        machine_stop(self, at, LAUNCH_LACKS, "it reaches `%s`, which is not emulated", at->text);
    else if (access_reach(self, at,
                          (warp_access){at->space, 16, ACCESS_READS,
                                        (uint32_t)low_bits(8 * (uint64_t)at->vector), 0},
                          addresses, rows))
        for (size_t tile = 0; tile < at->vector; tile++) {
            for (size_t lane = 0; lane < LANES; lane++)
                out[lane] = pair_for(at, rows + 8 * tile, lane);
            set_result(self, at, (unsigned)tile, out);
        }
}

static void transpose_tile(machine *self, instruction *at)
{
    uint32_t pairs[LANES];
    uint8_t *rows[8];
    lanes out;
    for (size_t lane = 0; lane < LANES; lane++) {
        pairs[lane] = (uint32_t)source(self, at, 1, 0)[lane];
        rows[lane / 4] = (uint8_t *)&pairs[lane / 4 * 4];
    }
    for (size_t lane = 0; lane < LANES; lane++)
        out[lane] = pair_for(at, rows, lane);
    set_result(self, at, 0, out);
}

const form matrix_forms[] = {
    /* clang-format off */
    {"mma", "dsss", multiply, 1, USE_TENSOR, FLOW_WHOLE_WARP, .types = 4},
    {"wmma.mma", "dsss", multiply, 2, USE_TENSOR, .flow = FLOW_WHOLE_WARP},
    {"wmma.load.a", "dm s", move_fragment, 4, .flow = FLOW_WHOLE_WARP},
    {"wmma.load.b", "dm s", move_fragment, 4, .flow = FLOW_WHOLE_WARP},
    {"wmma.load.c", "dm s", move_fragment, 4, .flow = FLOW_WHOLE_WARP},
    {"wmma.store.d", "ms s", move_fragment, 4, .flow = FLOW_WHOLE_WARP},
    {"ldmatrix", "dm", load_tiles, 1, .flow = FLOW_WHOLE_WARP},
    {"movmatrix", "ds", transpose_tile, 1, USE_L1, .flow = FLOW_WHOLE_WARP}, {0},
    /* clang-format on */
};
