/* The twin of loops_google.cpp. */
#include "chain.h"

#include <myelin.h>

MYELIN_BENCHMARK(empty, b)
{
    uint64_t value = 1;
    while (myelin_next(b))
        myelin_keep(&value);
}

MYELIN_BENCHMARK(steady, b)
{
    uint64_t value = 1;
    while (myelin_next(b)) {
        value = chain(value, 11000);
        myelin_keep(&value);
    }
}
