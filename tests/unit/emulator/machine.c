#include "support.h"

#include "emulator/body.h"
#include "emulator/cost.h"
#include "emulator/launches.h"
#include "emulator/traffic.h"

#include <fenv.h>

SUITE(emulator);

enum { SPAN = 1 << 22, DATA = 1 << 20 };

static device gpu;
static uint64_t *data;

/* The body has %lane, the address `data`, %at for its lane's 32 bytes there, and registers of each
 * size. */
static kernel_code *load(const char *body)
{
    if (!data) {
        gpu = (device){{mem, pool_alloc(mem, SPAN, 1), UINT64_C(1) << 32, SPAN},
                       gpu_model_for(86),
                       caches_new(mem),
                       .budget = 100000000,
                       .block_limit = 100000};
        data = (uint64_t *)heap_allocate(&gpu.memory, DATA, MEMORY_DEVICE)->bytes;
    }
    module *code = module_new(mem, &gpu.memory);
    const char *text = pool_format(
        mem,
        ".entry k(.param .u64 first) { .shared .align 16 .b8 tile[16384]; .reg .pred p<4>; .reg "
        ".b16 h<4>;\n"
        ".reg .b32 %%lane, r<8>; .reg .b64 data, %%at, d<4>; ld.param.u64 data, [first];\n"
        "mov.u32 %%lane, %%laneid; mad.wide.u32 %%at, %%lane, 32, data;\n%s }",
        body);
    return module_add(code, text, &err) ? kernel_load(code, "k", &err) : NULL;
}

static launch_result run(kernel_code *kernel, uint64_t threads)
{
    assert_ok(kernel);
    launch asked = {
        kernel, {1, 1, 1}, {threads, 1, 1}, 0, (uint8_t *)&gpu.memory.all.at[0]->address, 1, false};
    return launcher_run(launcher_new(mem, &gpu), mem, &asked);
}

static double counted(const char *body, count_kind kind)
{
    launch_result ran = run(load(body), 32);
    cr_assert_not(ran.ending, "%s", ran.why);
    return ran.used.counts[kind];
}

static uint64_t odd_value(uint64_t *seed)
{
    static const uint64_t edges[] = {0,         1,          31,         32,         63,
                                     64,        INT32_MAX,  0x80000000, UINT32_MAX, UINT64_MAX,
                                     INT64_MAX, 0x7f800000, 0x7fc00000, 0x7c00};
    uint64_t any = (uint64_t)(uniform(seed) * 0x1p32) << 32 | (uint64_t)(uniform(seed) * 0x1p32);
    return uniform(seed) < 0.4 ? edges[any % COUNT(edges)] : any;
}

Test(emulator, quick_steps_give_what_the_general_ones_do)
{
    strings forms = text_split(mem,
                               "mov.b16 h0, h1;mov.f64 d0, d1;add.s16 h0, h1, -3;add.s32 r0, r1, "
                               "r2;sub.u64 d0, d1, d2;mul.lo.s32 r0, r1, r2;"
                               "mad.lo.s32 r0, r1, r2, r3;mad.lo.s64 d0, d1, d2, d3;mul.lo.s16 h0, "
                               "h1, h2;mul.wide.s32 d0, r1, r2;"
                               "mad.wide.u32 d0, r1, r2, d3;and.b32 r0, r1, -8;or.b64 d0, d1, "
                               "d2;xor.b16 h0, h1, h2;not.b32 r0, r1;"
                               "shl.b32 r0, r1, r2;shl.b64 d0, d1, r2;shl.b16 h0, h1, r2;shr.u32 "
                               "r0, r1, r2;shr.s32 r0, r1, r2;"
                               "selp.b32 r0, r1, -1, p1;cvt.u32.u64 r0, d1;cvt.u64.u32 d0, "
                               "r1;cvt.s64.s32 d0, r1;cvt.rn.f32.s32 r0, r1;"
                               "cvt.f32.f16 r0, h1;add.f32 r0, r1, r2;sub.f32 r0, r1, "
                               "r2;mul.rn.f32 r0, r1, r2;fma.rn.f32 r0, r1, r2, r3;"
                               "add.f64 d0, d1, d2;mul.f64 d0, d1, d2;fma.rn.f64 d0, d1, d2, "
                               "d3;setp.lt.s32 p0, r1, r2;setp.hs.u32 p0, r1, r2;"
                               "setp.ne.b32 p0, r1, r2;setp.le.s64 p0, d1, d2;setp.ne.f32 p0, r1, "
                               "r2;setp.geu.f32 p0, r1, r2",
                               ";");
    uint64_t seed = 5, inputs[4 * LANES], quick[4 * LANES];
    EACH (text, forms) {
        kernel_code *kernel =
            load(pool_format(mem,
                             "ld.global.v2.u64 {d1, d2}, [%%at]; ld.global.u64 d3, [%%at+16]; "
                             "ld.global.u32 r1, [%%at]; ld.global.u32 r2, [%%at+8];"
                             "ld.global.u32 r3, [%%at+16]; ld.global.u16 h1, [%%at]; ld.global.u16 "
                             "h2, [%%at+8]; setp.lt.s16 p1, h1, h2;"
                             "setp.ne.u32 p2, %%lane, 7; @p2 %s; st.global.u64 [%%at], d0; "
                             "st.global.v2.u32 [%%at+8], {r0, r0};"
                             "selp.u16 h3, 1, h0, p0; st.global.u16 [%%at+16], h3;",
                             *text));
        assert_ok(kernel);
        instruction *at = kernel->entry->code.at;
        while (at->guard == SLOT_SINK)
            at++;
        step *fast = at->run;
        cr_assert(fast != at->form->run, "%s", *text);
        for (int round = 0; round < 40; round++) {
            for (size_t i = 0; i < COUNT(inputs); i++)
                inputs[i] = odd_value(&seed);
            for (int way = 0; way < 2; way++) {
                memcpy(quick, data, sizeof quick);
                memcpy(data, inputs, sizeof inputs);
                at->run = way ? at->form->run : fast;
                cr_assert_not(run(kernel, 32).ending);
            }
            cr_assert_arr_eq(data, quick, sizeof quick, "%s", *text);
        }
    }
}

