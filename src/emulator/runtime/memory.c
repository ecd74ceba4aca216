/* Allocations and copies. */
#include "emulator/runtime/runtime.h"

#include <string.h>

enum { TO_DEVICE = 1, FROM_DEVICE = 2, WITHIN_DEVICE = 3, PITCH_UNIT = 512 };

static int allocate(void **pointer, size_t size, uint64_t kind)
{
    wire_message message = {ASK_ALLOCATE, {size, kind, first_module()}, 0};
    int status = ask(&message, NULL, NULL);
    *pointer = pointer_to(message.words[0]);
    return status;
}

VISIBLE int cudaMalloc(void **pointer, size_t size)
{
    return allocate(pointer, size, MEMORY_DEVICE);
}

VISIBLE int cudaMallocManaged(void **pointer, size_t size)
{
    return allocate(pointer, size, MEMORY_MANAGED);
}

VISIBLE int cudaMallocHost(void **pointer, size_t size)
{
    return allocate(pointer, size, MEMORY_PINNED);
}

VISIBLE int cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height)
{
    *pitch = (width + PITCH_UNIT - 1) / PITCH_UNIT * PITCH_UNIT;
    return cudaMalloc(pointer, *pitch * height);
}

VISIBLE int cudaFree(void *pointer)
{
    return pointer ? ask(&(wire_message){ASK_FREE, {(uintptr_t)pointer}, 0}, NULL, NULL) : 0;
}

VISIBLE int cudaHostGetDevicePointer(void **on_device, void *on_host)
{
    *on_device = on_host;
    return is_on_device(on_host) ? 0 : lack_call("cudaHostGetDevicePointer of registered memory");
}

VISIBLE int cudaPointerGetAttributes(void *attributes, void *pointer)
{
    wire_message message = {ASK_KIND, {(uintptr_t)pointer}, 0};
    int status = ask(&message, NULL, NULL), kind = (int)message.words[0];
    struct {
        int kind, device;
        void *on_device, *on_host;
    } told = {kind, kind ? 0 : -2, kind ? pointer : NULL, kind == MEMORY_DEVICE ? NULL : pointer};
    memcpy(attributes, &told, sizeof told);
    return status;
}

int check_copy(const void *to, size_t to_size, const void *from, size_t from_size)
{
    return ask(&(wire_message){ASK_COPY,
                               {is_on_device(to) ? (uintptr_t)to : 0, to_size,
                                is_on_device(from) ? (uintptr_t)from : 0, from_size},
                               0},
               NULL, NULL);
}

VISIBLE int cudaMemcpy2D(char *to, size_t to_pitch, const char *from, size_t from_pitch,
                         size_t width, size_t height, int direction)
{
    if (!width || !height)
        return 0;
    if (!to || !from || width > to_pitch || width > from_pitch ||
        (direction <= WITHIN_DEVICE && ((direction & TO_DEVICE && !is_on_device(to)) ||
                                        (direction & FROM_DEVICE && !is_on_device(from)))))
        return remember(STATUS_INVALID_VALUE);
    int status =
        check_copy(to, (height - 1) * to_pitch + width, from, (height - 1) * from_pitch + width);
    for (size_t row = 0; !status && row < height; row++)
        memmove(to + row * to_pitch, from + row * from_pitch, width);
    return status;
}

VISIBLE int cudaMemcpy(void *to, const void *from, size_t size, int direction)
{
    return cudaMemcpy2D(to, size, from, size, size, 1, direction);
}

VISIBLE int cudaMemset2D(char *to, size_t pitch, int value, size_t width, size_t height)
{
    if (!width || !height)
        return 0;
    int status = is_on_device(to) ? check_copy(to, (height - 1) * pitch + width, NULL, 0)
                                  : remember(STATUS_INVALID_VALUE);
    for (size_t row = 0; !status && row < height; row++)
        memset(to + row * pitch, value, width);
    return status;
}

VISIBLE int cudaMemset(void *to, int value, size_t size)
{
    return cudaMemset2D(to, size, value, size, 1);
}

VISIBLE int cudaGetSymbolAddress(char **address, const void *symbol)
{
    return find_variable(symbol, address, &(size_t){0});
}

VISIBLE int cudaGetSymbolSize(size_t *size, const void *symbol)
{
    return find_variable(symbol, &(char *){NULL}, size);
}

VISIBLE int cudaMemcpyToSymbol(const void *symbol, const void *from, size_t size, size_t offset)
{
    char *address;
    int status = cudaGetSymbolAddress(&address, symbol);
    return status ? status : cudaMemcpy(address + offset, from, size, TO_DEVICE);
}

VISIBLE int cudaMemcpyFromSymbol(void *to, const void *symbol, size_t size, size_t offset)
{
    char *address;
    int status = cudaGetSymbolAddress(&address, symbol);
    return status ? status : cudaMemcpy(to, address + offset, size, FROM_DEVICE);
}

ALSO(cudaMallocAsync, cudaMalloc);
ALSO(cudaHostAlloc, cudaMallocHost);
ALSO(cudaFreeAsync, cudaFree);
ALSO(cudaFreeHost, cudaFree);
ALSO(cudaMemcpyAsync, cudaMemcpy);
ALSO(cudaMemcpy2DAsync, cudaMemcpy2D);
ALSO(cudaMemsetAsync, cudaMemset);
ALSO(cudaMemset2DAsync, cudaMemset2D);
ALSO(cudaMemcpyToSymbolAsync, cudaMemcpyToSymbol);
ALSO(cudaMemcpyFromSymbolAsync, cudaMemcpyFromSymbol);
