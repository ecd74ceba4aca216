/* The device that a case has claimed, and what the harness keeps on it. A body may call
 * cudaDeviceReset() before its loop or after it, which frees all that, so it exists only from the
 * first myelin_next() to the last. A failure of any call fails the case. */
#pragma once

#include "harness/entry.h"

/* The blocker's flags, in memory that host and device share. */
enum { MYELIN_RELEASED, MYELIN_TIMED_OUT, MYELIN_FLAGS };

typedef struct myelin_cuda_gear {
    const myelin_cuda *driver;
    int device;
    bool has_stream; /* since a null one is the default stream */
    struct CUstream_st *stream;

    struct CUmod_st *module;
    struct CUfunc_st *blocker; /* takes the flags' address and a timeout in nanoseconds */
    volatile unsigned *flags;
    myelin_device_pointer device_flags, scratch;
    size_t scratch_bytes;
    struct CUevent_st **events;
    size_t event_count;
} myelin_cuda_gear;

bool myelin_cuda_succeeded(myelin_entry *entry, unsigned result, const char *call);

/* Before the first iteration. Waits for the work of the set-up. */
bool myelin_cuda_equip(myelin_entry *entry);

/* Makes it if `index` is one past the last. Null on a failure. */
struct CUevent_st *myelin_cuda_event(myelin_entry *entry, size_t index);

/* The name of the runtime's last error, which this clears, or null. */
const char *myelin_cuda_refusal(void);

/* After the last iteration. */
void myelin_cuda_unequip(myelin_entry *entry);

/* After the body. */
void myelin_cuda_close(myelin_entry *entry);
