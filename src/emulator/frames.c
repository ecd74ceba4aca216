/* The registers and local memory of a warp's calls. */
#include "emulator/machine.h"
enum { DEEPEST_CALL = 1024, MOST_LOCAL_BYTES = 1 << 17, MOST_HELD_BYTES = 200 << 20 };

static void *hold(machine *self, size_t count, size_t size)
{
    self->bytes_held += count * size;
    return pool_alloc(self->memory, count, size);
}

static void grow_local(machine *self, uint64_t size)
{
    warp *own = self->warp;
    if (size <= own->local_size)
        return;
    size = (size > 2 * own->local_size ? size + 15 : 2 * own->local_size) / 16 * 16;
    uint8_t *larger = hold(self, LANES, size);
    for (size_t lane = 0; own->local && lane < LANES; lane++)
        memcpy(larger + lane * size, own->local + lane * own->local_size, own->local_size);
    own->local = larger;
    own->local_size = size;
}

static void fill_special(const machine *self, const frame *fresh, filled_slot special)
{
    uint64_t *to = fresh->registers[special.slot], first = (uint64_t)self->warp->number * LANES;
    special_register which = special.which;
    uint64_t alike = which == SPECIAL_WARP    ? self->warp->number
                     : which == SPECIAL_FRAME ? fresh->base
                                              : self->specials[which];
    for (unsigned lane = 0; lane < LANES; lane++)
        to[lane] = alike;
    for (unsigned lane = 0; which < SPECIAL_WARP && lane < LANES; lane++) {
        uint32_t bit = 1U << lane,
                 masks[] = {lane, bit, bit - 1, 2 * bit - 1, ~(2 * bit - 1), ~(bit - 1)};
        to[lane] = which >= SPECIAL_LANE ? masks[which - SPECIAL_LANE]
                   : which == SPECIAL_THREAD && first + lane < self->asked->threads[0]
                       ? first + lane
                       : coordinate(first + lane, self->asked->threads, which - SPECIAL_THREAD);
    }
}

/* Group 0 of a call has the places of its results, and group 2 those of its arguments. */
static void pass_values(machine *self, const frame *called, unsigned group, uint32_t members)
{
    const parameters *own = group ? &called->code->arguments : &called->code->results;
    warp *in = self->warp;
    for (unsigned i = 0; i < own->count && i < group_size(called->call, group); i++) {
        uint64_t outer = called->caller->base + source(self, called->call, group, i)[0],
                 inner = called->base + own->at[i].offset;
        if (outer > called->base || own->at[i].size > called->base - outer)
            continue;
        EACH_LANE (lane, members) {
            uint8_t *local = in->local + lane * in->local_size;
            memcpy(local + (group ? inner : outer), local + (group ? outer : inner),
                   own->at[i].size);
        }
    }
}

frame *frame_enter(machine *self, routine *code, frame *caller, instruction *call, uint32_t members)
{
    uint64_t base = caller ? (caller->base + caller->code->frame_size + 15) / 16 * 16 : 0;
    if (base + code->frame_size > MOST_LOCAL_BYTES || (caller && caller->depth > DEEPEST_CALL) ||
        self->bytes_held > MOST_HELD_BYTES) {
        machine_stop(self, call, LAUNCH_LACKS,
                     "its threads need more registers and stack at once than the emulator has");
        return NULL;
    }
    frame *fresh = code->spare ? code->spare : hold(self, 1, sizeof *fresh);
    code->spare = fresh->caller;
    *fresh = (frame){code,
                     fresh->registers ? fresh->registers : hold(self, code->slots, sizeof(lanes)),
                     fresh->ready ? fresh->ready : hold(self, code->slots, sizeof(double)),
                     caller,
                     call,
                     base,
                     members,
                     caller ? caller->depth + 1 : 0};
    memset(fresh->registers, 0, code->lasting_slots * sizeof(lanes));
    memset(fresh->ready, 0, code->slots * sizeof(double));
    EACH (special, code->specials)
        fill_special(self, fresh, *special);
    grow_local(self, base + code->frame_size);
    EACH_LANE (lane, code->frame_size ? members : 0)
        memset(self->warp->local + lane * self->warp->local_size + base, 0, code->frame_size);
    if (caller)
        pass_values(self, fresh, 2, members);
    return fresh;
}

void frame_leave(machine *self, frame *left, uint32_t members)
{
    if (left->caller)
        pass_values(self, left, 0, members);
    if (!(left->inside &= ~members)) {
        left->caller = left->code->spare;
        left->code->spare = left;
    }
}
