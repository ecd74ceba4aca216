/* The one device, its streams and its events. */
#include "emulator/runtime/runtime.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PROPERTIES_12 = 1032, PROPERTIES_13 = 1008, PROPERTIES_11 = 728, VERSION = 13000 };

/* An attribute's number, and its place in cudaDeviceProp up to CUDA 12 and from 13 on. 0 is none.
 */
typedef struct {
    int attribute;
    size_t offsets[2], size;
    int64_t value;
} property;

enum { PROPERTIES = 34 };

static int describe(property out[PROPERTIES], char name[256], size_t *free_bytes)
{
    wire_message message = {ASK_GPU, {first_module()}, 0};
    gpu_model *gpu = NULL;
    int status = ask(&message, NULL, (void **)&gpu);
    if (!gpu)
        return status;
    int64_t reserved = gpu->capability >= 80 ? 1024 : 0, shared = (int64_t)gpu->shared_kib << 10;
    const property all[PROPERTIES] = {
        /* clang-format off */
        {0, {288, 288}, 8, (int64_t)gpu->memory_gib << 30}, {8, {296, 296}, 8, 48 << 10},
        {12, {304, 304}, 4, 65536}, {10, {308, 308}, 4, 32}, {11, {312, 312}, 8, INT_MAX},
        {1, {320, 320}, 4, 1024}, {2, {324, 324}, 4, 1024}, {3, {328, 328}, 4, 1024},
        {4, {332, 332}, 4, 64}, {5, {336, 336}, 4, INT_MAX}, {6, {340, 340}, 4, 65535},
        {7, {344, 344}, 4, 65535}, {13, {348, 0}, 4, (int64_t)gpu->megahertz * 1000},
        {9, {352, 352}, 8, 65536}, {75, {360, 360}, 4, gpu->capability / 10},
        {76, {364, 364}, 4, gpu->capability % 10}, {14, {368, 368}, 8, 512}, {15, {384, 0}, 4, 1},
        {16, {388, 384}, 4, gpu->multiprocessors}, {19, {400, 392}, 4, 1}, {40, {600, 584}, 4, 1},
        {41, {604, 588}, 4, 1},
        {36, {608, 0}, 4, (int64_t)gpu->dram_gb_per_s * 4000000 / gpu->bus_bits},
        {37, {612, 592}, 4, gpu->bus_bits}, {38, {616, 596}, 4, gpu->l2_mib << 20},
        {39, {624, 604}, 4, gpu->threads}, {81, {640, 624}, 8, shared}, {82, {648, 632}, 4, 65536},
        {83, {652, 636}, 4, 1}, {89, {676, 656}, 4, 1}, {95, {688, 668}, 4, 1},
        {97, {696, 672}, 8, shared - reserved}, {106, {712, 688}, 4, gpu->blocks},
        {111, {720, 696}, 8, reserved},
        /* clang-format on */
    };
    memcpy(out, all, sizeof all);
    snprintf(name, 256, "myelin's emulated %s", gpu->name);
    *free_bytes = message.words[0];
    free(gpu);
    return status;
}

VISIBLE int cudaSetDevice(int number)
{
    return remember(number ? STATUS_INVALID_DEVICE : 0);
}

static int tell_properties(char *properties, int number, size_t size)
{
    property all[PROPERTIES] = {0};
    memset(properties, 0, size);
    int status = number ? cudaSetDevice(number) : describe(all, properties, &(size_t){0});
    for (const property *each = all; each < all + PROPERTIES; each++)
        if (each->offsets[size == PROPERTIES_13])
            memcpy(properties + each->offsets[size == PROPERTIES_13], &each->value, each->size);
    return status;
}

VISIBLE int cudaGetDeviceProperties(char *properties, int number)
{
    return tell_properties(properties, number, is_old_runtime ? PROPERTIES_11 : PROPERTIES_13);
}

VISIBLE int cudaGetDeviceProperties_v2(char *properties, int number)
{
    return tell_properties(properties, number, PROPERTIES_12);
}

