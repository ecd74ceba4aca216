#include "emulator/access.h"

#include "emulator/forms.h"
#include "emulator/moves.h"

#include <inttypes.h>

/* Bytes that a space has at some addresses. Each lane has its own local ones. */
typedef struct {
    uint8_t *bytes;
    uint64_t start, size, lane_stride;
} region;

static region region_at(machine *self, instruction *at, warp_access how, uint64_t address)
{
    warp *own = self->warp;
    if (how.space == SPACE_SHARED)
        return (region){self->block->shared, .size = self->shared_size};
    if (how.space == SPACE_LOCAL || how.space == SPACE_CALL)
        return (region){own->local, 0, own->local_size, own->local_size};
    if (how.space == SPACE_PARAM)
        return (region){(uint8_t *)self->asked->parameters,
                        .size = how.kind ? 0 : self->asked->kernel->parameter_size};
    allocation *found = at->last_allocation;
    if (!allocation_holds(found, address, 1) &&
        !(found = at->last_allocation = heap_find(&self->gpu->memory, address, 1)))
        return (region){0};
    if (found->read_in != self->gpu->launches)
        PUSH(self->memory, self->touched, found);
    found->read_in = self->gpu->launches;
    found->written_in = how.kind ? found->read_in : found->written_in;
    return (region){found->bytes, found->address, found->size, 0};
}

static const char *whereabouts(const machine *self, warp_access how, region tried, uint64_t address)
{
    static const char *const spaces[] = {
        [SPACE_SHARED] = "shared memory", "local memory", "parameters", "", "local memory"};
    if (how.space > SPACE_CONST)
        return pool_format(self->memory, "at offset %" PRId64 " of its %" PRIu64 " bytes of %s",
                           how.space == SPACE_SHARED ? (int32_t)address : (int64_t)address,
                           tried.size, spaces[how.space]);
    const heap *all = &self->gpu->memory;
    const allocation *near = heap_before(all, address + 256);
    if (!near || address + 256 - near->address > 2 * near->size + 4096)
        return address - all->address < all->size
                   ? "in device memory that is freed or was never allocated"
               : address < 4096 ? "through a null pointer"
                                : "at an address that is not the device's";
    return pool_format(self->memory, "at offset %" PRId64 " of an allocation of %" PRIu64 " bytes",
                       (int64_t)(address - near->address), near->size);
}

static bool refuse(machine *self, instruction *at, warp_access how, unsigned lane,
                   const char *where, const char *fault_name)
{
    static const char *const verbs[] = {"reads", "writes", "updates"};
    return machine_stop(self, at, LAUNCH_FAULTS, "%s %u byte%s %s, %s, %s", verbs[how.kind],
                        how.size, plural(how.size), fault_name, where, machine_thread(self, lane));
}

static uint64_t span_of(warp_access how, const uint64_t *addresses)
{
    if (how.members != ALL_LANES)
        return 0;
    uint64_t stride = addresses[1] - addresses[0], odd = 0;
    for (size_t lane = 1; lane < LANES; lane++)
        odd |= addresses[lane] - addresses[lane - 1] - stride;
    return odd || (stride && stride != how.size) ? 0 : (LANES - 1) * stride + how.size;
}

static bool find_bytes(machine *self, instruction *at, warp_access how, const uint64_t *addresses,
                       uint8_t **where)
{
    for (uint32_t left = how.members; left;) {
        unsigned first = (unsigned)__builtin_ctz(left);
        uint64_t address = addresses[first];
        region found = region_at(self, at, how, address);
        bool is_inside = found.size >= how.size && address - found.start <= found.size - how.size;
        if (!is_inside || address & (how.size - 1))
            return refuse(self, at, how, first, whereabouts(self, how, found, address),
                          is_inside ? "that are not aligned" : "out of bounds");
        if (how.span && how.span <= found.size - (address - found.start)) {
            uint8_t *next = found.bytes + (address - found.start);
            size_t stride = (how.span > how.size ? how.size : 0) + found.lane_stride;
            for (size_t lane = 0; lane < LANES; lane++)
                where[lane] = next + lane * stride;
            return true;
        }
        uint32_t missed = 0;
        EACH_LANE (lane, left) {
            uint64_t offset = addresses[lane] - found.start;
            if (offset <= found.size - how.size && !(offset & (how.size - 1)))
                where[lane] = found.bytes + offset + lane * found.lane_stride;
            else
                missed |= 1U << lane;
        }
        left = missed;
    }
    return true;
}

