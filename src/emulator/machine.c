#include "emulator/machine.h"

#include <inttypes.h>

bool machine_stop(machine *self, const instruction *at, launch_ending ending, const char *format,
                  ...)
{
    if (self->ending)
        return false;
    va_list arguments;
    va_start(arguments, format);
    self->why = pool_vformat(self->memory, format, arguments);
    va_end(arguments);
    self->ending = ending;
    self->ended_at = self->asked->kernel->lines.at[at ? at->line : 0];
    return false;
}

static const char *point(pool *memory, uint64_t number, const uint64_t sizes[3])
{
    return pool_format(memory, "(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")",
                       coordinate(number, sizes, 0), coordinate(number, sizes, 1),
                       coordinate(number, sizes, 2));
}

const char *machine_thread(const machine *self, unsigned lane)
{
    return pool_format(self->memory, "in thread %s of block %s",
                       point(self->memory, self->warp->number * LANES + lane, self->asked->threads),
                       point(self->memory, self->block->number, self->asked->blocks));
}
