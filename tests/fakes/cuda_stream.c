/* The stand-in's streams. Time is a counter that launches advance, and every call goes to the file
 * calls-<board>, with a "*" while the blocker is holding a stream. Ordinary streams and the default
 * one wait for each other, so they share a queue; a non-blocking stream has its own. */
#include "cuda_state.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    double now_us;
    double pending_us; /* of work that nothing has waited for */
} queue;

/* A stream or an event. */
typedef struct {
    unsigned resets; /* when it was made */
    queue *on;
    queue own;
    double at_us;
} handle;

enum { HANDLES = 65536, PAGE = 4096, NON_BLOCKING = 1, LAUNCHES_TO_BE_BUSY = 1000 };

static handle handles[HANDLES];
static size_t handle_count;
static queue ordinary, *held, *side;
static volatile unsigned *blocker; /* its flags, until it has ended */
static void *pinned;
static unsigned resets, untimed_launches;
static bool faulted, loaded;

static handle *new_handle(void)
{
    handle *made = &handles[handle_count++ % HANDLES];
    *made = (handle){.resets = resets, .on = &ordinary};
    return made;
}

/* The driver does not check its handles, so one from before a reset is a crash. */
static queue *queue_of(const handle *used)
{
    if (used && used->resets != resets)
        abort();
    return used ? used->on : &ordinary;
}

void forget_resources(void)
{
    if (pinned)
        mprotect(pinned, PAGE, PROT_NONE);
    pinned = NULL;
    blocker = NULL;
    loaded = false;
    resets++;
}

static unsigned note(const char *call)
{
    FILE *file = quirk("unlogged") ? NULL : state_file("calls", current, "a");
    if (file) {
        fprintf(file, "%s%s\n", call, blocker && !blocker[0] ? "*" : "");
        fclose(file);
    }
    return faulted ? 700 : 0;
}

/* Waiting behind a blocker that nobody has released ends only by its timeout. */
static void wait_for(queue *which)
{
    which->pending_us = 0;
    if (which != held)
        return;
    if (blocker && !blocker[0]) {
        blocker[1] = 1;
        which->now_us += 1e5;
    }
    blocker = NULL;
}

unsigned cuStreamSynchronize(handle *stream)
{
    unsigned result = note("wait");
    wait_for(queue_of(stream));
    return result;
}

/* Work that is left on a non-blocking stream takes real time, up to a millisecond. So does the call
 * itself, with "sync_us". */
unsigned cuCtxSynchronize(void)
{
    if (context_error())
        return context_error();
    unsigned result = note("wait");
    if (quirk("sync_us"))
        usleep((useconds_t)quirk_value("sync_us", 0));
    if (side && side->pending_us > 0) {
        usleep((useconds_t)(side->pending_us < 1e3 ? side->pending_us : 1e3));
        ordinary.now_us += side->pending_us;
    }
    wait_for(&ordinary);
    if (side)
        wait_for(side);
    return result;
}

/* A user's kernel: it faults if its time is negative. The first one loads its module, which waits
 * for the device, and one that is not queued behind the blocker starts 5 us late. */
void fakeLaunch(handle *stream, double microseconds)
{
    queue *on = queue_of(stream);
    if (!loaded && blocker)
        cuCtxSynchronize();
    loaded = true;
    note(stream ? "work" : "stray-work");
    faulted |= microseconds < 0;
    if (++untimed_launches == LAUNCHES_TO_BE_BUSY)
        become_busy();
    microseconds *= has_hidden_neighbour(current) ? 2 : 1;
    on->now_us += microseconds + (blocker ? 0 : 5);
    on->pending_us += microseconds;
    side = on == &ordinary ? side : on;
}

unsigned cuLaunchKernel(const char *name, unsigned blocks, unsigned y, unsigned z, unsigned threads,
                        unsigned ty, unsigned tz, unsigned shared, handle *stream, void **arguments,
                        void **extra)
{
    unsigned result = note(name);
    double count = (double)*(uint64_t *)arguments[1];
    if (strcmp(name, "myelin_block") == 0) {
        memcpy((void *)&blocker, arguments[0], sizeof blocker);
        held = queue_of(stream);
        side = held == &ordinary ? side : held;
    } else { /* 60 TFLOP/s and 3000 GB/s */
        queue_of(stream)->now_us += strcmp(name, "myelin_copy") == 0
                                        ? 32.0 * blocks * threads / 3e6
                                        : 128 * count * blocks * threads / 60e6;
    }
    return result;
}

unsigned cuMemsetD8Async(unsigned long long pointer, unsigned char value, size_t bytes,
                         handle *stream)
{
    queue_of(stream)->now_us += 30;
    return note(bytes == 50 * MIB ? "flush" : "partial-flush");
}

unsigned cuStreamCreate(handle **made, unsigned flags)
{
    if (context_error())
        return context_error();
    *made = new_handle();
    if (flags & NON_BLOCKING)
        (*made)->on = &(*made)->own;
    return 0;
}

unsigned cuStreamDestroy_v2(handle *stream)
{
    queue_of(stream);
    return 0;
}

unsigned cuStreamWaitEvent(handle *stream, handle *event, unsigned flags)
{
    queue *on = queue_of(stream);
    on->now_us = on->now_us > event->at_us ? on->now_us : event->at_us;
    queue_of(event)->pending_us = 0;
    return 0;
}

unsigned cuEventCreate(handle **made, unsigned flags)
{
    *made = new_handle();
    return context_error();
}

/* "event_us" is how far apart two events are with nothing between them. */
unsigned cuEventRecord(handle *event, handle *stream)
{
    queue_of(event);
    event->on = queue_of(stream);
    event->at_us = event->on->now_us += quirk_value("event_us", 0);
    untimed_launches = 0;
    note("event");
    return 0;
}

/* "tick_us" is the step in which the card counts. */
unsigned cuEventElapsedTime(float *milliseconds, const handle *start, const handle *stop)
{
    double tick_us = quirk_value("tick_us", 0), time_us = stop->at_us - start->at_us;
    if (tick_us > 0)
        time_us = tick_us *
                  (double)((int64_t)(stop->at_us / tick_us) - (int64_t)(start->at_us / tick_us));
    *milliseconds = (float)(time_us / 1e3);
    return blocker ? 600 : 0;
}

unsigned cuEventDestroy_v2(handle *event)
{
    queue_of(event);
    return 0;
}

/* The text is kept, for a test to give to the real ptxas. */
unsigned cuModuleLoadData(const char **module, const char *ptx)
{
    FILE *file = quirk("unlogged") ? NULL : state_file("module", current, "w");
    if (file) {
        fputs(ptx, file);
        fclose(file);
    }
    *module = ptx;
    return context_error();
}

unsigned cuModuleGetFunction(const char **function, const char *module, const char *name)
{
    *function = name;
    return strstr(module, name) ? 0 : 500;
}

unsigned cuModuleUnload(void *module)
{
    return 0;
}

unsigned cuMemHostAlloc(void **made, size_t bytes, unsigned flags)
{
    *made = pinned = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return flags == 2 ? 0 : 1;
}

unsigned cuMemHostGetDevicePointer_v2(uintptr_t *address, void *host, unsigned flags)
{
    *address = (uintptr_t)host;
    return 0;
}

unsigned cuMemFreeHost(void *host)
{
    if (host != pinned)
        return 1;
    pinned = NULL;
    return (unsigned)munmap(host, PAGE);
}
