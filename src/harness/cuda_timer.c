#include "harness/cuda_timer.h"

#include "harness/memory.h"

#include <stdlib.h>

/* A body that waits for the device would wait for the blocker for ever, so that gives up. */
#define BLOCK_TIMEOUT_NS 100000000ULL
/* One timeout may be a module that loaded late, or a pause of the host. */
enum { TIMEOUTS_TO_GIVE_UP = 2 };
enum { RELEASED, TIMED_OUT, FLAGS };

static const char blocker_ptx[] =
    ".version 6.0\n.target sm_50\n.address_size 64\n"
    ".visible .entry myelin_block(.param .u64 flags, .param .u64 timeout) {\n"
    "  .reg .pred p; .reg .b32 released; .reg .b64 at, now, end;\n"
    "  ld.param.u64 at, [flags]; ld.param.u64 end, [timeout];\n"
    "  mov.u64 now, %globaltimer; add.u64 end, end, now;\n"
    "spin:\n"
    "  ld.volatile.u32 released, [at]; setp.ne.u32 p, released, 0; @p ret;\n"
    "  mov.u64 now, %globaltimer; setp.lt.u64 p, now, end; @p bra spin;\n"
    "  st.volatile.u32 [at+4], 1; ret;\n"
    "}\n";

/* These are there if the program uses the runtime API. A launch that it refuses never reaches the
 * driver, and the case would time an empty stream. */
__attribute__((weak)) int cudaGetLastError(void);
__attribute__((weak)) const char *cudaGetErrorName(int error);
__attribute__((weak)) int cudaRuntimeGetVersion(int *version);

typedef struct myelin_cuda_timer {
    const myelin_cuda *driver;
    struct CUstream_st *stream;
    struct CUmod_st *module;
    struct CUfunc_st *blocker;
    volatile unsigned *flags;
    myelin_device_pointer device_flags, scratch;
    size_t scratch_bytes;
    struct CUevent_st **events;
    size_t event_count, recorded;
    bool warmed, blocked;
    unsigned timeouts;
} timer;

static bool succeeded(myelin_entry *entry, unsigned result, const char *call)
{
    myelin_excuse why;
    bool ok = myelin_cuda_ok(entry->cuda->driver, result, call, &why);
    if (!ok)
        myelin_fail_(entry, "%s", why.text);
    return ok;
}

/* A context that the body has made current is kept. */
static bool bind(myelin_entry *entry, int *device)
{
    const myelin_cuda *driver = entry->cuda->driver;
    struct CUctx_st *context = NULL;
    driver->context(&context);
    if (!succeeded(entry, context ? driver->context_device(device) : driver->device(device, 0),
                   "cuDeviceGet"))
        return false;
    myelin_cuda_device described = myelin_cuda_describe(driver, *device);
    int driver_version = 0, runtime_version = 0;
    driver->driver_version(&driver_version);
    if (cudaRuntimeGetVersion)
        cudaRuntimeGetVersion(&runtime_version);
    if (entry->claim)
        entry->claim(entry->context, &described, driver_version, runtime_version);
    return context ||
           (succeeded(entry, driver->retain(&context, *device), "cuDevicePrimaryCtxRetain") &&
            succeeded(entry, driver->set_context(context), "cuCtxSetCurrent"));
}

/* An ordinary stream, so that work put on the default stream by mistake is timed all the same. */
static bool equip(myelin_entry *entry, int device)
{
    timer *self = entry->cuda;
    const myelin_cuda *driver = self->driver;
    int l2_bytes = 0;
    void *flags = NULL;
    bool ready =
        succeeded(entry, driver->stream_create(&self->stream, 0), "cuStreamCreate") &&
        succeeded(entry, driver->module_load(&self->module, blocker_ptx), "cuModuleLoadData") &&
        succeeded(entry, driver->module_function(&self->blocker, self->module, "myelin_block"),
                  "cuModuleGetFunction") &&
        succeeded(entry,
                  driver->host_allocate(&flags, FLAGS * sizeof(unsigned), MYELIN_CU_HOST_MAPPED),
                  "cuMemHostAlloc") &&
        succeeded(entry, driver->host_address(&self->device_flags, flags, 0),
                  "cuMemHostGetDevicePointer") &&
        succeeded(entry, driver->attribute(&l2_bytes, MYELIN_CU_ATTRIBUTE_L2_BYTES, device),
                  "cuDeviceGetAttribute");
    self->flags = flags;
    self->scratch_bytes = entry->warm_cache ? 0 : (size_t)l2_bytes;
    return ready &&
           (!self->scratch_bytes ||
            succeeded(entry, driver->allocate(&self->scratch, self->scratch_bytes), "cuMemAlloc"));
}

/* Reading the error clears it, unless the runtime can't work at all. */
static int lasting_runtime_error(void)
{
    return cudaGetLastError && cudaGetLastError() ? cudaGetLastError() : 0;
}