static address_space space_of(uint64_t generic)
{
    return generic >> 56 >= SPACE_SHARED && generic >> 56 <= SPACE_PARAM
               ? (address_space)(generic >> 56)
               : SPACE_GLOBAL;
}

bool access_reach(machine *self, instruction *at, warp_access how, uint64_t *addresses,
                  uint8_t **where)
{
    for (uint32_t left = how.members; left;) {
        warp_access part = how;
        if (how.space == SPACE_GENERIC) {
            part.space = space_of(addresses[__builtin_ctz(left)]);
            part.members = 0;
            EACH_LANE (lane, left)
                part.members |= (uint32_t)(space_of(addresses[lane]) == part.space) << lane;
            EACH_LANE (lane, part.members)
                addresses[lane] -= space_window(part.space);
        }
        part.span = span_of(part, addresses);
        if (!find_bytes(self, at, part, addresses, where))
            return false;
        traffic_count(self, at, part, addresses);
        left &= ~part.members;
    }
    return true;
}

const uint8_t *access_peek(machine *self, instruction *at, unsigned lane, uint64_t address,
                           unsigned size)
{
    uint8_t *where[LANES] = {0};
    lanes addresses = {0};
    addresses[lane] = address - space_window(space_of(address));
    find_bytes(self, at, (warp_access){space_of(address), size, ACCESS_READS, 1U << lane, 0},
               addresses, where);
    return where[lane];
}

void access_addresses(const machine *self, const instruction *at, unsigned group, unsigned which,
                      uint64_t *addresses)
{
    const uint64_t *bases = source(self, at, group, 0);
    uint64_t keep = low_bits(at->operands[at->starts[group]].bits), offset = at->offsets[which];
    for (size_t lane = 0; lane < LANES; lane++)
        addresses[lane] = (bases[lane] + offset) & keep;
}

static unsigned element_size(const instruction *at)
{
    return (at->types[0]->bits * at->types[0]->parts + 7) / 8;
}

static bool reach_operand(machine *self, instruction *at, unsigned group, unsigned size,
                          unsigned kind, uint8_t **where)
{
    lanes addresses;
    access_addresses(self, at, group, 0, addresses);
    return access_reach(self, at, (warp_access){at->space, size, kind, self->active, 0}, addresses,
                        where);
}

static inline uint64_t read_bytes(const uint8_t *from, unsigned size)
{
    if (size == 4)
        return *(const uint32_t *)from;
    if (size == 8)
        return *(const uint64_t *)from;
    return size == 2 ? *(const uint16_t *)from : *from;
}

static inline void write_bytes(uint8_t *to, unsigned size, uint64_t value)
{
    if (size == 4)
        *(uint32_t *)to = (uint32_t)value;
    else
        memcpy(to, &value, size);
}

static void note_poll(const machine *self, uint8_t *const *where, const uint64_t *values)
{
    EACH_LANE (lane, self->active)
        self->warp->poll = hash_mix(self->warp->poll + (uintptr_t)where[lane], values[lane]) | 1;
}

static void load(machine *self, instruction *at)
{
    unsigned size = element_size(at);
    uint8_t *where[LANES];
    if (!reach_operand(self, at, 1, size * at->vector, ACCESS_READS, where))
        return;
    for (unsigned i = 0; i < at->vector && i < at->written; i++) {
        uint64_t *to = self->registers[at->operands[i].slot], keep = low_bits(at->operands[i].bits),
                 sign = at->types[0]->is_signed ? UINT64_C(1) << (8 * size - 1) : 0;
        bool is_plain = size == 4 && !sign && keep >= UINT32_MAX && self->active == ALL_LANES;
        for (size_t lane = 0; is_plain && lane < LANES; lane++)
            to[lane] = read_bytes(where[lane] + (size_t)i * 4, 4);
        EACH_LANE (lane, is_plain ? 0 : self->active)
            to[lane] = ((read_bytes(where[lane] + (size_t)i * size, size) ^ sign) - sign) & keep;
        if (has_flag(at, FLAG_POLLS))
            note_poll(self, where, to);
    }
}

