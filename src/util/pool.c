#include "util/pool.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every allocation is a malloc() of its own, so the sanitizers still see its end. */
struct pool {
    _Alignas(max_align_t) pool *newer;
    pool *older;
};

typedef struct adoption {
    struct adoption *older;
    void (*release)(void *);
    void *thing;
} adoption;

typedef struct {
    pool ring;
    adoption *adopted;
} pool_root;

void *allocated(void *thing)
{
    if (!thing) {
        fputs("myelin: out of memory\n", stderr);
        _Exit(2);
    }
    return thing;
}

pool *pool_new(void)
{
    pool_root *root = allocated(calloc(1, sizeof *root));
    root->ring.newer = root->ring.older = &root->ring;
    return &root->ring;
}

void pool_free(pool *memory)
{
    if (!memory)
        return;
    for (adoption *held = ((pool_root *)memory)->adopted; held; held = held->older)
        held->release(held->thing);
    for (pool *block = memory->older, *next; block != memory; block = next) {
        next = block->older;
        free(block);
    }
    free(memory);
}

static size_t block_size(size_t count, size_t size)
{
    return size && count > (SIZE_MAX / 2) / size ? SIZE_MAX / 2 : sizeof(pool) + count * size;
}

void *pool_alloc(pool *memory, size_t count, size_t size)
{
    pool *block = allocated(calloc(1, block_size(count, size)));
    *block = (pool){.newer = memory, .older = memory->older};
    memory->older->newer = block;
    memory->older = block;
    return block + 1;
}

void *pool_grow(pool *memory, void *elements, size_t count, size_t *capacity, size_t size)
{
    if (!elements) {
        *capacity = 4;
        return pool_alloc(memory, *capacity, size);
    }
    if (count + 2 > *capacity) {
        *capacity *= 2;
        pool *block = allocated(realloc((pool *)elements - 1, block_size(*capacity, size)));
        block->newer->older = block->older->newer = block;
        elements = block + 1;
    }
    memset((char *)elements + (count + 1) * size, 0, size);
    return elements;
}

void pool_adopt(pool *memory, void (*release)(void *), void *thing)
{
    pool_root *root = (pool_root *)memory;
    adoption *held = pool_alloc(memory, 1, sizeof *held);
    *held = (adoption){root->adopted, release, thing};
    root->adopted = held;
}

char *pool_slice(pool *memory, const char *text, size_t length)
{
    return memcpy(pool_alloc(memory, length + 1, 1), text, length);
}

char *pool_copy(pool *memory, const char *text)
{
    return pool_slice(memory, text, strlen(text));
}

char *pool_vformat(pool *memory, const char *format, va_list arguments)
{
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    char *copy = pool_slice(memory, allocated(length < 0 ? NULL : text), (size_t)length);
    free(text);
    return copy;
}

char *pool_format(pool *memory, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = pool_vformat(memory, format, arguments);
    va_end(arguments);
    return text;
}