bool myelin_use_cuda_(myelin_entry *entry)
{
    if (entry->phase != MYELIN_SETTING_UP)
        myelin_fail_(entry, "myelin_use_cuda() must come before the myelin_next() loop");
    if (entry->cuda || entry->outcome != MYELIN_OK)
        return entry->outcome == MYELIN_OK;
    myelin_excuse why;
    const myelin_cuda *driver = myelin_cuda_open(&why);
    int unusable = driver ? lasting_runtime_error() : 0, device = 0;
    if (!driver || unusable) {
        entry->no_gpu = true;
        myelin_skip_(entry, "there is no usable GPU: %s",
                     driver ? cudaGetErrorName(unusable) : why.text);
        return false;
    }
    entry->cuda = myelin_resize(NULL, sizeof *entry->cuda);
    *entry->cuda = (timer){.driver = driver};
    return bind(entry, &device) && equip(entry, device);
}

struct CUstream_st *myelin_cuda_stream_(myelin_entry *entry)
{
    if (!entry->cuda && entry->outcome == MYELIN_OK)
        myelin_fail_(entry, "myelin_cuda_stream() needs myelin_use_cuda() before it");
    return entry->cuda ? entry->cuda->stream : NULL;
}

void myelin_cuda_mark(myelin_entry *entry)
{
    timer *self = entry->cuda;
    if (self->recorded == self->event_count) {
        self->events =
            myelin_resize(self->events, (self->event_count + 1) * sizeof(struct CUevent_st *));
        if (!succeeded(entry, self->driver->event_create(&self->events[self->event_count], 0),
                       "cuEventCreate"))
            return;
        self->event_count++;
    }
    succeeded(entry, self->driver->event_record(self->events[self->recorded++], self->stream),
              "cuEventRecord");
}

void myelin_cuda_begin(myelin_entry *entry)
{
    timer *self = entry->cuda;
    const myelin_cuda *driver = self->driver;
    /* The first iteration runs free, because loading a module waits for the device. */
    self->blocked = self->warmed && !entry->unblocked;
    if (!self->warmed) {
        succeeded(entry, driver->synchronize(), "the GPU work of the set-up");
        lasting_runtime_error();
    }
    self->warmed = true;
    self->recorded = 0;
    if (self->scratch)
        succeeded(entry, driver->fill_queued(self->scratch, 0, self->scratch_bytes, self->stream),
                  "cuMemsetD8Async");
    self->flags[RELEASED] = self->flags[TIMED_OUT] = 0;
    unsigned long long timeout = BLOCK_TIMEOUT_NS;
    void *arguments[] = {&self->device_flags, &timeout};
    if (self->blocked)
        succeeded(entry,
                  driver->launch(self->blocker, 1, 1, 1, 1, 1, 1, 0, self->stream, arguments, NULL),
                  "cuLaunchKernel");
    myelin_cuda_mark(entry);
}

bool myelin_cuda_end(myelin_entry *entry)
{
    timer *self = entry->cuda;
    myelin_cuda_mark(entry);
    self->flags[RELEASED] = 1;
    if (!succeeded(entry, self->driver->stream_wait(self->stream), "the body's GPU work"))
        return false;
    int refused = cudaGetLastError ? cudaGetLastError() : 0;
    if (refused)
        myelin_fail_(entry, "a CUDA call in the loop failed with %s", cudaGetErrorName(refused));
    self->timeouts = self->flags[TIMED_OUT] ? self->timeouts + 1 : 0;
    entry->unblocked |= self->timeouts >= TIMEOUTS_TO_GIVE_UP;
    for (size_t i = 0; i + 1 < self->recorded && !self->timeouts; i += 2) {
        float milliseconds = 0;
        succeeded(entry,
                  self->driver->event_elapsed(&milliseconds, self->events[i], self->events[i + 1]),
                  "cuEventElapsedTime");
        entry->device_ns += milliseconds > 0 ? (uint64_t)((double)milliseconds * 1e6 + 0.5) : 0;
    }
    return !self->timeouts;
}

/* The context stays, for the next case and for whatever the program frees at exit. */
void myelin_cuda_close(myelin_entry *entry)
{
    timer *self = entry->cuda;
    const myelin_cuda *driver = self->driver;
    if (self->flags) {
        self->flags[RELEASED] = 1;
        succeeded(entry, driver->synchronize(), "the body's GPU work");
        driver->host_free((void *)self->flags);
    }
    for (size_t i = 0; i < self->event_count; i++)
        driver->event_destroy(self->events[i]);
    if (self->scratch)
        driver->deallocate(self->scratch);
    if (self->module)
        driver->module_unload(self->module);
    if (self->stream)
        driver->stream_destroy(self->stream);
    free(self->events);
    free(self);
    entry->cuda = NULL;
}
