#include "harness/cuda_gear.h"

#include "harness/memory.h"

#include <stdlib.h>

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

const char *myelin_cuda_refusal(void)
{
    int error = cudaGetLastError ? cudaGetLastError() : 0;
    return error ? cudaGetErrorName(error) : NULL;
}

bool myelin_cuda_succeeded(myelin_entry *entry, unsigned result, const char *call)
{
    myelin_reason why;
    bool ok = myelin_cuda_ok(entry->cuda->driver, result, call, &why);
    if (!ok)
        myelin_fail_(entry, "%s", why.text);
    return ok;
}

/* After a reset the context is still current, but good for nothing until it is retained again. */
static bool lacks_context(unsigned result)
{
    return result == MYELIN_CU_INVALID_CONTEXT || result == MYELIN_CU_CONTEXT_DESTROYED;
}

static bool make_context(myelin_entry *entry)
{
    const myelin_cuda *driver = entry->cuda->driver;
    struct CUctx_st *context = NULL;
    return myelin_cuda_succeeded(entry, driver->retain(&context, entry->cuda->device),
                                 "cuDevicePrimaryCtxRetain") &&
           myelin_cuda_succeeded(entry, driver->set_context(context), "cuCtxSetCurrent");
}

/* A context that the body has made current is kept. Its work ends before the claim, so that the
 * runner does not take it for another program's. */
static bool bind(myelin_entry *entry)
{
    myelin_cuda_gear *self = entry->cuda;
    const myelin_cuda *driver = self->driver;
    struct CUctx_st *context = NULL;
    driver->context(&context);
    bool has_device = context && !driver->context_device(&self->device),
         has_context = has_device && !lacks_context(driver->synchronize());
    if (!has_device &&
        !myelin_cuda_succeeded(entry, driver->device(&self->device, 0), "cuDeviceGet"))
        return false;
    myelin_cuda_device described = myelin_cuda_describe(driver, self->device);
    int driver_version = 0, runtime_version = 0;
    driver->driver_version(&driver_version);
    if (cudaRuntimeGetVersion)
        cudaRuntimeGetVersion(&runtime_version);
    if (entry->claim)
        entry->claim(entry->context, &described, driver_version, runtime_version);
    if (!has_context && !make_context(entry))
        return false;
    if (entry->announce_context)
        entry->announce_context(entry->context);
    return true;
}

bool myelin_use_cuda_(myelin_entry *entry)
{
    if (entry->phase != MYELIN_SETTING_UP)
        myelin_fail_(entry, "myelin_use_cuda() must come before the myelin_next() loop");
    if (entry->cuda || entry->outcome != MYELIN_OK)
        return entry->outcome == MYELIN_OK;
    myelin_reason why;
    const myelin_cuda *driver = myelin_cuda_open(&why);
    /* Reading the error clears it, unless the runtime can't work at all. */
    const char *unusable = !driver                 ? why.text
                           : myelin_cuda_refusal() ? myelin_cuda_refusal()
                                                   : NULL;
    if (unusable) {
        entry->no_gpu = true;
        myelin_skip_(entry, "there is no usable GPU: %s", unusable);
        return false;
    }
    entry->cuda = myelin_resize(NULL, sizeof *entry->cuda);
    *entry->cuda = (myelin_cuda_gear){.driver = driver};
    return bind(entry);
}

bool myelin_use_cuda_stream_(myelin_entry *entry, struct CUstream_st *stream)
{
    if (!myelin_use_cuda_(entry))
        return false;
    entry->cuda->stream = stream;
    return entry->cuda->has_stream = true;
}

/* An ordinary stream, so that work put on the default stream by mistake is timed all the same. It
 * is never destroyed: the body may use it after its loop, and may then reset the device. */