Test(emulator, narrow_reals_round_to_a_neighbour_and_ties_to_even)
{
    strings narrow = STRINGS("f16", "bf16", "e4m3", "e5m2");
    EACH (name, narrow) {
        const number_type *type = number_type_named(*name);
        uint64_t code = 0, sign = UINT64_C(1) << (type->bits - 1);
        for (; isfinite(number_to_real(type, code + 1)); code++) {
            double low = number_to_real(type, code), high = number_to_real(type, code + 1),
                   middle = (low + high) / 2;
            bool is_right = low < high && number_from_real(type, low, false) == code &&
                            number_from_real(type, middle, false) == code + code % 2 &&
                            number_from_real(type, -nextafter(middle, 0), false) == (code | sign);
            fesetround(FE_UPWARD);
            is_right &= number_from_real(type, middle, false) == code + 1 &&
                        number_from_real(type, -middle, false) == (code | sign);
            fesetround(FE_TONEAREST);
            if (!is_right)
                cr_assert_fail("%s %llx", *name, (unsigned long long)code);
        }
        cr_assert_eq(number_from_real(type, 1e300, true), code);
        cr_assert_eq(number_from_real(type, 1e300, false), code + 1);
    }
    cr_assert_eq(number_to_real(number_type_named("f16"), 0x7bff), 65504);
    cr_assert_eq(number_to_real(number_type_named("f16"), 1), 0x1p-24);
    cr_assert_eq(number_to_real(number_type_named("e4m3"), 0x7e), 448);
}

/* Beside the definitions themselves, for random addresses. */
Test(emulator, sectors_and_wavefronts_are_the_distinct_ones)
{
    kernel_code *kernel = load("ld.global.u64 d0, [%at]; add.s64 d1, data, d0; ld.global.u32 r0, "
                               "[d1+4096]; ld.shared.u32 r1, [d0];");
    uint64_t seed = 9;
    for (int round = 0; round < 300; round++) {
        uint64_t stride = 1 + (uint64_t)(uniform(&seed) * 64),
                 threads = round % 2 ? 32 : 1 + (uint64_t)(uniform(&seed) * 32);
        unsigned sectors = 0, in_bank[32] = {0}, deepest = 0;
        for (size_t lane = 0; lane < threads; lane++) {
            uint64_t own = data[4 * lane] = round % 3 ? 4 * stride * (uint64_t)(uniform(&seed) * 60)
                                                      : 4 * (stride + stride % 3 * lane);
            bool is_new_sector = true, is_new_word = true;
            for (size_t other = 0; other < lane; other++) {
                is_new_sector &= data[4 * other] / 32 != own / 32;
                is_new_word &= data[4 * other] != own;
            }
            sectors += is_new_sector;
            in_bank[own / 4 % 32] += is_new_word;
            deepest = in_bank[own / 4 % 32] > deepest ? in_bank[own / 4 % 32] : deepest;
        }
        usage used = run(kernel, threads).used;
        cr_assert_eq(used.counts[COUNT_LOAD_SECTORS], threads + sectors);
        cr_assert_eq(used.counts[COUNT_WAVEFRONTS], deepest);
    }
}

