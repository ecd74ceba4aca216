/* GGUF, versions 2 and 3: counts, typed keys and values, and then a line for each tensor. */
#include "gpu/gates/tensors.h"

#include "util/text.h"

#include <math.h>

enum { WHOLE = 4, ARRAY = 9, LONGEST_NAME = 65535, MOST_DIMENSIONS = 8, MOST_DEPTH = 8 };

typedef struct {
    FILE *in;
    uint64_t left; /* bytes */
    bool is_cut, is_damaged;
} cursor;

static bool is_sound(const cursor *self)
{
    return !self->is_cut && !self->is_damaged;
}

static bool has(cursor *self, uint64_t count, uint64_t each)
{
    self->is_cut |= count > self->left / each;
    self->left -= is_sound(self) ? count * each : 0;
    return is_sound(self);
}

static uint64_t take_number(cursor *self, size_t size)
{
    unsigned char bytes[8] = {0};
    uint64_t value = 0;
    if (has(self, size, 1))
        self->is_cut |= fread(bytes, 1, size, self->in) != size;
    while (size--)
        value = value << 8 | bytes[size];
    return value;
}

static void skip(cursor *self, uint64_t count, uint64_t each)
{
    if (has(self, count, each))
        self->is_cut |= fseek(self->in, (long)(count * each), SEEK_CUR) != 0;
}

static const char *take_name(pool *memory, cursor *self)
{
    uint64_t length = take_number(self, 8);
    self->is_damaged |= is_sound(self) && length > LONGEST_NAME;
    if (!has(self, length, 1))
        return "";
    char *name = pool_alloc(memory, length + 1, 1);
    self->is_cut |= fread(name, 1, length, self->in) != length;
    return name;
}

static void skip_values(cursor *self, uint64_t type, uint64_t count, int depth)
{
    static const unsigned char sizes[] = {1, 1, 2, 2, 4, 4, 4, 1, 0, 0, 8, 8, 8};
    if (type >= COUNT(sizes) || depth > MOST_DEPTH) {
        self->is_damaged = true;
    } else if (sizes[type]) {
        skip(self, count, sizes[type]);
    } else {
        for (; count && is_sound(self); count--) {
            uint64_t inner = type == ARRAY ? take_number(self, 4) : 0;
            skip_values(self, inner, take_number(self, 8), depth + 1);
        }
    }
}

/* By ggml's number for the type. One that is newer than this table has at least a bit. */
static double bits_per_weight(uint64_t type)
{
    static const double bits[] = {32,     16,     4.5,    5,      0,   0,      5.5,    6,
                                  8.5,    9,      2.625,  3.4375, 4.5, 5.5,    6.5625, 9.125,
                                  2.0625, 2.3125, 3.0625, 1.5625, 4.5, 3.4375, 2.5625, 4.25,
                                  8,      16,     32,     64,     64,  1.75,   16,     0,
                                  0,      0,      1.6875, 2.0625, 0,   0,      0,      4.25};
    return fmax(1, type < COUNT(bits) ? bits[type] : 0);
}

/* Returns where its weights end, from the start of the data. */
static double take_tensor(pool *memory, cursor *self, strings *tensors)
{
    PUSH(memory, *tensors, take_name(memory, self));
    uint64_t dimensions = take_number(self, 4);
    double weights = 1;
    self->is_damaged |= dimensions > MOST_DIMENSIONS;
    for (; dimensions && is_sound(self); dimensions--)
        weights *= (double)take_number(self, 8);
    double bytes = weights * bits_per_weight(take_number(self, 4)) / 8;
    return (double)take_number(self, 8) + bytes;
}

bool gguf_read(pool *memory, const char *path, FILE *in, int64_t size, strings *tensors,
               fault *error)
{
    cursor self = {in, (uint64_t)size, false, false};
    skip(&self, 4, 1);
    uint64_t version = take_number(&self, 4), count = take_number(&self, 8),
             keys = take_number(&self, 8);
    if (is_sound(&self) && version != 2 && version != 3)
        return FAIL_IN(error, path, "is not little-endian GGUF of version 2 or 3");
    if (is_sound(&self) && (count > EXPANSION_LIMIT || keys > EXPANSION_LIMIT))
        return FAIL_LIMIT(error, ((place){path, 0, 0}),
                          "has more tensors or keys than the limit of %d", EXPANSION_LIMIT);
    double alignment = 32, end = 0;
    for (; keys && is_sound(&self); keys--) {
        const char *name = take_name(memory, &self);
        uint64_t type = take_number(&self, 4);
        if (type == WHOLE && text_is(name, "general.alignment"))
            alignment = fmax(1, (double)take_number(&self, 4));
        else
            skip_values(&self, type, 1, 0);
    }
    for (; count && is_sound(&self); count--)
        end = fmax(end, take_tensor(memory, &self, tensors));
    if (!is_sound(&self))
        return FAIL_IN(error, path,
                       self.is_damaged ? "has a damaged header" : "is cut short inside its header");
    double needed = ceil(((double)size - (double)self.left) / alignment) * alignment + end;
    return end == 0 || needed <= (double)size ||
           FAIL_IN(error, path, CUT_SHORT, needed, (double)size);
}
