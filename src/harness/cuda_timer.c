#include "harness/cuda_timer.h"

#include "harness/common/clock.h"
#include "harness/common/summary.h"
#include "harness/cuda_gear.h"

/* A body that waits for the device would wait for the blocker for ever, so that gives up. */
#define BLOCK_TIMEOUT_NS 100000000ULL
/* One timeout may be a module that loaded late, or a pause of the host. */
enum { TIMEOUTS_TO_GIVE_UP = 2 };

/* Two signs show that a body's work is not on the timed stream. How either looks for a sound body
 * depends on the card and the driver, so a suspect is held against iterations that do nothing.
 *
 * First, the events are no further apart than with nothing between them. Some cards count in whole
 * microseconds, so means are compared, and each time is clipped so that one interruption can't make
 * up for the rest. */
#define SURELY_WORK_US 20.0
#define LEAST_WORK_US 0.5

/* Second, the device is still at work when the stream is done. That is timed on the host, so it
 * takes a clear and regular delay to count. The first iterations may do work of their own, such as
 * capturing a graph. */
#define CLEAR_DELAY_US 20.0
#define CLEAR_DELAY_SHARE 0.1
enum { FIRST_PROBED = 3, FEWEST_PROBES = 5 };

#define ADVICE                                                                                     \
    "launch on myelin_cuda_stream(), make it wait for the other stream, or time that one with "    \
    "myelin_use_cuda_stream()"

void myelin_cuda_mark(myelin_entry *entry)
{
    const myelin_cuda_gear *gear = entry->cuda;
    struct CUevent_st *event = myelin_cuda_event(entry, entry->timer.recorded++);
    if (event)
        myelin_cuda_succeeded(entry, gear->driver->event_record(event, gear->stream),
                              "cuEventRecord");
}

void myelin_cuda_begin(myelin_entry *entry)
{
    myelin_cuda_gear *gear = entry->cuda;
    myelin_cuda_timer *self = &entry->timer;
    const myelin_cuda *driver = gear->driver;
    if (!self->begun && !myelin_cuda_equip(entry))
        return;
    /* The first iteration runs free, because loading a module waits for the device. */
    self->blocked = self->begun++ && !entry->unblocked;
    self->recorded = 0;
    if (gear->scratch)
        myelin_cuda_succeeded(
            entry, driver->fill_queued(gear->scratch, 0, gear->scratch_bytes, gear->stream),
            "cuMemsetD8Async");
    gear->flags[MYELIN_RELEASED] = gear->flags[MYELIN_TIMED_OUT] = 0;
    unsigned long long timeout = BLOCK_TIMEOUT_NS;
    void *arguments[] = {&gear->device_flags, &timeout};
    if (self->blocked)
        myelin_cuda_succeeded(
            entry,
            driver->launch(gear->blocker, 1, 1, 1, 1, 1, 1, 0, gear->stream, arguments, NULL),
            "cuLaunchKernel");
    myelin_cuda_mark(entry);
}

static bool release_and_wait(myelin_entry *entry)
{
    const myelin_cuda_gear *gear = entry->cuda;
    myelin_cuda_mark(entry);
    if (entry->outcome != MYELIN_OK)
        return false;
    gear->flags[MYELIN_RELEASED] = 1;
    return myelin_cuda_succeeded(entry, gear->driver->stream_wait(gear->stream),
                                 "the body's GPU work");
}

/* The time from the event `first` to the next. */
static double stretch_us(myelin_entry *entry, size_t first)
{
    const myelin_cuda_gear *gear = entry->cuda;
    float milliseconds = 0;
    myelin_cuda_succeeded(
        entry,
        gear->driver->event_elapsed(&milliseconds, gear->events[first], gear->events[first + 1]),
        "cuEventElapsedTime");
    return milliseconds > 0 ? (double)milliseconds * 1e3 : 0;
}

static double wait_for_other_streams_us(myelin_entry *entry)
{
    double began_us = myelin_now_us();
    myelin_cuda_succeeded(entry, entry->cuda->driver->synchronize(), "the body's GPU work");
    return myelin_now_us() - began_us;
}

bool myelin_cuda_end(myelin_entry *entry)
{
    myelin_cuda_timer *self = &entry->timer;
    if (!release_and_wait(entry))
        return false;
    bool probes = self->begun >= FIRST_PROBED && self->probes < MYELIN_CUDA_PROBES;
    double delay_us = probes ? wait_for_other_streams_us(entry) : 0, total_us = 0, longest_us = 0;
    const char *refused = myelin_cuda_refusal();
    if (refused)
        myelin_fail_(entry, "a CUDA call in the loop failed with %s", refused);
    self->timeouts = entry->cuda->flags[MYELIN_TIMED_OUT] ? self->timeouts + 1 : 0;
    entry->unblocked |= self->timeouts >= TIMEOUTS_TO_GIVE_UP;
    if (self->timeouts)
        return false;
    for (size_t i = 0; i + 1 < self->recorded; i += 2) {
        double time_us = stretch_us(entry, i);
        total_us += time_us;
        longest_us = time_us > longest_us ? time_us : longest_us;
    }
    entry->device_ns += (uint64_t)(total_us * 1e3 + 0.5);
    if (probes)
        self->delays_us[self->probes++] = delay_us - CLEAR_DELAY_SHARE * total_us;
    if (self->blocked) {
        self->held++;
        self->clipped_us += longest_us < SURELY_WORK_US ? longest_us : SURELY_WORK_US;
    }
    return true;
}

typedef struct {
    double stretch_us, delay_us;
} signs;

/* A sign that there is too little evidence for has a value that raises no suspicion. */
static signs signs_of_body(myelin_entry *entry)
{
    myelin_cuda_timer *self = &entry->timer;
    myelin_sort(self->delays_us, self->probes);
    return (signs){self->held && !entry->unblocked ? self->clipped_us / (double)self->held
                                                   : SURELY_WORK_US,
                   self->probes >= FEWEST_PROBES ? self->delays_us[self->probes / 4] : 0};
}

static signs signs_of_nothing(myelin_entry *entry)
{
    enum { COUNT = MYELIN_CUDA_PROBES, KEPT = COUNT * 3 / 4 };
    double stretches_us[COUNT] = {0}, delays_us[COUNT] = {0}, sum_us = 0;
    for (size_t i = 0; i < COUNT && entry->outcome == MYELIN_OK; i++) {
        myelin_cuda_begin(entry);
        if (!release_and_wait(entry))
            break;
        delays_us[i] = wait_for_other_streams_us(entry);
        stretches_us[i] = stretch_us(entry, 0);
    }
    myelin_sort(stretches_us, COUNT);
    for (size_t i = 0; i < KEPT; i++)
        sum_us += stretches_us[i];
    return (signs){sum_us / KEPT, myelin_median(delays_us, COUNT)};
}

void myelin_cuda_finish(myelin_entry *entry)
{
    if (!entry->timer.begun)
        return;
    signs body = signs_of_body(entry);
    bool is_short = body.stretch_us < SURELY_WORK_US / 2;
    signs nothing =
        is_short || body.delay_us > CLEAR_DELAY_US ? signs_of_nothing(entry) : (signs){0};
    if (is_short && body.stretch_us < nothing.stretch_us + LEAST_WORK_US)
        myelin_fail_(entry, "the timed stream was empty, so the body's work went to another stream "
                            "or it has none; " ADVICE);
    else if (body.delay_us > CLEAR_DELAY_US + 2 * nothing.delay_us)
        myelin_fail_(entry,
                     "work on another stream went on after the timed stream's had ended; " ADVICE);
    myelin_cuda_unequip(entry);
}