Test(emulator, wide_shared_accesses_go_by_parts_of_a_warp)
{
    cr_assert_eq(counted("mul.lo.u32 r0, %lane, 16; ld.shared.v4.u32 {r1, r2, r3, r4}, [r0];",
                         COUNT_WAVEFRONTS),
                 4);
    cr_assert_eq(counted("mul.lo.u32 r0, %lane, 128; ld.shared.v4.u32 {r1, r2, r3, r4}, [r0];",
                         COUNT_WAVEFRONTS),
                 32);
    cr_assert_eq(counted("ld.shared.v4.u32 {r1, r2, r3, r4}, [tile];", COUNT_WAVEFRONTS), 2);
    const char *pair = "mul.lo.u32 r0, %lane, 8; ld.shared.u32 r1, [r0]; ld.shared.u32 r2, [r0+4];";
    cr_assert_eq(counted(pair, COUNT_WAVEFRONTS), 4);
    cr_assert_eq(counted(pair, USE_L1), 2, "ptxas makes one load of them");
}

Test(emulator, lanes_meet_again_wherever_their_code_lies)
{
    const char *late = "setp.lt.u32 p0, %lane, 4; @p0 bra cold; join: st.global.u32 [data], 1; "
                       "ret; cold: neg.s32 r0, r0; bra join;",
               *loop = "top: setp.ge.u32 p0, r0, %lane; @!p0 bra on; st.global.u32 [data], 1; ret; "
                       "on: add.s32 r0, r0, 1; bra top;";
    cr_assert_eq(counted(late, COUNT_STORE_SECTORS), 1);
    cr_assert_eq(counted(late, COUNT_INSTRUCTIONS), 3 + 6);
    cr_assert_eq(counted(late, COUNT_DIVERGENT_BRANCHES), 1);
    cr_assert_eq(counted(loop, COUNT_STORE_SECTORS), 1);
    cr_assert_eq(counted(loop, COUNT_DIVERGENT_BRANCHES), 31);
}

Test(emulator, what_never_ends_is_stopped)
{
    assert_has(run(load("top: add.s32 r0, r0, 1; bra top;"), 32).why, "spins, or runs too long");
    assert_has(run(load("mov.u32 r0, %warpid; bar.sync r0;"), 64).why,
               "waits for ever at a barrier");
}

Test(emulator, an_unknown_instruction_matters_only_when_it_is_reached)
{
    cr_assert_not(run(load("@p0 wgmma.fence.sync.aligned;"), 32).ending);
    strings unknown =
        STRINGS("wgmma.fence.sync.aligned", "add.odd.s32 r0, r0, 1", "mov.u32 r0, %clusterid.x",
                "min.f32 r0, r1, r2, r3", "prmt.b32.f4e r0, r1, r2, r3",
                "mma.sync.aligned.m8n8k4.row.col.f32.f16.f16.f32 {r0}, {r1}, {r2}, {r3}");
    EACH (text, unknown) {
        launch_result ran = run(load(pool_format(mem, "%s;", *text)), 32);
        cr_assert_eq(ran.ending, LAUNCH_LACKS, "%s", *text);
        assert_has(ran.why, pool_slice(mem, *text, strcspn(*text, " ")));
    }
    assert_refused(load("bra nowhere;"), "no label nowhere");
    assert_refused(load("\n.reg .b32 [;"), "line 5 of its PTX");
}

Test(emulator, allocations_never_meet)
{
    heap all = {mem, pool_alloc(mem, SPAN, 1), 1 << 30, SPAN};
    uint64_t seed = 3;
    for (int round = 0; round < 5000; round++) {
        if (all.all.count > 30) {
            uint64_t gone = all.all.at[(size_t)(uniform(&seed) * 30)]->address;
            cr_assert(heap_free(&all, gone) && !heap_free(&all, gone) && !heap_find(&all, gone, 1));
        }
        const allocation *made =
            heap_allocate(&all, 1 + (uint64_t)(uniform(&seed) * 20000), MEMORY_DEVICE);
        cr_assert(made && made->address % 256 == 0 &&
                  heap_find(&all, made->address, made->size) == made);
        cr_assert_not(heap_find(&all, made->address - 256, 1) ||
                      heap_find(&all, made->address + made->size, 1) ||
                      heap_find(&all, made->address + 2 * made->size, 1));
    }
}
