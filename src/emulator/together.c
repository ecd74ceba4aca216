/* What the lanes of a warp do together. Each has posted its first operand by now. */
#include "emulator/forms.h"
#include "emulator/moves.h"

static uint32_t members_for(const machine *self, const instruction *at, unsigned lane)
{
    return (uint32_t)source(self, at, (unsigned)strlen(at->form->operands) - 1, 0)[lane] &
           self->warp->live;
}

static void shuffle(machine *self, instruction *at)
{
    const uint64_t *by = source(self, at, 2, 0), *bounds = source(self, at, 3, 0);
    lanes out, is_inside;
    EACH_LANE (lane, self->active) {
        int own = (int)lane, distance = (int)(by[lane] & 31),
            segment = (int)(bounds[lane] >> 8 & 31),
            edge = (own & segment) | ((int)(bounds[lane] & 31) & ~segment);
        int from = at->mode == MODE_UP          ? own - distance
                   : at->mode == MODE_DOWN      ? own + distance
                   : at->mode == MODE_BUTTERFLY ? own ^ distance
                                                : (own & segment) | (distance & ~segment);
        is_inside[lane] = at->mode == MODE_UP ? from >= edge : from <= edge;
        from = is_inside[lane] ? from : own;
        out[lane] = self->warp->live >> from & 1 ? self->warp->posted[from] : 0;
    }
    set_result(self, at, 0, out);
    set_result(self, at, 1, is_inside);
    at->counts[USE_L1] += self->weight * (uint64_t)self->gpu->model->access_cycles;
}

static void vote(machine *self, instruction *at)
{
    uint32_t ayes = 0;
    lanes out;
    for (unsigned lane = 0; lane < LANES; lane++)
        ayes |= (uint32_t)(self->warp->posted[lane] & 1) << lane;
    EACH_LANE (lane, self->active) {
        uint32_t asked = members_for(self, at, lane), given = ayes & asked;
        out[lane] = at->mode == MODE_BALLOT ? given
                    : at->mode == MODE_ANY  ? given != 0
                                           : given == asked || (at->mode == MODE_UNIFORM && !given);
    }
    set_result(self, at, 0, out);
}

static void match(machine *self, instruction *at)
{
    const uint64_t *posted = self->warp->posted;
    lanes out = {0}, is_all;
    EACH_LANE (lane, self->active) {
        uint32_t asked = members_for(self, at, lane);
        for (unsigned other = 0; other < LANES; other++)
            out[lane] |=
                (uint64_t)(asked >> other & !extend(at->types[0], posted[other] ^ posted[lane]))
                << other;
        is_all[lane] = out[lane] == asked;
        out[lane] = at->mode == MODE_ALL && !is_all[lane] ? 0 : out[lane];
    }
    set_result(self, at, 0, out);
    set_result(self, at, 1, is_all);
}

static void reduce(machine *self, instruction *at)
{
    uint64_t total = 0;
    uint32_t counted = 0;
    lanes out;
    EACH_LANE (lane, self->active) {
        uint32_t asked = members_for(self, at, lane);
        for (uint32_t left = asked != counted ? asked : 0; left; left &= left - 1) {
            uint64_t value = (uint32_t)self->warp->posted[__builtin_ctz(left)];
            total = left == asked ? value : joined(at, total, value, 0);
        }
        counted = asked;
        out[lane] = total;
    }
    set_result(self, at, 0, out);
}

static void tell_active(machine *self, instruction *at)
{
    lanes out;
    EACH_LANE (lane, self->active)
        out[lane] = self->active;
    set_result(self, at, 0, out);
}

const form together_forms[] = {
    {"shfl", "dssss", shuffle, 1, USE_L1, .flow = FLOW_MEETING},
    {"vote", "dss", vote, 1, .flow = FLOW_MEETING},
    {"match", "dss", match, 8, .flow = FLOW_MEETING},
    {"redux", "dss", reduce, 1, USE_SPECIAL, .flow = FLOW_MEETING},
    {"activemask", "d", tell_active, .cost = 1},
    {0},
};
