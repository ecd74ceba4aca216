/* The harness's end of the protocol in common/wire.h. */
#include "harness/modes.h"

#include "harness/common/number.h"
#include "harness/common/wire.h"
#include "harness/entry.h"
#include "harness/memory.h"
#include "harness/registry.h"
#include "harness/threads.h"
#include "os/thread.h"

#include <alloca.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PAGE = 4096, STEP = 16 };

typedef struct {
    int socket;
    int64_t others_ns; /* when the loop began */
    uint64_t offsets;
    myelin_usage usage; /* when the batch began */
    myelin_wire_reader reader;
} server;

static bool receive(server *self, myelin_message *request)
{
    while (!myelin_wire_take(&self->reader, request)) {
        size_t room = myelin_wire_room(&self->reader);
        ssize_t got = read(self->socket, self->reader.bytes + self->reader.end, room);
        if (got > 0)
            self->reader.end += (size_t)got;
        else if (got == 0 || errno != EINTR)
            return false;
    }
    return true;
}

/* Answers the requests that are valid at any time, and waits for one that is not. */
static bool next_order(server *self, myelin_message *request)
{
    while (receive(self, request)) {
        int64_t cpu = -1;
        if (myelin_wire_is(request, "pin") && myelin_parse_int(request->word[1], &cpu))
            myelin_wire_send(self->socket, "pinned", "i", (int64_t)myelin_pin((int)cpu));
        else if (myelin_wire_is(request, "threads"))
            myelin_wire_send(self->socket, "threads", "i",
                             (int64_t)myelin_threaded_since(self->others_ns));
        else if (myelin_wire_is(request, "peak"))
            myelin_wire_send(self->socket, "peak", "u", myelin_peak_memory());
        else
            return true;
    }
    return false;
}

static uint64_t ask_runner(void *context, const myelin_batch_time *last)
{
    server *self = context;
    if (last) {
        myelin_wire_send(self->socket, "time", "uuu", last->timed_ns, last->wall_ns,
                         myelin_lost_since(self->usage, last->wall_ns));
    } else {
        myelin_adopt_orphans(false);
        self->others_ns = myelin_others_ns();
        myelin_wire_send(self->socket, "loop", "");
    }
    myelin_message order;
    uint64_t iterations = 0;
    if (next_order(self, &order) && myelin_wire_is(&order, "batch"))
        myelin_parse_uint(order.word[1], &iterations);
    self->usage = myelin_usage_now();
    return iterations;
}

static void claim_device(void *context, const myelin_cuda_device *device, int driver, int runtime)
{
    server *self = context;
    myelin_wire_send(self->socket, "device", "ssiiuiii", device->uuid.text, device->name,
                     (int64_t)device->major, (int64_t)device->minor, (uint64_t)device->memory_bytes,
                     (int64_t)driver, (int64_t)runtime, (int64_t)device->clock_khz);
    myelin_message go;
    next_order(self, &go);
}

static void announce_context(void *context)
{
    myelin_wire_send(((server *)context)->socket, "context", "");
}

static void send_input(int socket, const myelin_input *input)
{
    if (input->mistyped)
        myelin_wire_send(socket, "mistyped", "ss", input->name,
                         input->kind == MYELIN_DIM ? "a whole number" : "a number");
    else if (input->kind == MYELIN_DIM)
        myelin_wire_send(socket, "dim", "si", input->name, input->integer);
    else if (input->kind == MYELIN_REAL)
        myelin_wire_send(socket, "real", "sd", input->name, input->real);
    else if (input->kind == MYELIN_PARAM && input->text)
        myelin_wire_send(socket, "param", "ss", input->name, input->text);
}