static void store(machine *self, instruction *at)
{
    unsigned size = element_size(at);
    uint8_t *where[LANES];
    if (!reach_operand(self, at, 0, size * at->vector, ACCESS_WRITES, where))
        return;
    for (unsigned i = 0; i < at->vector; i++) {
        const uint64_t *from = source(self, at, 1, i);
        EACH_LANE (lane, self->active)
            write_bytes(where[lane] + (size_t)i * size, size, from[lane]);
    }
}

static void update(machine *self, instruction *at)
{
    unsigned size = element_size(at), first = *at->form->operands == 'd';
    uint8_t *where[LANES];
    lanes old;
    if (!reach_operand(self, at, first, size * at->vector, ACCESS_UPDATES, where))
        return;
    for (unsigned i = 0; i < at->vector; i++) {
        EACH_LANE (lane, self->active) {
            uint8_t *element = where[lane] + (size_t)i * size;
            old[lane] = read_bytes(element, size);
            write_bytes(element, size,
                        joined(at, old[lane], source(self, at, first + 1, i)[lane],
                               source(self, at, first + 2, 0)[lane]));
        }
        set_result(self, at, i, old);
        if (first)
            note_poll(self, where, old);
    }
}

/* It is done at once. Only its cost waits for the group. */
static void copy(machine *self, instruction *at)
{
    unsigned size = (unsigned)source(self, at, 2, 0)[0],
             given = group_size(at, 3) ? at->operands[at->starts[3]].bits : 0;
    bool has_size = given && (group_size(at, 4) || given < 64 || at->slots[3] < 0);
    uint8_t *to[LANES], *from[LANES];
    uint32_t readers = 0;
    lanes addresses, taken;
    if (size != 4 && size != 8 && size != 16) {
        machine_stop(self, at, LAUNCH_LACKS, "it copies %u bytes with cp.async", size);
        return;
    }
    access_addresses(self, at, 1, 1, addresses);
    EACH_LANE (lane, self->active) {
        uint64_t asked = source(self, at, 3, 0)[lane];
        taken[lane] = !has_size      ? size
                      : given == 1   ? (asked ? 0 : size)
                      : asked < size ? asked
                                     : size;
        readers |= (uint32_t)(taken[lane] > 0) << lane;
        if (taken[lane] && taken[lane] < size &&
            !access_peek(self, at, lane, addresses[lane] + taken[lane] - 1, 1))
            return;
    }
    uint32_t whole = readers;
    EACH_LANE (lane, readers)
        whole &= ~((uint32_t)(taken[lane] < size) << lane);
    if (!access_reach(self, at, (warp_access){SPACE_GLOBAL, size, ACCESS_READS, whole, 0},
                      addresses, from) ||
        !access_reach(self, at, (warp_access){SPACE_GLOBAL, 1, ACCESS_READS, readers & ~whole, 0},
                      addresses, from))
        return;
    double *done = &self->warp->copied[self->warp->copy_group % COPY_GROUPS];
    *done = later(*done, self->start + self->delay);
    if (!reach_operand(self, at, 0, size, ACCESS_WRITES, to))
        return;
    EACH_LANE (lane, self->active) {
        memset(to[lane], 0, size);
        if (taken[lane])
            memcpy(to[lane], from[lane], taken[lane]);
    }
}

static void commit_copies(machine *self, instruction *at)
{
    (void)at;
    self->warp->copy_group++;
}

