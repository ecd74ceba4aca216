/* What a program registers as it starts, and its launches. The runner hears of a module when it is
 * first used. */
#include "emulator/runtime/runtime.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINKED_WRAPPER = 2,
    USUAL_SHARED = 48 << 10,
    MOST_PARAMETER_BYTES = 32768,
    DEEPEST_LAUNCH = 16
};
enum { ATTRIBUTE_MOST_SHARED = 8, LAUNCH_COOPERATIVE = 2, LAUNCH_CLUSTERS = 4 };

/* As in fatbinary_section.h. */
typedef struct {
    int magic, version;
    const char *fatbin;
    const char *const *parts; /* the objects that were linked, which alone have the PTX */
} wrapper;

typedef struct registered {
    const void *host; /* the program's name for it */
    struct module *home;
    const char *symbol;
    wire_message facts; /* its code is ASK_KERNEL or ASK_VARIABLE until the runner has answered */
    uint64_t *parameters, most_shared;
    bool is_managed;
    struct registered *next_managed;
} registered;

typedef struct module {
    const wrapper *code;
    uint64_t number;
    registered *managed;
} module;

typedef struct {
    unsigned x, y, z;
} dimensions;

typedef struct {
    dimensions blocks, threads;
    size_t shared;
    void *stream;
    const struct {
        int kind, padding, value[16];
    } * attributes;
    unsigned count;
} configuration;

uint64_t launches_so_far;
static void *entries;
static module *first;
static _Thread_local configuration pushed[DEEPEST_LAUNCH];
static _Thread_local unsigned depth;

static int by_host(const void *left, const void *right)
{
    uintptr_t a = (uintptr_t)((const registered *)left)->host,
              b = (uintptr_t)((const registered *)right)->host;
    return (a > b) - (a < b);
}

static registered *enter(module *home, const void *host, const char *symbol, wire_question question)
{
    registered *fresh = malloc(sizeof *fresh), **slot = NULL;
    lock();
    if (fresh) {
        *fresh = (registered){host, home, symbol, .facts.code = question};
        slot = tsearch(fresh, &entries, by_host);
    }
    if (!slot)
        abort();
    *slot = fresh; /* a library that was unloaded may have left its own there */
    unlock();
    return fresh;
}

static uint64_t send_fatbin(uint64_t part_of, const char *fatbin)
{
    struct {
        uint32_t magic;
        uint16_t version, head_size;
        uint64_t size;
    } head;
    memcpy(&head, fatbin, sizeof head);
    wire_message message = {ASK_MODULE, {part_of}, head.head_size + head.size};
    ask(&message, fatbin, NULL);
    return message.words[0];
}

static uint64_t number_of(module *self)
{
    lock();
    if (!self->number) {
        self->number = send_fatbin(0, self->code->fatbin);
        for (size_t i = 0; self->code->version == LINKED_WRAPPER && self->code->parts[i]; i++)
            send_fatbin(self->number, self->code->parts[i]);
    }
    unlock();
    return self->number;
}

uint64_t first_module(void)
{
    return first ? number_of(first) : 0;
}

/* Null if the program never registered it. */
static registered *find(const void *host, wire_question question)
{
    lock();
    registered **slot = tfind(&(registered){.host = host}, &entries, by_host),
               *found = slot ? *slot : NULL;
    if (found && found->facts.code == question) {
        found->facts = (wire_message){question,
                                      {number_of(found->home), first_module(), found->is_managed},
                                      strlen(found->symbol)};
        found->facts.code =
            ask(&found->facts, found->symbol, (void **)&found->parameters) ? question : 0;
        found->most_shared = found->facts.words[KERNEL_SHARED] < USUAL_SHARED
                                 ? USUAL_SHARED - found->facts.words[KERNEL_SHARED]
                                 : 0;
    }
    unlock();
    return found && !found->facts.code ? found : NULL;
}

int find_variable(const void *symbol, char **address, size_t *size)
{
    const registered *found = find(symbol, ASK_VARIABLE);
    *address = found ? pointer_to(found->facts.words[0]) : NULL;
    *size = found ? found->facts.words[1] : 0;
    return remember(found ? 0 : STATUS_INVALID_SYMBOL);
}

CALLED(__cudaRegisterFatBinary, module *, register_module, const wrapper *code)
{
    module *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        abort();
    fresh->code = code;
    return fresh;
}

CALLED(__cudaRegisterFatBinaryEnd, void, end_module, void)
{
}
CALLED(__cudaUnregisterFatBinary, void, drop_module, void)
{
}

CALLED(__cudaRegisterFunction, void, register_kernel, module *home, const void *host,
       const char *symbol)
{
    first = first ? first : home;
    enter(home, host, symbol, ASK_KERNEL);
}

CALLED(__cudaRegisterVar, void, register_variable, module *home, const void *host,
       const char *symbol)
{
    enter(home, host, symbol, ASK_VARIABLE);
}

CALLED(__cudaRegisterManagedVar, void, register_managed, module *home, void **pointer,
       const char *symbol)
{
    registered *fresh = enter(home, pointer, symbol, ASK_VARIABLE);
    fresh->is_managed = true;
    fresh->next_managed = home->managed;
    home->managed = fresh;
}

