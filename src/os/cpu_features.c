#include "os/cpu.h"

#include <stdbool.h>
#include <sys/auxv.h>

typedef struct {
    const char *name;
    bool present;
} feature;

strings cpu_features(pool *memory)
{
#if defined(__x86_64__)
#define HAS(name)                                                                                  \
    {                                                                                              \
        name, __builtin_cpu_supports(name)                                                         \
    }
    const feature known[] = {HAS("sse2"),       HAS("sse3"),      HAS("ssse3"),    HAS("sse4.1"),
                             HAS("sse4.2"),     HAS("avx"),       HAS("avx2"),     HAS("fma"),
                             HAS("avx512f"),    HAS("avx512bw"),  HAS("avx512dq"), HAS("avx512vl"),
                             HAS("avx512vnni"), HAS("avx512bf16")};
#elif defined(__aarch64__)
    unsigned long first = getauxval(AT_HWCAP), second = getauxval(AT_HWCAP2);
    const feature known[] = {{"neon", first & HWCAP_ASIMD},      {"fp16", first & HWCAP_ASIMDHP},
                             {"dotprod", first & HWCAP_ASIMDDP}, {"sve", first & HWCAP_SVE},
                             {"sve2", second & HWCAP2_SVE2},     {"i8mm", second & HWCAP2_I8MM},
                             {"bf16", second & HWCAP2_BF16}};
#else
    const feature known[] = {{"", false}};
#endif
    strings present = {0};
    for (size_t i = 0; i < COUNT(known); i++)
        if (known[i].present)
            PUSH(memory, present, known[i].name);
    return present;
}
