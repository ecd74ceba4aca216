/* The CUDA driver API. Each symbol is named with its ABI version, since the plain name can be an
 * older one. Enumerations are declared as unsigned, which is how they are passed. */
#pragma once

#include "harness/common/symbols.h"

struct CUctx_st;
struct CUuuid_st;
struct CUstream_st;
struct CUevent_st;
struct CUmod_st;
struct CUfunc_st;

typedef unsigned long long myelin_device_pointer;

enum {
    MYELIN_CU_STUB_LIBRARY = 34,
    MYELIN_CU_NO_DEVICE = 100,
    MYELIN_CU_INVALID_CONTEXT = 201,
    MYELIN_CU_CONTEXT_DESTROYED = 709,
    MYELIN_CU_DRIVER_MISMATCH = 803,
    MYELIN_CU_HOST_MAPPED = 2,
    MYELIN_CU_ATTRIBUTE_CLOCK_KHZ = 13,
    MYELIN_CU_ATTRIBUTE_MULTIPROCESSORS = 16,
    MYELIN_CU_ATTRIBUTE_INTEGRATED = 18,
    MYELIN_CU_ATTRIBUTE_L2_BYTES = 38,
    MYELIN_CU_ATTRIBUTE_MAJOR = 75,
    MYELIN_CU_ATTRIBUTE_MINOR = 76,
};

/* clang-format off */
#define MYELIN_CUDA_SYMBOLS(X) \
    X(unsigned, init, cuInit, (unsigned)) \
    X(unsigned, error_name, cuGetErrorName, (unsigned, const char **)) \
    X(unsigned, driver_version, cuDriverGetVersion, (int *)) \
    X(unsigned, device_count, cuDeviceGetCount, (int *)) \
    X(unsigned, device, cuDeviceGet, (int *, int)) \
    X(unsigned, device_name, cuDeviceGetName, (char *, int, int)) \
    X(unsigned, device_uuid, cuDeviceGetUuid_v2, (struct CUuuid_st *, int)) \
    X(unsigned, device_memory, cuDeviceTotalMem_v2, (size_t *, int)) \
    X(unsigned, attribute, cuDeviceGetAttribute, (int *, unsigned, int)) \
    X(unsigned, retain, cuDevicePrimaryCtxRetain, (struct CUctx_st **, int)) \
    X(unsigned, release, cuDevicePrimaryCtxRelease_v2, (int)) \
    X(unsigned, set_context, cuCtxSetCurrent, (struct CUctx_st *)) \
    X(unsigned, context, cuCtxGetCurrent, (struct CUctx_st **)) \
    X(unsigned, context_device, cuCtxGetDevice, (int *)) \
    X(unsigned, host_allocate, cuMemHostAlloc, (void **, size_t, unsigned)) \
    X(unsigned, host_address, cuMemHostGetDevicePointer_v2, (myelin_device_pointer *, void *, unsigned)) \
    X(unsigned, host_free, cuMemFreeHost, (void *)) \
    X(unsigned, fill_queued, cuMemsetD8Async, (myelin_device_pointer, unsigned char, size_t, struct CUstream_st *)) \
    X(unsigned, stream_create, cuStreamCreate, (struct CUstream_st **, unsigned)) \
    X(unsigned, stream_wait, cuStreamSynchronize, (struct CUstream_st *)) \
    X(unsigned, stream_destroy, cuStreamDestroy_v2, (struct CUstream_st *)) \
    X(unsigned, event_create, cuEventCreate, (struct CUevent_st **, unsigned)) \
    X(unsigned, event_record, cuEventRecord, (struct CUevent_st *, struct CUstream_st *)) \
    X(unsigned, event_elapsed, cuEventElapsedTime, (float *, struct CUevent_st *, struct CUevent_st *)) \
    X(unsigned, event_destroy, cuEventDestroy_v2, (struct CUevent_st *)) \
    X(unsigned, module_load, cuModuleLoadData, (struct CUmod_st **, const void *)) \
    X(unsigned, module_function, cuModuleGetFunction, (struct CUfunc_st **, struct CUmod_st *, const char *)) \
    X(unsigned, module_unload, cuModuleUnload, (struct CUmod_st *)) \
    X(unsigned, launch, cuLaunchKernel, (struct CUfunc_st *, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, struct CUstream_st *, void **, void **)) \
    X(unsigned, synchronize, cuCtxSynchronize, (void)) \
    X(unsigned, memory_info, cuMemGetInfo_v2, (size_t *, size_t *)) \
    X(unsigned, allocate, cuMemAlloc_v2, (myelin_device_pointer *, size_t)) \
    X(unsigned, deallocate, cuMemFree_v2, (myelin_device_pointer)) \
    X(unsigned, fill, cuMemsetD8_v2, (myelin_device_pointer, unsigned char, size_t))
/* clang-format on */

typedef struct {
    MYELIN_CUDA_SYMBOLS(MYELIN_SYMBOL_MEMBER)
} myelin_cuda;

/* The initialised driver, or null when there is no usable one or it has no device. */
const myelin_cuda *myelin_cuda_open(myelin_reason *why);

/* True for success; otherwise says which call failed, and how. */
bool myelin_cuda_ok(const myelin_cuda *driver, unsigned result, const char *call,
                    myelin_reason *why);

enum { MYELIN_UUID_BYTES = 16 };

typedef struct {
    char text[2 * MYELIN_UUID_BYTES + 5];
} myelin_uuid;

myelin_uuid myelin_uuid_of(const unsigned char bytes[MYELIN_UUID_BYTES]);

/* What the driver does not tell is empty or 0. */
typedef struct {
    myelin_uuid uuid;
    char name[256];
    int major, minor, integrated, clock_khz;
    size_t memory_bytes;
} myelin_cuda_device;

myelin_cuda_device myelin_cuda_describe(const myelin_cuda *driver, int device);
