/* The workloads with a timer of their own, which prints the best of a few tries. */
#include "work.h"

#include <stdio.h>
#include <time.h>

static double now_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void measure(const char *name, size_t (*work)(void))
{
    double best_us = 1e18;
    for (int tries = 0; tries < 10; tries++) {
        double began_us = now_us();
        work_iterate(work);
        double took_us = now_us() - began_us;
        best_us = took_us < best_us ? took_us : best_us;
    }
    printf("%s: %.2f us\n", name, best_us);
}

int main(void)
{
    work_prepare(4);
#define MEASURE(name) measure(#name, name);
    WORKLOADS(MEASURE)
    return 0;
}
