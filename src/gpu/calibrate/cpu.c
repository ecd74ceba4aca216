#include "gpu/calibrate/calibrate.h"

#include "gpu/calibrate/peak_kernels.h"
#include "harness/common/clock.h"
#include "os/cpu.h"
#include "os/host.h"
#include "os/thread.h"
#include "util/text.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Each of the four measurements takes the best of the rounds that fit in this time. */
#define MEASURE_US 400e3
/* A virtual machine can take seconds to back a gigabyte that it has never used. */
#define TOUCH_US 700e3
#define HUGE_PAGE (2 * MIB)
enum { STEPS = 1000000 };

typedef struct {
    peak_kernels kernels;
    size_t slice_bytes; /* 0 to compute */
    _Atomic size_t touched_bytes;
    size_t threads;
    pthread_barrier_t barrier;
    bool finished;
    double best; /* operations or bytes each nanosecond, over all threads */
} team;

typedef struct {
    team *shared;
    int cpu;
    bool leads;
    char *slice;
    pthread_t thread;
} member;

/* Returns how much of the slice there was time for: a quarter at least, to stay beyond the cache.
 */
static size_t touch(char *slice, size_t bytes)
{
    size_t done = 0;
    for (double end_us = myelin_now_us() + TOUCH_US;
         done < bytes && (done < bytes / 4 || myelin_now_us() < end_us); done += HUGE_PAGE)
        memset(slice + done, 1, HUGE_PAGE);
    return done;
}

/* A round lasts until its slowest thread is done, so threads that took turns gain nothing. */
static void *work(void *context)
{
    member *self = context;
    team *shared = self->shared;
    myelin_pin(self->cpu);
    /* Touched here, so that the pages are in this thread's own node. */
    size_t bytes = touch(self->slice, shared->slice_bytes);
    shared->touched_bytes += bytes;
    pthread_barrier_wait(&shared->barrier);
    for (double end_us = myelin_now_us() + MEASURE_US; !shared->finished;) {
        double began_us = myelin_now_us(), amount = (double)shared->touched_bytes;
        pthread_barrier_wait(&shared->barrier);
        if (bytes)
            shared->kernels.load(self->slice, bytes);
        else
            amount = shared->kernels.compute(STEPS) * (double)shared->threads;
        pthread_barrier_wait(&shared->barrier);
        if (self->leads) {
            shared->best = fmax(shared->best, amount / (myelin_now_us() - began_us) / 1e3);
            shared->finished = myelin_now_us() > end_us;
        }
        pthread_barrier_wait(&shared->barrier);
    }
    return NULL;
}

static double measure(pool *memory, size_t threads, size_t bytes)
{
    team shared = {.kernels = peak_kernels_choose(),
                   .threads = threads,
                   .slice_bytes = bytes ? (bytes / threads / HUGE_PAGE + 1) * HUGE_PAGE : 0};
    char *area = allocated(aligned_alloc(HUGE_PAGE, threads * shared.slice_bytes + HUGE_PAGE));
    cpu_prefer_huge_pages(area, threads * shared.slice_bytes);
    cpu_numbers allowed = cpu_allowed(memory);
    pthread_barrier_init(&shared.barrier, NULL, (unsigned)threads);
    member *members = pool_alloc(memory, threads, sizeof *members);
    for (size_t i = 0; i < threads; i++) {
        members[i] = (member){.shared = &shared,
                              .cpu = allowed.at[i % allowed.count],
                              .leads = !i,
                              .slice = area + i * shared.slice_bytes};
        /* The only failure is a lack of resources. */
        allocated(pthread_create(&members[i].thread, NULL, work, &members[i]) ? NULL : members);
    }
    for (size_t i = 0; i < threads; i++)
        pthread_join(members[i].thread, NULL);
    pthread_barrier_destroy(&shared.barrier);
    free(area);
    return shared.best;
}

static void describe(pool *memory, cpu_description found, profile *into)
{
    const char *vendor = found.vendor, *model = host_identify(memory).model;
    into->vendor = text_is(vendor, "GenuineIntel")   ? "Intel"
                   : text_is(vendor, "AuthenticAMD") ? "AMD"
                   : vendor                          ? vendor
                                                     : "Unknown";
    into->model = model ? model : "Unknown";
    into->simd = peak_kernels_choose().simd;
    into->ghz = found.base_ghz;
    into->cores = ceil(into->threads / (found.has_two_threads_per_core ? 2 : 1));
}

bool calibrate_cpu(pool *memory, profile *into, fault *error)
{
    cpu_allowance usable = cpu_usable(memory);
    cpu_description found = cpu_describe(memory);
    size_t threads = (size_t)usable.cores;
    /* Well beyond the last cache, of which a large processor has one for each group of cores. */
    double cache = fmax(found.last_cache_bytes, 32.0 * MIB),
           most = fmin(usable.memory_bytes / 4, 4096.0 * MIB);
    size_t for_one = (size_t)fmin(fmin(8 * cache, 1024.0 * MIB), most),
           for_all = (size_t)fmin(fmax((double)for_one, usable.cores * 32 * MIB), most);
    into->threads = usable.cores;
    describe(memory, found, into);
    into->single_gflops = measure(memory, 1, 0);
    into->single_gbps = measure(memory, 1, for_one);
    into->gflops = fmax(into->single_gflops, threads > 1 ? measure(memory, threads, 0) : 0);
    into->gbps = fmax(into->single_gbps, threads > 1 ? measure(memory, threads, for_all) : 0);
    into->intensity = into->gflops / into->gbps;
    return isfinite(into->intensity) ||
           FAIL(error, "the clock did not advance, so nothing could be measured");
}
