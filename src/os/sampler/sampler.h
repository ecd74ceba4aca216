/* A library that the runner preloads into a process that is not being timed. Each thread gets a
 * timer, whose signal records the thread's stack while the timed loop runs. */
#pragma once

#include "harness/common/samples.h"

#include <dlfcn.h>
#include <signal.h>

/* Programs ignore it by default, so one that is pending across an exec does no harm. */
#define SAMPLER_SIGNAL SIGURG

#define EXPORTED __attribute__((visibility("default")))
#define PER_THREAD _Thread_local __attribute__((tls_model("initial-exec")))

/* Sets `next` to the definition that the library hides. */
#define FIND_NEXT(name)                                                                            \
    static __typeof__(name) *next;                                                                 \
    if (!next)                                                                                     \
    next = (__typeof__(name) *)dlsym(RTLD_NEXT, #name)

/* The function of the C library in which the thread has just waited with the signal blocked. */
extern PER_THREAD void *volatile sampler_waited_in;

/* As common/samples.h describes it, or 0 for code that is in no file. */
uint64_t sampler_frame(myelin_samples *shared, const void *address);
