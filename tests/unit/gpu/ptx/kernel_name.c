#include "support.h"

#include "gpu/ptx/kernel_name.h"

SUITE(kernel_name);

Test(kernel_name, is_qualified_and_has_no_arguments_or_stamps)
{
    static const char *const cases[][2] = {
        {"gemv", "gemv"},
        {"_Z4gemvILi4EEvPf", "gemv"},
        {"_ZL5localPf", "local"},
        {"_ZN3cub17CUB_300001_SM_9006detail11EmptyKernelIvEEvv", "cub::detail::EmptyKernel"},
        {"_ZN2ns36_GLOBAL__N__1a2b3c4d_4_a_cu_5e6f7a8b1kEv", "ns::k"},
        {"__nv_static_25__1a2b3c4d_4_a_cu_5e6f7a8b__Z1kPf", "k"},
        {"void at::(anonymous namespace)::fill<float, a::b>(int)", "at::fill"},
        {"_Z99short", "_Z99short"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        cr_assert_str_eq(kernel_plain_name(mem, cases[i][0]), cases[i][1]);
}

Test(kernel_name, a_new_library_version_is_no_rename)
{
    cr_assert_str_eq(
        kernel_stable_symbol(
            mem, "_ZN3cub17CUB_300001_SM_9001kIN6thrust23THRUST_300001_SM_900_NS1aEEEvv"),
        kernel_stable_symbol(mem,
                             "_ZN3cub17CUB_200500_900_NS1kIN6thrust20THRUST_200500_900_NS1aEEEvv"));
    cr_assert_str_neq(kernel_stable_symbol(mem, "_Z1kILi16EEvv"),
                      kernel_stable_symbol(mem, "_Z1kILi32EEvv"));
}
