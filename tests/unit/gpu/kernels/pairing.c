#include "support.h"

#include "gpu/kernels/pairing.h"
#include "gpu/kernels/title.h"

#include <stdlib.h>

SUITE(pairing);

/* "k<4>=7 k<8>=9": instantiations of k, each with its code. A larger number is more code. */
static shipped_kernels side(const char *listed)
{
    shipped_kernels all = {0};
    strings items = text_split(mem, listed, " ");
    EACH (item, items) {
        strings parts = text_split(mem, *item, "=");
        const char *name = parts.at[0];
        kernel_title *title = pool_alloc(mem, 1, sizeof *title);
        *title = *title_parse(mem, pool_slice(mem, name, strcspn(name, "<")),
                              pool_format(mem, "void %s(float*)", name));
        title->stable = name;
        shipped_kernel *kernel = pool_alloc(mem, 1, sizeof *kernel);
        *kernel = (shipped_kernel){name, "sm_90", .code = strtoull(parts.at[1], NULL, 10),
                                   .title = title};
        kernel->code_bytes = (double)kernel->code;
        PUSH(mem, all, kernel);
    }
    return all;
}

/* The old code of each current kernel, with ? for a guess and - for none. */
static const char *paired(const char *old, const char *current)
{
    shipped_kernels now = side(current);
    strings found = {0};
    pairing_by_name(side(old), now);
    EACH (each, now)
        PUSH(mem, found,
             (*each)->was
                 ? pool_format(mem, "%g%s", (*each)->was->code_bytes, (*each)->is_guess ? "?" : "")
                 : "-");
    return text_join(mem, found, " ");
}

Test(pairing, follows_a_template_that_gains_or_loses_parameters)
{
    cr_assert_str_eq(paired("k<4>=10 k<8>=50", "k<8,true>=11 k<4,true>=51"), "50 10");
    cr_assert_str_eq(paired("k<4>=10 k<8>=50", "k<8,4>=51 k<8,8>=11"), "10 50");
    cr_assert_str_eq(paired("k<4,true>=10 k<8,true>=50", "k<8>=11 k<4>=51"), "50 10");
    cr_assert_str_eq(paired("k<true>=10 k<false>=50", "k<(mode)0>=11 k<(mode)1>=51"), "50 10");
    cr_assert_str_eq(paired("k=10", "k<float>=11 k<double>=30"), "10 10?");
}

Test(pairing, takes_a_new_variant_or_an_unclear_order_for_a_guess)
{
    cr_assert_str_eq(paired("k<4>=10", "k<4,true>=90 k<4,false>=10"), "10? 10");
    cr_assert_str_eq(paired("k<1>=10 k<2>=50", "k<1,2>=11 k<2,1>=51"), "10? 50?");
    cr_assert_str_eq(paired("k<4>=10", "k<48>=90"), "-");
    cr_assert_str_eq(paired("k<4>=10", "k<4>=10 k<8>=90"), "10 -");
}

Test(pairing, goes_by_code_only_where_names_do_not_say)
{
    cr_assert_str_eq(paired("a=10 b=50", "d=50 c=10 e=70"), "50 10 -");
    cr_assert_str_eq(paired("k<1,2>=10 k<2,1>=50", "k<1,2>=50 k<2,1>=10"), "50 10");
    /* A fast path that has fallen back to its sibling's code. */
    cr_assert_str_eq(paired("k<true>=10 k<false>=50", "k<true>=50 k<false>=50"), "10 50");
}

Test(pairing, keeps_namesakes_from_different_files_apart)
{
    cr_assert_str_eq(paired("k=10 k=50", "k=51 k=10"), "50 10");
    cr_assert_str_eq(paired("k=10 k=50", "k=60 k=11"), "10 50");
    cr_assert_str_eq(paired("k=10 k=10", "k=10 k=90"), "10 10");
    cr_assert_str_eq(paired("k=10", "k=90 k=10"), "10? 10");
}

Test(pairing, finds_a_parameter_that_is_added_at_any_place)
{
    uint64_t state = 14;
    for (int trial = 0; trial < 200; trial++) {
        int arity = 1 + (int)(uniform(&state) * 5), added = (int)(uniform(&state) * (arity + 1));
        const char *old = "", *current = "", *expected = "";
        for (int kernel = 1; kernel <= 6; kernel++) {
            strings before = {0}, after = {0};
            for (int at = 0; at <= arity; at++) {
                const char *value =
                    pool_format(mem, "%d", at ? (int)(uniform(&state) * 3) : kernel);
                if (at == added)
                    PUSH(mem, after, "float");
                if (at < arity) {
                    PUSH(mem, before, value);
                    PUSH(mem, after, value);
                }
            }
            old = pool_format(mem, "k<%s>=%d %s", text_join(mem, before, ","), kernel, old);
            current =
                pool_format(mem, "%s k<%s>=%d", current, text_join(mem, after, ","), 100 - kernel);
            expected = pool_format(mem, "%s %d", expected, kernel);
        }
        cr_assert_str_eq(paired(old, current), expected + 1, "%s became %s", old, current);
    }
}

Test(pairing, names_a_kernel_as_its_author_wrote_it)
{
    const kernel_title *title = title_parse(mem, "_ZN2ns7mul_matEv",
                                            "void ns::mul_mat<(anonymous namespace)::pair<8, 2>, "
                                            "&_INTERNAL_1f_4_k_cu::add, true>(void (*)(int), int)");
    cr_assert_str_eq(title->name, "ns::mul_mat<pair<8, 2>, &add, true>");
    cr_assert_str_eq(title->parameters, "(void (*)(int), int)");
    cr_assert_eq(title->arguments.count, 3);
    cr_assert_str_eq(title_parse(mem, "k", "k<cub::CUB_3_SM_860::sum, ns::CUB_ONE>()")->name,
                     "k<cub::sum, ns::CUB_ONE>");
    cr_assert_str_eq(title_parse(mem, "plain", "plain")->name, "plain");
}
