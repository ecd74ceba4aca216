/* The timed loop, and the ways in which a body can end. */
#include "harness/entry.h"

#include "harness/common/clock.h"
#include "harness/cuda_gear.h"
#include "harness/cuda_timer.h"

#include <stdarg.h>
#include <stdio.h>

/* The first reason stands, except that a failure outranks a skip. */
__attribute__((format(printf, 3, 0))) static void end(myelin_entry *entry, myelin_outcome outcome,
                                                      const char *format, va_list arguments)
{
    if (outcome <= entry->outcome)
        return;
    entry->outcome = outcome;
    vsnprintf(entry->reason, sizeof entry->reason, format, arguments);
}

void myelin_skip_(myelin_entry *entry, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    end(entry, MYELIN_SKIPPED, format, arguments);
    va_end(arguments);
}

void myelin_fail_(myelin_entry *entry, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    end(entry, MYELIN_FAILED, format, arguments);
    va_end(arguments);
}

static void misuse(myelin_entry *entry, const char *what)
{
    if (entry->outcome == MYELIN_OK)
        myelin_fail_(entry, "%s", what);
}

static inline uint64_t reading(const myelin_entry *entry)
{
    return __builtin_expect(entry->count != NULL, 0) ? entry->count() : myelin_now_ns();
}

/* On a GPU the body gets one iteration at a time, since each has events of its own. */
static int64_t start_device_iteration(myelin_entry *entry)
{
    myelin_cuda_begin(entry);
    return entry->outcome == MYELIN_OK;
}

int64_t myelin_next_batch_(myelin_entry *entry)
{
    uint64_t wall_ns = reading(entry) - entry->started_ns;
    if (entry->phase == MYELIN_PAUSED)
        misuse(entry, "an iteration ended after myelin_pause() with no myelin_resume()");
    if (entry->phase == MYELIN_LOOP_DONE)
        misuse(entry, "the body has a second myelin_next() loop; give it a case of its own");
    if (entry->outcome != MYELIN_OK)
        return 0;

    myelin_batch_time last = {wall_ns - entry->paused_ns, wall_ns};
    if (entry->cuda && entry->phase == MYELIN_TIMING) {
        entry->device_iterations_left -= myelin_cuda_end(entry);
        if (entry->outcome != MYELIN_OK)
            return 0;
        if (entry->device_iterations_left)
            return start_device_iteration(entry);
        last = (myelin_batch_time){entry->device_ns, myelin_now_ns() - entry->started_ns};
    }
    uint64_t iterations =
        entry->driver(entry->context, entry->phase == MYELIN_TIMING ? &last : NULL);
    entry->phase = iterations ? MYELIN_TIMING : MYELIN_LOOP_DONE;
    if (entry->cuda && !iterations)
        myelin_cuda_finish(entry);
    entry->paused_ns = entry->device_ns = 0;
    entry->device_iterations_left = iterations;
    entry->started_ns = reading(entry);
    return entry->cuda && iterations ? start_device_iteration(entry) : (int64_t)iterations;
}

void myelin_pause_(myelin_entry *entry)
{
    entry->paused_at_ns = reading(entry);
    if (entry->phase == MYELIN_TIMING && entry->cuda)
        myelin_cuda_mark(entry);
    if (entry->phase == MYELIN_TIMING)
        entry->phase = MYELIN_PAUSED;
    else
        misuse(entry, "myelin_pause() was called twice, or outside the myelin_next() loop");
}

void myelin_resume_(myelin_entry *entry)
{
    if (entry->phase != MYELIN_PAUSED) {
        misuse(entry, "myelin_resume() was called with no myelin_pause() before it");
        return;
    }
    entry->phase = MYELIN_TIMING;
    if (entry->cuda)
        myelin_cuda_mark(entry);
    entry->paused_ns += reading(entry) - entry->paused_at_ns;
}

void myelin_entry_run(myelin_entry *entry, const struct myelin_case_ *definition)
{
    definition->enter(entry);
    if (entry->cuda)
        myelin_cuda_close(entry);
    if (entry->phase == MYELIN_SETTING_UP)
        misuse(entry, "the body never reached its myelin_next() loop");
    else if (entry->phase != MYELIN_LOOP_DONE)
        misuse(entry, "the body left its myelin_next() loop early");
    myelin_entry_check_counters(entry);
}
