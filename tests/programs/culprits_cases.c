#include "culprits.h"

#include <myelin.h>

#include <stdlib.h>
#include <string.h>

/* Input that the code does not show: a program whose path has "more" in it gets more. */
static int64_t input_steps;

MYELIN_BENCHMARK(plain, b)
{
    uint64_t value = (uint64_t)myelin_dim(b, "start", 1);
    while (myelin_next(b))
        value = work(value, input_steps);
    myelin_keep(&value);
}

MYELIN_BENCHMARK(paused, b)
{
    uint64_t value = nap(1);
    while (myelin_next(b)) {
        myelin_pause(b);
        value = work(value, input_steps);
        myelin_resume(b);
        value = scan(value);
    }
    value = work(value, 1000000);
    myelin_keep(&value);
}

MYELIN_BENCHMARK(threaded, b)
{
    uint64_t value = 1;
    while (myelin_next(b))
        value = delegate(value);
    myelin_keep(&value);
}

MYELIN_BENCHMARK(sleepy, b)
{
    uint64_t value = 1;
    while (myelin_next(b))
        value = nap(value);
    myelin_keep(&value);
}

int main(int argc, char **argv)
{
    input_steps = strstr(argv[0], "more") ? 24000 : 4000;
    if (getenv("MYELIN_SAMPLES") && getenv("CRASH_WHEN_SAMPLED"))
        abort();
    return myelin_main(argc, argv);
}
