/* The functions that the driver gives every kernel: printf, assert, malloc and free. */
#include "emulator/access.h"
#include "emulator/machine.h"
#include "util/text.h"

/* As the driver's buffer and heap are by default. */
enum { MOST_OUTPUT = 1 << 20, LONGEST_TEXT = 1 << 16, LARGEST_BLOCK = 8 << 20 };

typedef struct {
    machine *running;
    instruction *at;
    unsigned lane;
    uint64_t base;
    pool *scratch;
} caller;

static uint64_t word_at(const caller *self, uint64_t address, unsigned size)
{
    uint64_t value = 0;
    const uint8_t *bytes = access_peek(self->running, self->at, self->lane, address, size);
    if (bytes)
        memcpy(&value, bytes, size);
    return value;
}

static uint64_t argument(const caller *self, unsigned index, unsigned size)
{
    return word_at(
        self, space_window(SPACE_LOCAL) + self->base + source(self->running, self->at, 2, index)[0],
        size);
}

static const char *text_at(const caller *self, uint64_t address)
{
    LIST(char) text = {0};
    for (char next; address && text.count < LONGEST_TEXT &&
                    (next = (char)word_at(self, address + text.count, 1));)
        PUSH(self->scratch, text, next);
    return text.at ? text.at : address ? "" : "(null)";
}

static uint64_t next_value(const caller *self, uint64_t *address, unsigned size)
{
    *address = (*address + size - 1) / size * size + size;
    return word_at(self, *address - size, size);
}

/* Returns the end of the conversion that starts at `format`. */
static const char *print_one(const caller *self, const char *format, uint64_t *values)
{
    FILE *out = self->running->output;
    size_t head = 1 + strspn(format + 1, "-+ #0123456789."), sizes = strspn(format + head, "hlzjt");
    char kind = format[head + sizes];
    bool is_long = sizes && format[head] != 'h';
    const char *own =
        pool_format(self->scratch, "%.*s%s%c", (int)head, format,
                    kind && strchr("diouxX", kind) ? "ll" : "", kind == 'p' ? 'x' : kind);
    for (size_t i = 0; i < head; i++)
        if (strspn(format + i, "0123456789") > 3)
            return format + head;
    if (kind == '%' || !kind)
        fputc('%', out);
    else if (strchr("diouxX", kind))
        fprintf(out, own,
                (long long)extend_bits(next_value(self, values, is_long ? 8 : 4),
                                       is_long ? 64
                                       : sizes ? 16
                                               : 32,
                                       kind == 'd' || kind == 'i'));
    else if (strchr("eEfFgGaA", kind))
        fprintf(out, own, double_of(next_value(self, values, 8)));
    else if (kind == 'c')
        fprintf(out, own, (int)next_value(self, values, 4));
    else if (kind == 's')
        fprintf(out, own, text_at(self, next_value(self, values, 8)));
    else if (kind == 'p')
        fprintf(out, "%#llx", (unsigned long long)next_value(self, values, 8));
    return format + head + sizes + (kind != '\0');
}

static void print(const caller *self)
{
    FILE *out = self->running->output;
    uint64_t values = argument(self, 1, 8);
    for (const char *format = text_at(self, argument(self, 0, 8));
         *format && ftell(out) < MOST_OUTPUT;) {
        format += fwrite(format, 1, strcspn(format, "%"), out);
        format = *format == '%' ? print_one(self, format, &values) : "";
    }
}

static uint64_t answer(const caller *self, const char *name)
{
    machine *running = self->running;
    if (text_is(name, "vprintf")) {
        print(self);
    } else if (text_is(name, "malloc")) {
        uint64_t size = argument(self, 0, 8);
        const allocation *made = size && size <= LARGEST_BLOCK
                                     ? heap_allocate(&running->gpu->memory, size, MEMORY_DEVICE)
                                     : NULL;
        return made ? made->address : 0;
    } else if (text_is(name, "free")) {
        heap_free(&running->gpu->memory, argument(self, 0, 8));
    } else if (text_is(name, "__assertfail")) {
        machine_stop(running, self->at, LAUNCH_FAULTS, "fails the assertion `%s`, %s",
                     text_at(self, argument(self, 0, 8)), machine_thread(running, self->lane));
    } else {
        machine_stop(running, self->at, LAUNCH_LACKS, "it calls %s, which has no PTX", name);
    }
    return 0;
}

void builtin_call(machine *self, instruction *at, const char *name, uint64_t base)
{
    pool *scratch = pool_new();
    warp *own = self->warp;
    uint64_t result = base + source(self, at, 0, 0)[0], size = text_is(name, "malloc") ? 8 : 4;
    self->has_effects = true;
    EACH_LANE (lane, self->active) {
        uint64_t value = self->ending ? 0 : answer(&(caller){self, at, lane, base, scratch}, name);
        if (group_size(at, 0) && result + size <= own->local_size)
            memcpy(own->local + lane * own->local_size + result, &value, size);
        self->effort += 100;
    }
    pool_free(scratch);
}