CALLED(__cudaInitModule, char, place_managed, module *home)
{
    for (registered *each = home->managed; each; each = each->next_managed)
        find_variable(each->host, (char **)each->host, &(size_t){0});
    return 1;
}

CALLED(__cudaPushCallConfiguration, unsigned, push_launch, dimensions blocks, dimensions threads,
       size_t shared, void *stream)
{
    pushed[depth++ % DEEPEST_LAUNCH] = (configuration){blocks, threads, shared, stream, NULL, 0};
    return 0;
}

CALLED(__cudaPopCallConfiguration, int, pop_launch, dimensions *blocks, dimensions *threads,
       size_t *shared, void **stream)
{
    const configuration *last = &pushed[--depth % DEEPEST_LAUNCH];
    *blocks = last->blocks;
    *threads = last->threads;
    *shared = last->shared;
    *stream = last->stream;
    return 0;
}

CALLED(__cudaGetKernel, int, get_kernel, const void **handle, const void *host)
{
    *handle = host;
    return 0;
}

static int launch(const void *host, dimensions blocks, dimensions threads, void **arguments,
                  size_t shared, bool is_cooperative)
{
    const registered *kernel = find(host, ASK_KERNEL);
    if (!kernel)
        return remember(STATUS_INVALID_FUNCTION);
    wire_message message = {ASK_LAUNCH,
                            {kernel->facts.words[KERNEL_NUMBER], blocks.x, blocks.y, blocks.z,
                             threads.x, threads.y, threads.z, shared, kernel->most_shared,
                             is_cooperative},
                            0};
    char *bytes = calloc(MOST_PARAMETER_BYTES, 1), *printed = NULL;
    for (size_t i = 0; bytes && i < kernel->facts.size / (2 * sizeof(uint64_t)); i++) {
        memcpy(bytes + kernel->parameters[2 * i], arguments[i], kernel->parameters[2 * i + 1]);
        message.size = kernel->parameters[2 * i] + kernel->parameters[2 * i + 1];
    }
    int status = ask(&message, bytes, (void **)&printed);
    if (printed)
        fwrite(printed, 1, message.size, stdout);
    free(printed);
    free(bytes);
    __atomic_add_fetch(&launches_so_far, 1, __ATOMIC_RELAXED);
    return status;
}

VISIBLE int cudaLaunchKernel(const void *host, dimensions blocks, dimensions threads,
                             void **arguments, size_t shared)
{
    return launch(host, blocks, threads, arguments, shared, false);
}

CALLED(__cudaLaunchKernel, int, launch_handle, const void *host, dimensions blocks,
       dimensions threads, void **arguments, size_t shared)
{
    return launch(host, blocks, threads, arguments, shared, false);
}

VISIBLE int cudaLaunchCooperativeKernel(const void *host, dimensions blocks, dimensions threads,
                                        void **arguments, size_t shared)
{
    return launch(host, blocks, threads, arguments, shared, true);
}

VISIBLE int cudaLaunchKernelExC(const configuration *how, const void *host, void **arguments)
{
    bool is_cooperative = false;
    for (unsigned i = 0; i < how->count; i++) {
        if (how->attributes[i].kind == LAUNCH_CLUSTERS)
            return lack_call("cudaLaunchKernelExC with clusters");
        is_cooperative |=
            how->attributes[i].kind == LAUNCH_COOPERATIVE && how->attributes[i].value[0];
    }
    return launch(host, how->blocks, how->threads, arguments, how->shared, is_cooperative);
}

VISIBLE int cudaFuncGetAttributes(void *attributes, const void *host)
{
    const registered *kernel = find(host, ASK_KERNEL);
    if (!kernel)
        return remember(STATUS_INVALID_FUNCTION);
    const uint64_t *facts = kernel->facts.words;
    struct {
        size_t shared, constant, local;
        int threads, registers, ptx, binary, caches, most_shared, carveout, rest[23];
    } told = {facts[KERNEL_SHARED],
              0,
              facts[KERNEL_LOCAL],
              (int)facts[KERNEL_THREADS],
              (int)facts[KERNEL_REGISTERS],
              (int)facts[KERNEL_TARGET],
              (int)facts[KERNEL_TARGET],
              0,
              (int)kernel->most_shared,
              -1,
              {0}};
    memcpy(attributes, &told, sizeof told - (is_old_runtime ? sizeof told.rest : 0));
    return 0;
}

VISIBLE int cudaFuncSetAttribute(const void *host, int attribute, int value)
{
    registered *kernel = find(host, ASK_KERNEL);
    if (kernel && attribute == ATTRIBUTE_MOST_SHARED)
        kernel->most_shared = (uint64_t)value;
    return remember(kernel ? 0 : STATUS_INVALID_FUNCTION);
}

VISIBLE int cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *host,
                                                          int threads, size_t shared)
{
    const registered *kernel = find(host, ASK_KERNEL);
    if (!kernel)
        return remember(STATUS_INVALID_FUNCTION);
    wire_message message = {
        ASK_OCCUPANCY, {kernel->facts.words[KERNEL_NUMBER], (uint64_t)threads, shared}, 0};
    int status = ask(&message, NULL, NULL);
    *blocks = (int)message.words[0];
    return status;
}

ALSO(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
     cudaOccupancyMaxActiveBlocksPerMultiprocessor);