static void send_ending(int socket, const myelin_entry *entry)
{
    static const char *const work[] = {"flops", "bytes", "items"};
    static const char *const outcomes[] = {"ok", "skipped", "failed"};
    for (size_t i = 0; i < entry->input_count; i++)
        send_input(socket, &entry->inputs[i]);
    if (entry->seed_used)
        myelin_wire_send(socket, "seed", "");
    if (entry->no_gpu)
        myelin_wire_send(socket, "no_gpu", "");
    if (entry->unblocked)
        myelin_wire_send(socket, "unblocked", "");
    if (entry->variant)
        myelin_wire_send(socket, "variant", "s", entry->variant);
    for (size_t i = 0; i < sizeof work / sizeof *work; i++)
        if (entry->work[i] >= 0)
            myelin_wire_send(socket, work[i], "d", entry->work[i]);
    for (size_t i = 0; i < entry->counter_count; i++)
        myelin_wire_send(socket, "counter", "sd", entry->counters[i].name,
                         entry->counters[i].value);
    myelin_wire_send(socket, "end", "ss", outcomes[entry->outcome], entry->reason);
}

static void greet(int socket, const struct myelin_case_ *cases, size_t count)
{
    /* The runner may have started a wrapper such as taskset, so say which program this is. */
    const char *program = myelin_own_program();
    myelin_wire_send(socket, "hello", "iisi", (int64_t)MYELIN_WIRE_VERSION, (int64_t)getpid(),
                     program ? program : "", (int64_t)MYELIN_WIRE_REVISION);
    for (size_t i = 0; i < count; i++)
        myelin_wire_send(socket, "case", "ssi", cases[i].name, cases[i].file,
                         (int64_t)cases[i].line);
    myelin_wire_send(socket, "ready", "");
}

/* A block this large comes from the top of the heap, and grows in place. */
static void *pad_heap(uintptr_t offset)
{
    const size_t least = (size_t)2 * PAGE;
    char *pad = myelin_resize(NULL, least);
    return myelin_resize(pad, least + (offset - (uintptr_t)pad) % PAGE);
}

/* Where a buffer lies within a cache line or a page can change a loop's speed by a third. Address
 * randomisation moves the heap only by whole pages, so its offset would be an accident of the
 * program that no number of processes averages out. */
__attribute__((noinline)) static void
run_at_offsets(myelin_entry *entry, const struct myelin_case_ *definition, uint64_t offsets)
{
    void *heap = NULL, *stack = NULL;
    if (offsets) {
        heap = pad_heap(offsets * STEP);
        stack =
            alloca(STEP + ((uintptr_t)__builtin_frame_address(0) + (offsets >> 8) * STEP) % PAGE);
    }
    myelin_keep(stack);
    myelin_entry_run(entry, definition);
    free(heap);
}

int myelin_serve(int socket, bool lists_cases)
{
    static server self;
    self = (server){.socket = socket};
    size_t count = 0;
    const struct myelin_case_ *cases = myelin_cases(&count);
    greet(socket, cases, lists_cases ? count : 0);

    myelin_entry entry = myelin_entry_start(ask_runner, &self);
    myelin_message order;
    while (next_order(&self, &order)) {
        if (myelin_wire_is(&order, "set"))
            myelin_entry_override(&entry, order.word[1], order.word[2]);
        myelin_reason why;
        if (myelin_wire_is(&order, "count") &&
            !(entry.count = myelin_count_begin(order.word[1], order.word[2], &why)))
            myelin_count_give_up(why.text);
        if (!myelin_wire_is(&order, "enter"))
            continue;
        /* A daemon that the set-up starts may well do the loop's work. */
        myelin_adopt_orphans(true);
        entry.claim = claim_device;
        entry.announce_context = announce_context;
        entry.warm_cache = strcmp(order.word[3], "warm") == 0;
        size_t index = 0;
        while (index < count && strcmp(cases[index].name, order.word[1]) != 0)
            index++;
        if (index < count && myelin_parse_uint(order.word[2], &entry.seed) &&
            myelin_parse_uint(order.word[4], &self.offsets))
            run_at_offsets(&entry, &cases[index], self.offsets);
        else
            myelin_fail_(&entry, "this process has no such case");
        myelin_unpin();
        send_ending(socket, &entry);
        myelin_entry_free(&entry);
        entry = myelin_entry_start(ask_runner, &self);
    }
    myelin_entry_free(&entry);
    return 0;
}
