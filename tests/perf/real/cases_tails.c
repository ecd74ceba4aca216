/* Heavy tails that are the same on both sides, so that each total scatters widely. */
#include "work.h"

#include <myelin.h>
#include <sys/random.h>

static uint64_t any_number(void)
{
    uint64_t number = 0;
    return getrandom(&number, sizeof number, 0) > 0 ? number : 0;
}

static void unpack(int times)
{
    for (size_t sum = 0; times; times--) {
        sum += work_iterate(lz4_unpack);
        myelin_keep(&sum);
    }
}

MYELIN_BENCHMARK(slow_calls, b)
{
    work_prepare(1);
    for (uint64_t state = any_number(); myelin_next(b); state = state * 6364136223846793005 + 1)
        unpack((state >> 32) % 200 ? 1 : 200);
}

MYELIN_BENCHMARK(slow_processes, b)
{
    work_prepare(1);
    for (int times = any_number() % 4 ? 1 : 20; myelin_next(b);)
        unpack(times);
}
