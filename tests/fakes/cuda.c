#include "cuda_state.h"

#include <unistd.h>

static unsigned long long allocated; /* 0 without a context */
static bool is_current, is_busy;
int current;

/* CUDA's device 0 is the second board, unless CUDA_VISIBLE_DEVICES renumbers them. */
static int visible(int *boards)
{
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    int count = 0;
    for (list = list ? list : "0,1"; (*list == '0' || *list == '1') && count < GPUS;
         list += list[1] ? 2 : 1)
        boards[count++] = '1' - *list;
    return count;
}

static unsigned set_allocated(unsigned long long bytes)
{
    tenant_set(current, allocated = bytes, is_busy);
    return 0;
}

void become_busy(void)
{
    is_busy = true;
    set_allocated(allocated);
}

unsigned context_error(void)
{
    return !is_current ? INVALID_CONTEXT : allocated ? 0 : CONTEXT_IS_DESTROYED;
}

unsigned cuInit(unsigned flags)
{
    int boards[GPUS];
    return quirk("stub") ? 34 : quirk("mismatch") ? 803 : visible(boards) ? 0 : 100;
}

unsigned cuGetErrorName(unsigned code, const char **name)
{
    if (quirk("stub"))
        return 34;
    *name = code == 2     ? "CUDA_ERROR_OUT_OF_MEMORY"
            : code == 46  ? "CUDA_ERROR_DEVICE_UNAVAILABLE"
            : code == 700 ? "CUDA_ERROR_ILLEGAL_ADDRESS"
                          : "CUDA_ERROR_UNKNOWN";
    return 0;
}

unsigned cuDriverGetVersion(int *version)
{
    *version = 13010;
    return 0;
}

unsigned cuDeviceGetCount(int *count)
{
    int boards[GPUS];
    *count = visible(boards);
    return 0;
}

unsigned cuDeviceGet(int *device, int index)
{
    int boards[GPUS];
    if (index < 0 || index >= visible(boards))
        return 101;
    *device = boards[index];
    return 0;
}

unsigned cuDeviceGetName(char *name, int size, int device)
{
    snprintf(name, (size_t)size, "Stand-in H100 80GB HBM3%s", quirk("mig") ? " MIG 3g.40gb" : "");
    return 0;
}

#ifndef OLD_DRIVER
unsigned cuDeviceGetUuid_v2(char *uuid, int device)
{
    memset(uuid, uuid_byte(device, quirk("mig")), 16);
    return 0;
}
#endif

unsigned cuDeviceTotalMem_v2(size_t *bytes, int device)
{
    *bytes = (quirk("mig") ? MIG_MIB : TOTAL_MIB - RESERVED_MIB) * MIB;
    return 0;
}

unsigned cuDeviceGetAttribute(int *value, unsigned attribute, int device)
{
    *value = attribute == 75 ? 9 : attribute == 38 ? 50 << 20 : attribute == 16 ? 132 : 0;
    if (attribute == 13)
        *value = 1000 * (int)quirk_value("rated", 1980);
    return 0;
}

unsigned cuDevicePrimaryCtxRetain(void **context, int device)
{
    *context = &current;
    if (allocated)
        return 0;
    if (quirk("exclusive") && tenants_of(device).processes)
        return 46;
    usleep(1000 * (useconds_t)quirk_value("context_ms", 0));
    current = device;
    return set_allocated(CONTEXT_MIB * MIB);
}

unsigned cuDevicePrimaryCtxReset_v2(int device)
{
    forget_resources();
    return set_allocated(0);
}

unsigned cuDevicePrimaryCtxRelease_v2(int device)
{
    return set_allocated(0);
}

unsigned cuCtxSetCurrent(void *context)
{
    is_current = context == &current;
    return is_current ? 0 : INVALID_CONTEXT;
}

unsigned cuCtxGetCurrent(void **context)
{
    *context = is_current ? &current : NULL;
    return 0;
}

unsigned cuCtxGetDevice(int *device)
{
    *device = current;
    return is_current ? 0 : INVALID_CONTEXT;
}

unsigned cuMemGetInfo_v2(size_t *available, size_t *total)
{
    cuDeviceTotalMem_v2(total, current);
    *available = *total - tenants_of(current).bytes;
    return 0;
}

/* The address is the size, which is all that freeing needs to know. */
unsigned cuMemAlloc_v2(unsigned long long *pointer, size_t bytes)
{
    size_t available = 0, total = 0;
    cuMemGetInfo_v2(&available, &total);
    if (context_error())
        return context_error();
    if (quirk("full") || bytes > available)
        return 2;
    *pointer = bytes;
    return set_allocated(allocated + bytes);
}

unsigned cuMemFree_v2(unsigned long long pointer)
{
    return context_error() ? context_error() : set_allocated(allocated - pointer);
}

unsigned cuMemsetD8_v2(unsigned long long pointer, unsigned char value, size_t bytes)
{
    return bytes <= pointer ? 0 : 1;
}
