/* Runs one warp. Lanes that part at a branch go on as strands, and merge when they meet. */
#include "emulator/body.h"
#include "emulator/forms.h"
#include "emulator/machine.h"

enum { POLLS_A_TURN = 4096, BARRIER_CYCLES = 20, BRANCH_CYCLES = 8 };

static uint32_t guarded(const machine *self, const instruction *at, uint32_t members)
{
    if (at->guard == SLOT_SINK)
        return members;
    const uint64_t *values = self->registers[at->guard];
    uint32_t set = 0;
    for (unsigned lane = 0; lane < LANES; lane++)
        set |= (uint32_t)(values[lane] & 1) << lane;
    return members & (at->guard_is_negated ? ~set : set);
}

static void add_strand(warp *self, frame *in, instruction *at, uint32_t members)
{
    if (members)
        self->strands[self->count++] = (strand){in, at, members, 0, STRAND_RUNS};
}

static void drop_strand(warp *self, strand *gone)
{
    *gone = self->strands[--self->count];
}

/* Merges those that are at one place, and returns the one that is furthest behind. It may run until
 * it comes to `*meets_at`. */
static strand *next_strand(warp *self, uint32_t *meets_at)
{
    strand *best = NULL;
    for (strand *each = self->strands; each < self->strands + self->count; each++) {
        for (strand *other = self->strands + self->count; --other > each;) {
            if (other->at == each->at && other->in == each->in && other->state == each->state) {
                each->members |= other->members;
                each->awaited |= other->awaited;
                drop_strand(self, other);
            }
        }
        if (each->state == STRAND_RUNS &&
            (!best || each->in->depth > best->in->depth ||
             (each->in->depth == best->in->depth && each->at->rank < best->at->rank)))
            best = each;
    }
    *meets_at = UINT32_MAX;
    for (strand *each = self->strands; best && each < self->strands + self->count; each++)
        if (each != best && each->state == STRAND_RUNS && each->in == best->in &&
            each->at->rank < *meets_at)
            *meets_at = each->at->rank;
    return best;
}

static inline void begin(machine *self, const frame *in, instruction *at)
{
    double start =
        at->guard == SLOT_SINK ? self->warp->fence : later(self->warp->fence, in->ready[at->guard]);
    for (unsigned i = at->written; i < at->starts[GROUPS]; i++)
        start = at->operands[i].slot >= 0 ? later(start, in->ready[at->operands[i].slot]) : start;
    self->start = start;
    self->delay = at->delay;
}

static inline void finish(machine *self, const frame *in, instruction *at)
{
    warp *own = self->warp;
    own->clock += at->cost;
    if (self->start > own->clock && at->cost > 0) {
        at->counts[USE_WAIT] += (uint64_t)(int64_t)(self->start - own->clock) * self->weight;
        own->clock = self->start;
    }
    for (unsigned i = 0; i < at->written; i++)
        in->ready[at->operands[i].slot] = self->start + self->delay;
}

static void use_strand(machine *self, const strand *which)
{
    self->registers = which->in->registers;
    self->active = guarded(self, which->at, which->members);
}

/* If nothing else can run, they go on without the lanes that never come, as a GPU's do. */
static bool end_meetings(machine *self, bool must)
{
    warp *own = self->warp;
    uint32_t arrived = 0;
    bool any = false;
    for (strand *each = own->strands; each < own->strands + own->count; each++)
        arrived |= each->state == STRAND_MEETS ? each->members : 0;
    for (strand *each = own->strands; each < own->strands + own->count; each++) {
        if (each->state != STRAND_MEETS || (each->awaited & own->live & ~arrived && !must))
            continue;
        use_strand(self, each);
        begin(self, each->in, each->at);
        if (self->active)
            each->at->run(self, each->at);
        finish(self, each->in, each->at++);
        each->state = STRAND_RUNS;
        any = true;
    }
    return any;
}

/* True if all whom it waits for are in the strand itself. */
static bool join_meeting(machine *self, strand *own, const instruction *at)
{
    own->awaited = at->flow == FLOW_WHOLE_WARP && self->active ? ALL_LANES : 0;
    if (at->flow == FLOW_MEETING) {
        const uint64_t *named = source(self, at, (unsigned)strlen(at->form->operands) - 1, 0),
                       *values = source(self, at, 1, 0);
        EACH_LANE (lane, self->active) {
            own->awaited |= (uint32_t)named[lane];
            self->warp->posted[lane] = values[lane] ^ (at->negated >> 1 & 1);
        }
    }
    return !(own->awaited & self->warp->live & ~own->members);
}

/* A strand that polls the same values again and again waits for another, which has to get its turn.
 */
