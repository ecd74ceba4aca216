/* The one clock that every host-side time comes from. */
#pragma once

#include <stdint.h>
#include <time.h>

static inline uint64_t myelin_clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * UINT64_C(1000000000) + (uint64_t)now.tv_nsec;
}

static inline uint64_t myelin_now_ns(void)
{
    return myelin_clock_ns(CLOCK_MONOTONIC);
}

static inline double myelin_now_us(void)
{
    return (double)myelin_now_ns() / 1e3;
}
