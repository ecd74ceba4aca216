/* The forms that most instructions have, written so that the compiler does several lanes at once. A
 * test holds each to the general step of its opcode. */
#include "emulator/forms.h"
#include "emulator/moves.h"

#include <fnmatch.h>
#include <math.h>

#define QUICK(name, ...)                                                                           \
    static void name(machine *self, instruction *at)                                               \
    {                                                                                              \
        const uint64_t *as = slot_lanes(self, at->slots[1]), *bs = slot_lanes(self, at->slots[2]), \
                       *cs = slot_lanes(self, at->slots[3]);                                       \
        uint64_t keep = at->keep;                                                                  \
        lanes out;                                                                                 \
        for (size_t lane = 0; lane < LANES; lane++) {                                              \
            __attribute__((unused)) uint64_t a = as[lane], b = bs[lane], c = cs[lane];             \
            out[lane] = (uint64_t)(__VA_ARGS__)&keep;                                              \
        }                                                                                          \
        set_lanes(self, at->slots[0], out);                                                        \
    }
#define COMPARES(name, of)                                                                         \
    QUICK(name, holds(at->mode, of(a) < of(b), of(a) == of(b), of(a) > of(b)))

/* clang-format off */
QUICK(copy, a + at->offsets[0])
QUICK(add, a + b)
QUICK(subtract, a - b)
QUICK(multiply_add, a * b + c)
QUICK(multiply_add_32, (uint32_t)a * (uint32_t)b + (uint32_t)c)
QUICK(widen_signed, (uint64_t)((int64_t)(int32_t)a * (int32_t)b) + c)
QUICK(widen_unsigned, (uint64_t)(uint32_t)a * (uint32_t)b + c)
QUICK(both, a & b)
QUICK(either, a | b)
QUICK(differ, a ^ b)
QUICK(invert, ~a)
QUICK(shift_left, (uint32_t)b < 64 ? a << (uint32_t)b : 0)
QUICK(shift_right, (uint32_t)b < 32 ? (uint32_t)a >> (uint32_t)b : 0)
QUICK(shift_right_signed, (int32_t)a >> ((uint32_t)b < 32 ? (uint32_t)b : 31))
QUICK(choose, b ^ ((a ^ b) & -(c & 1)))
QUICK(cut_to_32, (uint32_t)a)
QUICK(extend_32, (int32_t)a)
QUICK(float_of_whole, bits_of_float((float)(int32_t)a))
QUICK(float_of_half, bits_of_float((float)number_to_real(at->types[1], a)))
QUICK(add_floats, bits_of_float(float_of(a) + float_of(b)))
QUICK(subtract_floats, bits_of_float(float_of(a) - float_of(b)))
QUICK(multiply_floats, bits_of_float(float_of(a) * float_of(b)))
QUICK(fuse_floats, bits_of_float(fmaf(float_of(a), float_of(b), float_of(c))))
QUICK(add_doubles, bits_of_double(double_of(a) + double_of(b)))
QUICK(multiply_doubles, bits_of_double(double_of(a) * double_of(b)))
QUICK(fuse_doubles, bits_of_double(fma(double_of(a), double_of(b), double_of(c))))
COMPARES(compare_signed, (int32_t))
COMPARES(compare_unsigned, (uint32_t))
COMPARES(compare_long, (int64_t))
COMPARES(compare_floats, float_of)

#ifdef __x86_64__
__attribute__((target("avx2,fma")))
QUICK(fuse_floats_at_once, bits_of_float(fmaf(float_of(a), float_of(b), float_of(c))))
#endif

static const struct {
    const char *pattern;
    step *run;
} steps[] = {
    {"mov.[bsuf][136][624]", copy}, {"mov.pred", copy}, {"cvta.to.global.u64", copy},
    {"cvta.global.u64", copy}, {"add.[su]??", add}, {"sub.[su]??", subtract},
    {"m[ua][ld].lo.[su]32", multiply_add_32}, {"m[ua][ld].lo.[su]??", multiply_add},
    {"m[ua][ld].wide.s32", widen_signed}, {"m[ua][ld].wide.u32", widen_unsigned}, {"and.*", both},
    {"or.*", either}, {"xor.*", differ}, {"not.*", invert}, {"shl.b??", shift_left},
    {"shr.[bu]32", shift_right}, {"shr.s32", shift_right_signed}, {"selp.???", choose},
    {"cvt.u32.[su]64", cut_to_32}, {"cvt.[su]64.u32", cut_to_32}, {"cvt.[su]64.s32", extend_32},
    {"cvt.rn.f32.s32", float_of_whole}, {"cvt.f32.f16", float_of_half}, {"add.f32", add_floats},
    {"add.rn.f32", add_floats}, {"sub.f32", subtract_floats}, {"mul.f32", multiply_floats},
    {"mul.rn.f32", multiply_floats}, {"fma.rn.f32", fuse_floats}, {"add.f64", add_doubles},
    {"mul.f64", multiply_doubles}, {"fma.rn.f64", fuse_doubles}, {"setp.??.s32", compare_signed},
    {"setp.??.[bu]32", compare_unsigned}, {"setp.??.s64", compare_long},
    {"setp.??.f32", compare_floats}, {"setp.??u.f32", compare_floats},
};
/* clang-format on */

step *quick_step(const instruction *self)
{
    if (self->written != 1 || group_size(self, 1) != 1 || self->form->flow ||
        text_is(self->form->name, "mov.clock"))
        return NULL;
    for (size_t i = 0; i < COUNT(steps); i++) {
        if (*steps[i].pattern != *self->text || fnmatch(steps[i].pattern, self->text, 0) != 0)
            continue;
#ifdef __x86_64__
        if (steps[i].run == fuse_floats && __builtin_cpu_supports("avx2") &&
            __builtin_cpu_supports("fma"))
            return fuse_floats_at_once;
#endif
        return steps[i].run;
    }
    return NULL;
}