static void loop(machine *self, strand *own, const instruction *at)
{
    warp *in = self->warp;
    uint64_t *last = &in->last_poll[__builtin_ctz(own->members)];
    in->fence = in->clock += BRANCH_CYCLES;
    if (self->effort > self->effort_limit)
        machine_stop(self, at, LAUNCH_FAULTS,
                     "spins, or runs too long: one block had not ended after %.0f million warp "
                     "instructions (run.instruction_limit)",
                     (double)(self->effort - self->block->effort) / 1e6);
    if (!in->poll)
        return;
    bool is_same = in->poll == *last, is_stuck = is_same && ++in->repeats >= self->patience;
    in->repeats = is_same && !is_stuck ? in->repeats : 0;
    self->has_moved |= !is_same;
    self->is_stuck |= is_stuck;
    if (is_stuck || ++in->polls % POLLS_A_TURN == 0)
        own->state = STRAND_YIELDS;
    *last = in->poll;
    in->poll = 0;
}

static void branch(machine *self, strand *own, instruction *at)
{
    instruction *code = own->in->code->code.at;
    const uint64_t *index = source(self, at, 0, 0);
    uint32_t first = (uint32_t)index[__builtin_ctz(own->members)], others = 0;
    EACH_LANE (lane, at->slots[0] >= 0 ? own->members : 0)
        others |= (uint32_t)((uint32_t)index[lane] != first) << lane;
    if (first >= at->targets.count) {
        machine_stop(self, at, LAUNCH_FAULTS, "jumps past the end of a table");
        return;
    }
    add_strand(self->warp, own->in, at, others);
    own->members &= ~others;
    own->at = code + at->targets.at[first];
    if (own->at <= at)
        loop(self, own, at);
}

static void call(machine *self, strand *own, instruction *at)
{
    kernel_code *kernel = self->asked->kernel;
    const uint64_t *targets = source(self, at, 1, 0);
    uint64_t first = targets[__builtin_ctz(own->members)];
    uint32_t others = 0;
    EACH_LANE (lane, own->members)
        others |= (uint32_t)(targets[lane] != first) << lane;
    add_strand(self->warp, own->in, at, others);
    self->active = own->members &= ~others;
    const module_symbol *function = module_function_at(kernel->home, first);
    if (!function || function->is_kernel) {
        machine_stop(self, at, LAUNCH_FAULTS, "calls through a pointer that is no function's");
        return;
    }
    fault why;
    uint64_t shared_size = kernel->shared_size;
    routine *code = kernel_routine(kernel, function, &why);
    self->constants = (lanes *)kernel->constants.at;
    own->at = at + 1;
    loop(self, own, at);
    if (!code || shared_size != kernel->shared_size)
        machine_stop(self, at, LAUNCH_LACKS, "%s",
                     code ? "it calls a function with shared memory through a pointer" : why.text);
    else if (!code->code.count)
        builtin_call(self, at, code->name, own->in->base);
    else if ((own->in = frame_enter(self, code, own->in, at, own->members)))
        own->at = code->code.at;
}

static void leave(machine *self, strand *own, bool for_good)
{
    do {
        frame *left = own->in;
        own->in = left->caller;
        own->at = left->call ? left->call + 1 : NULL;
        frame_leave(self, left, own->members);
    } while (own->in && for_good);
    self->warp->fence = self->warp->clock;
    if (!own->in) {
        self->warp->live &= ~own->members;
        drop_strand(self->warp, own);
    }
}

static void steer(machine *self, strand *own, instruction *at)
{
    self->warp->fence = later(self->warp->fence, self->start);
    own->at = at + !self->active;
    if (!self->active)
        return;
    at->counts[COUNT_DIVERGENT_BRANCHES] +=
        at->flow == FLOW_BRANCH && self->active != own->members ? self->weight : 0;
    add_strand(self->warp, own->in, at + 1, own->members & ~self->active);
    own->members = self->active;
    if (at->flow == FLOW_BRANCH)
        branch(self, own, at);
    else if (at->flow == FLOW_CALL)
        call(self, own, at);
    else if (at->flow == FLOW_BARRIER)
        own->state = STRAND_WAITS;
    else
        leave(self, own, at->flow == FLOW_EXIT);
}

static void run_strand(machine *self, strand *own, uint32_t meets_at)
{
    const frame *in = own->in;
    uint64_t weight = self->weight,
             lane_weight = weight * (uint64_t)__builtin_popcount(own->members);
    self->registers = in->registers;
    instruction *at = own->at;
    for (; at->rank < meets_at && !self->ending; at++) {
        self->effort++;
        at->counts[COUNT_INSTRUCTIONS] += weight;
        at->counts[COUNT_LANES] += lane_weight;
        self->active = guarded(self, at, own->members);
        begin(self, in, at);
        if (at->flow >= FLOW_MEETING && !join_meeting(self, own, at)) {
            own->state = STRAND_MEETS;
            break;
        }
        if (self->active && at->run)
            at->run(self, at);
        finish(self, in, at);
        if (at->flow && at->flow < FLOW_MEETING) {
            steer(self, own, at);
            return;
        }
    }
    own->at = at;
}