static void await_copies(machine *self, instruction *at)
{
    warp *own = self->warp;
    uint64_t newest = group_size(at, 0) ? source(self, at, 0, 0)[0] + 1 : 0;
    for (uint64_t age = newest; age < COPY_GROUPS; age++)
        self->start = later(self->start, own->copied[(own->copy_group - age) % COPY_GROUPS]);
    own->fence = later(own->fence, self->start);
}

/* The 64 bits of an mbarrier. */
typedef struct {
    uint32_t pending;
    unsigned expected : 31, phase : 1;
} arrivals;

static uint64_t use_arrivals(const instruction *at, arrivals *state, uint64_t given)
{
    const char *name = strstr(at->form->name, "mbarrier.") + strlen("mbarrier.");
    uint64_t phase = state->phase, amount = given && *at->form->name == 'm' ? given : 1;
    if (text_is(name, "init"))
        *state = (arrivals){(uint32_t)given, (uint32_t)given & INT32_MAX, 0};
    if (text_ends(name, "wait"))
        return phase != (has_flag(at, FLAG_PARITY) ? given & 1 : given >> 63);
    if (*name != 'a' || (*at->form->name == 'c' && !has_flag(at, FLAG_NO_INCREMENT)))
        return 0;
    state->expected =
        (state->expected - (text_ends(name, "drop") ? (uint32_t)amount : 0)) & INT32_MAX;
    if (!(state->pending -= (uint32_t)amount))
        *state = (arrivals){state->expected, state->expected, !phase};
    return phase << 63;
}

static void use_barrier(machine *self, instruction *at)
{
    unsigned first = *at->form->operands == 'd';
    uint8_t *where[LANES];
    lanes out;
    if (!reach_operand(self, at, first, sizeof(arrivals), ACCESS_READS, where))
        return;
    EACH_LANE (lane, self->active) {
        if (where[lane] < self->block->shared ||
            where[lane] >= self->block->shared + self->shared_size) {
            machine_stop(self, at, LAUNCH_FAULTS, "uses an mbarrier that is not in shared memory");
            return;
        }
        out[lane] = use_arrivals(at, (arrivals *)where[lane], source(self, at, first + 1, 0)[lane]);
    }
    set_result(self, at, 0, out);
    if (text_ends(at->form->name, "wait"))
        note_poll(self, where, out);
}

static void pass(machine *self, instruction *at)
{
    (void)self;
    (void)at;
}

const form access_forms[] = {
    /* clang-format off */
    {"ld", "dm s", load, .cost = 1}, {"ldu", "dm", load, .cost = 1},
    {"st", "ms s", store, .cost = 1}, {"atom", "dms ss", update, .cost = 1},
    {"red", "ms s", update, .cost = 1}, {"cp.async", "mms ss", copy, .cost = 1},
    {"cp.async.commit_group", "", commit_copies, .cost = 1},
    {"cp.async.wait_group", "s", await_copies, .cost = 1},
    {"cp.async.wait_all", "", await_copies, .cost = 1},
    {"cp.async.mbarrier.arrive", "m", use_barrier, .cost = 1},
    {"mbarrier.init", "ms", use_barrier, .cost = 1},
    {"mbarrier.inval", "m", use_barrier, .cost = 1},
    {"mbarrier.arrive", "dm s", use_barrier, .cost = 1},
    {"mbarrier.arrive_drop", "dm s", use_barrier, .cost = 1},
    {"mbarrier.test_wait", "dms", use_barrier, .cost = 1},
    {"mbarrier.try_wait", "dms s", use_barrier, .cost = 1}, {"prefetch", "m", pass, .cost = 1},
    {"createpolicy.fractional", "d s", pass, .cost = 1}, {"membar", "", pass, .cost = 1},
    {"fence", "", pass, .cost = 1}, {"nanosleep", "s", pass, .cost = 1},
    {"griddepcontrol.wait", "", pass, .cost = 1},
    {"griddepcontrol.launch_dependents", "", pass, .cost = 1},
    {"bar.warp", "s", pass, .cost = 0.5F, .flow = FLOW_MEETING}, {0},
    /* clang-format on */
};