/* Whatever is not listed is a feature that the device lacks. */
VISIBLE int cudaDeviceGetAttribute(int *value, int attribute, int number)
{
    property all[PROPERTIES] = {0};
    int status = number ? cudaSetDevice(number) : describe(all, (char[256]){0}, &(size_t){0});
    *value = 0;
    for (const property *each = all; each < all + PROPERTIES; each++)
        *value = each->attribute == attribute ? (int)each->value : *value;
    return status;
}

VISIBLE int cudaMemGetInfo(size_t *free_bytes, size_t *all_bytes)
{
    property all[PROPERTIES] = {0};
    int status = describe(all, (char[256]){0}, free_bytes);
    *all_bytes = (size_t)all[0].value;
    return status;
}

VISIBLE int cudaGetDeviceCount(int *count)
{
    *count = 1;
    return 0;
}

VISIBLE int cudaGetDevice(int *number)
{
    *number = 0;
    return 0;
}

VISIBLE int cudaRuntimeGetVersion(int *version)
{
    *version = VERSION;
    return 0;
}

VISIBLE int cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    return (least && cudaGetDevice(least)) || (greatest && cudaGetDevice(greatest));
}

VISIBLE int cudaStreamIsCapturing(void *stream, int *status)
{
    (void)stream;
    return cudaGetDevice(status);
}

/* An event holds the number of launches before it. A stream needs only an address of its own. */
VISIBLE int cudaEventCreate(uint64_t **event)
{
    return remember((*event = calloc(1, sizeof **event)) ? 0 : STATUS_NO_MEMORY);
}

VISIBLE int cudaEventDestroy(uint64_t *event)
{
    free(event);
    return 0;
}

VISIBLE int cudaEventRecord(uint64_t *event)
{
    if (event)
        *event = __atomic_load_n(&launches_so_far, __ATOMIC_RELAXED);
    return remember(event ? 0 : STATUS_INVALID_VALUE);
}

/* A millisecond for each launch: no prediction may pass for a measured time, and a program that
 * tunes itself has to choose alike in every run. */
VISIBLE int cudaEventElapsedTime(float *milliseconds, const uint64_t *start, const uint64_t *end)
{
    *milliseconds = start && end && *end > *start ? (float)(*end - *start) : 1;
    return 0;
}

VISIBLE int cudaLaunchHostFunc(void *stream, void (*function)(void *), void *data)
{
    (void)stream;
    function(data);
    return 0;
}

VISIBLE int cudaStreamAddCallback(void *stream, void (*function)(void *, int, void *), void *data)
{
    function(stream, 0, data);
    return 0;
}

VISIBLE int cudaDeviceSynchronize(void)
{
    return 0;
}

ALSO(cudaDriverGetVersion, cudaRuntimeGetVersion);
ALSO(cudaGetDeviceFlags, cudaGetDevice);
ALSO(cudaDeviceCanAccessPeer, cudaGetDevice);
ALSO(cudaEventCreateWithFlags, cudaEventCreate);
ALSO(cudaEventRecordWithFlags, cudaEventRecord);
ALSO(cudaEventElapsedTime_v2, cudaEventElapsedTime);
ALSO(cudaStreamCreate, cudaEventCreate);
ALSO(cudaStreamCreateWithFlags, cudaEventCreate);
ALSO(cudaStreamCreateWithPriority, cudaEventCreate);
ALSO(cudaStreamDestroy, cudaEventDestroy);

/* These wait for work that is done already, or give advice. */
VISIBLE __attribute__((alias("cudaDeviceSynchronize"))) int cudaDeviceReset(void),
    cudaDeviceSetLimit(void), cudaDeviceSetCacheConfig(void), cudaSetDeviceFlags(void),
    cudaProfilerStart(void), cudaProfilerStop(void), cudaStreamSynchronize(void),
    cudaStreamQuery(void), cudaStreamWaitEvent(void), cudaStreamAttachMemAsync(void),
    cudaStreamSetAttribute(void), cudaEventSynchronize(void), cudaEventQuery(void),
    cudaFuncSetCacheConfig(void), cudaFuncSetSharedMemConfig(void), cudaHostRegister(void),
    cudaHostUnregister(void), cudaMemPrefetchAsync(void), cudaMemPrefetchAsync_v2(void),
    cudaMemAdvise(void), cudaMemAdvise_v2(void), cudaDeviceSetSharedMemConfig(void);