static barrier *arrive(machine *self, instruction *at)
{
    unsigned first = at->written > 0, lane = (unsigned)__builtin_ctz(self->active);
    barrier *which = &self->block->barriers[source(self, at, first, 0)[lane] % BARRIERS];
    which->expected =
        group_size(at, 2 * first + 1) ? (unsigned)source(self, at, first + 1, 0)[lane] : 0;
    which->arrived += LANES;
    which->clock = later(which->clock, self->warp->clock);
    return which;
}

static void wait_at_barrier(machine *self)
{
    warp *own = self->warp;
    self->registers = own->strands->in->registers;
    self->active = own->strands->members;
    barrier *which = arrive(self, own->strands->at);
    own->barrier = (int)(which - self->block->barriers);
    for (strand *each = own->strands; each < own->strands + own->count; each++) {
        unsigned group = group_size(each->at, 3) ? 3 : 2;
        self->registers = each->in->registers;
        EACH_LANE (lane, each->at->written ? each->members : 0) {
            which->voters++;
            if ((source(self, each->at, group, 0)[lane] ^ (unsigned)each->at->negated >> group) & 1)
                which->ayes++;
        }
    }
}

static void pass_barrier(machine *self, warp *own, const barrier *which)
{
    own->barrier = -1;
    own->fence = own->clock = which->clock + BARRIER_CYCLES;
    for (strand *each = own->strands; each < own->strands + own->count; each++) {
        lanes out;
        modifier_join join = each->at->join;
        self->registers = each->in->registers;
        self->active = each->members;
        EACH_LANE (lane, each->at->written ? each->members : 0)
            out[lane] = join == JOIN_COUNT ? which->ayes
                        : join == JOIN_OR  ? which->ayes > 0
                                           : which->ayes == which->voters;
        set_result(self, each->at++, 0, out);
        each->state = STRAND_RUNS;
    }
}

void barriers_open(machine *self)
{
    thread_block *in = self->block;
    for (int number = 0; number < BARRIERS; number++) {
        barrier *which = &in->barriers[number];
        if (!which->arrived ||
            which->arrived < (which->expected && which->expected < in->live_warps * LANES
                                  ? which->expected
                                  : in->live_warps * LANES))
            continue;
        for (warp *each = in->warps; each < in->warps + self->warps; each++)
            if (each->barrier == number)
                pass_barrier(self, each, which);
        *which = (barrier){0};
    }
}

void warp_run(machine *self)
{
    warp *own = self->warp;
    bool yields = false;
    for (strand *each = own->strands; each < own->strands + own->count; each++)
        each->state = each->state == STRAND_YIELDS ? STRAND_RUNS : each->state;
    while (!self->ending && own->count) {
        uint32_t meets_at;
        strand *next = next_strand(own, &meets_at);
        if (own->count > 1 && end_meetings(self, false))
            continue;
        if (next) {
            run_strand(self, next, meets_at);
            continue;
        }
        for (strand *each = own->strands; each < own->strands + own->count; each++)
            yields |= each->state == STRAND_YIELDS;
        if (yields)
            return;
        if (!end_meetings(self, true)) {
            wait_at_barrier(self);
            return;
        }
    }
}

static void only_arrive(machine *self, instruction *at)
{
    arrive(self, at);
    lanes *registers = self->registers;
    barriers_open(self);
    self->registers = registers;
}

static void trap(machine *self, instruction *at)
{
    machine_stop(self, at, LAUNCH_FAULTS, "traps, %s",
                 machine_thread(self, (unsigned)__builtin_ctz(self->active)));
}

static void lack(machine *self, instruction *at)
{
    machine_stop(self, at, LAUNCH_LACKS, "it reaches `%.200s`, which is not emulated", at->text);
}

const form lacking_form = {"", "", lack, .cost = 0};

#define BARRIER(name)                                                                              \
    {name, "s s", .cost = 2, .flow = FLOW_BARRIER},                                                \
        {name ".red", "dss s", .cost = 3, .flow = FLOW_BARRIER},                                   \
    {                                                                                              \
        name ".arrive", "ss", only_arrive, .cost = 1                                               \
    }

const form control_forms[] = {
    /* clang-format off */
    {"bra", "l", .cost = 1, .flow = FLOW_BRANCH}, {"brx", "sl", .cost = 3, .flow = FLOW_BRANCH},
    {"call", "", .cost = 4, .flow = FLOW_CALL}, {"ret", "", .cost = 1, .flow = FLOW_RETURN},
    {"exit", "", .cost = 1, .flow = FLOW_EXIT}, {"trap", "", trap, .cost = 1},
    {"brkpt", "", trap, .cost = 1}, BARRIER("bar"), BARRIER("bar.cta"), BARRIER("barrier"),
    BARRIER("barrier.cta"), {0},
    /* clang-format on */
};