struct CUstream_st *myelin_cuda_stream_(myelin_entry *entry)
{
    myelin_cuda_gear *self = entry->cuda;
    if (!self && entry->outcome == MYELIN_OK)
        myelin_fail_(entry, "myelin_cuda_stream() needs myelin_use_cuda() before it");
    if (self && !self->has_stream && entry->outcome == MYELIN_OK) {
        unsigned result = self->driver->stream_create(&self->stream, 0);
        if (lacks_context(result) && make_context(entry))
            result = self->driver->stream_create(&self->stream, 0);
        self->has_stream = myelin_cuda_succeeded(entry, result, "cuStreamCreate");
    }
    return self ? self->stream : NULL;
}

static bool finish_set_up(myelin_entry *entry)
{
    const myelin_cuda_gear *self = entry->cuda;
    unsigned result = self->driver->synchronize();
    if (lacks_context(result) ? !make_context(entry)
                              : !myelin_cuda_succeeded(entry, result, "the GPU work of the set-up"))
        return false;
    myelin_cuda_refusal();
    int device = self->device;
    self->driver->context_device(&device);
    if (device != self->device)
        myelin_fail_(entry,
                     "the body chose another device after myelin_use_cuda(); choose it before");
    myelin_cuda_stream_(entry);
    return entry->outcome == MYELIN_OK;
}

bool myelin_cuda_equip(myelin_entry *entry)
{
    myelin_cuda_gear *self = entry->cuda;
    const myelin_cuda *driver = self->driver;
    int l2_bytes = 0;
    void *flags = NULL;
    bool ready =
        finish_set_up(entry) &&
        myelin_cuda_succeeded(entry, driver->module_load(&self->module, blocker_ptx),
                              "cuModuleLoadData") &&
        myelin_cuda_succeeded(entry,
                              driver->module_function(&self->blocker, self->module, "myelin_block"),
                              "cuModuleGetFunction") &&
        myelin_cuda_succeeded(
            entry,
            driver->host_allocate(&flags, MYELIN_FLAGS * sizeof(unsigned), MYELIN_CU_HOST_MAPPED),
            "cuMemHostAlloc") &&
        myelin_cuda_succeeded(entry, driver->host_address(&self->device_flags, flags, 0),
                              "cuMemHostGetDevicePointer") &&
        myelin_cuda_succeeded(
            entry, driver->attribute(&l2_bytes, MYELIN_CU_ATTRIBUTE_L2_BYTES, self->device),
            "cuDeviceGetAttribute");
    self->flags = flags;
    self->scratch_bytes = entry->warm_cache ? 0 : (size_t)l2_bytes;
    return ready &&
           (!self->scratch_bytes ||
            myelin_cuda_succeeded(entry, driver->allocate(&self->scratch, self->scratch_bytes),
                                  "cuMemAlloc of a buffer to flush L2 with"));
}

struct CUevent_st *myelin_cuda_event(myelin_entry *entry, size_t index)
{
    myelin_cuda_gear *self = entry->cuda;
    if (index == self->event_count) {
        self->events = myelin_resize(self->events, (index + 1) * sizeof(struct CUevent_st *));
        self->event_count += myelin_cuda_succeeded(
            entry, self->driver->event_create(&self->events[index], 0), "cuEventCreate");
    }
    return index < self->event_count ? self->events[index] : NULL;
}

void myelin_cuda_unequip(myelin_entry *entry)
{
    myelin_cuda_gear *self = entry->cuda;
    const myelin_cuda *driver = self->driver;
    for (size_t i = 0; i < self->event_count; i++)
        driver->event_destroy(self->events[i]);
    if (self->scratch)
        driver->deallocate(self->scratch);
    driver->host_free((void *)self->flags);
    driver->module_unload(self->module);
}

/* The context stays, for the next case and for whatever the program frees at exit. So does the gear
 * of a loop that was cut short, since it may have gone in a reset; its blocker gives up by itself.
 */
void myelin_cuda_close(myelin_entry *entry)
{
    unsigned result = entry->cuda->driver->synchronize();
    if (!lacks_context(result))
        myelin_cuda_succeeded(entry, result, "the body's GPU work");
    free(entry->cuda->events);
    free(entry->cuda);
    entry->cuda = NULL;
}
