/* The CUDA driver API. Each symbol is named with its ABI version, since the plain name can be an
 * older one. Enumerations are declared as unsigned, which is how they are passed. */
#pragma once

#include "common/symbols.h"

struct CUctx_st;
struct CUuuid_st;

typedef unsigned long long myelin_device_pointer;

enum {
    MYELIN_CU_STUB_LIBRARY = 34,
    MYELIN_CU_NO_DEVICE = 100,
    MYELIN_CU_DRIVER_MISMATCH = 803,
    MYELIN_CU_ATTRIBUTE_INTEGRATED = 18,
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
const myelin_cuda *myelin_cuda_open(myelin_excuse *why);

/* True for success; otherwise says which call failed, and how. */
bool myelin_cuda_ok(const myelin_cuda *driver, unsigned result, const char *call,
                    myelin_excuse *why);
