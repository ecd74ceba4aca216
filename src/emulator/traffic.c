#include "emulator/traffic.h"

enum { LINE_BITS = 20, TARGET_BITS = 16 };
enum { SHARED_CYCLES = 24, L1_CYCLES = 33, L2_CYCLES = 220, DRAM_CYCLES = 480 };

/* Blocks run one after another here, and at once on a GPU, so caches of the real sizes would
 * mislead. L1 keeps all that a block has read, and L2 all that the launch has. */
typedef struct {
    uint32_t number, stamp;         /* the stamp is that of the last block to use it */
    uint8_t in_l1, in_l2, is_dirty; /* a bit for each sector */
} cache_line;

/* An address that atomics go to. */
typedef struct {
    uint64_t address, request;
    uint32_t stamp; /* of the first block */
    double turns;
} target;

struct caches {
    cache_line lines[1 << LINE_BITS];
    target targets[1 << TARGET_BITS];
    uint64_t requests;
};

struct caches *caches_new(pool *memory)
{
    return pool_alloc(memory, 1, sizeof(struct caches));
}

static unsigned ones(unsigned sectors)
{
    return (unsigned)(UINT64_C(0x4332322132212110) >> 4 * (sectors & 15) & 15);
}

/* L2 and DRAM move 64 bytes at a time, so a lone sector costs as much as two. */
static uint8_t in_pairs(unsigned sectors)
{
    return (uint8_t)(((sectors | sectors >> 1) & 5) * 3);
}

static void count(const machine *self, instruction *at, count_kind kind, uint64_t amount)
{
    at->counts[kind] += amount * self->weight;
}

static void use_l1(const machine *self, instruction *at, unsigned cycles)
{
    unsigned least = (unsigned)self->gpu->model->access_cycles;
    count(self, at, USE_L1, cycles > least ? cycles : least);
    self->warp->clock += cycles - 1;
}

static bool is_alike(uint32_t members, const uint64_t *addresses)
{
    EACH_LANE (lane, members)
        if (addresses[lane] != addresses[__builtin_ctz(members)])
            return false;
    return true;
}

/* ptxas lets one lane do an integer atomic for all, if they have one address. */
static uint32_t updaters(const instruction *at, uint32_t members, const uint64_t *addresses)
{
    return !at->types[0]->exponent && at->join <= JOIN_MAX && is_alike(members, addresses)
               ? members & -members
               : members;
}

/* The most words that these lanes want from one bank. */
static unsigned bank_depth(uint32_t members, const uint64_t *addresses, unsigned shift,
                           bool takes_turns)
{
    uint32_t words[LANES][LANES];
    uint8_t depths[LANES] = {0};
    unsigned deepest = 0;
    EACH_LANE (lane, members) {
        uint32_t word = (uint32_t)addresses[lane] >> shift, bank = word & (127U >> shift),
                 depth = depths[bank], seen = depth;
        while (seen && words[bank][seen - 1] != word)
            seen--;
        if (seen && !takes_turns)
            continue;
        words[bank][depth++] = word;
        depths[bank] = (uint8_t)depth;
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest;
}

static bool is_paired(uint32_t members, const uint64_t *addresses, unsigned distance)
{
    EACH_LANE (lane, members)
        if (members >> (lane ^ distance) & 1 && addresses[lane] != addresses[lane ^ distance])
            return false;
    return true;
}

/* Wide accesses go half or a quarter of a warp at a time, or twice that if neighbours share
 * addresses. */
static unsigned wavefronts(uint32_t members, const uint64_t *addresses, unsigned size,
                           bool takes_turns)
{
    if (size <= 4)
        return bank_depth(members, addresses, 2, takes_turns);
    unsigned width = 128 / size *
                     (is_paired(members, addresses, 1) || is_paired(members, addresses, 2) ? 2 : 1),
             total = 0;
    for (unsigned first = 0; first < LANES; first += width)
        total += bank_depth(members & (uint32_t)(low_bits(width) << first), addresses,
                            (unsigned)__builtin_ctz(size), takes_turns);
    return total;
}

static bool is_merged(const instruction *at, uint32_t members, const uint64_t *addresses)
{
    uint64_t odd = 0;
    EACH_LANE (lane, at->merged_size ? members : 0)
        odd |= addresses[lane] - at->merged_offset;
    return at->merged_size && !(odd & (at->merged_size - 1U));
}

static void count_shared(machine *self, instruction *at, warp_access how, const uint64_t *addresses)
{
    bool is_atomic = how.kind == ACCESS_UPDATES;
    unsigned cycles =
        how.span && how.size <= 4 && !is_atomic
            ? 1
            : wavefronts(is_atomic ? updaters(at, how.members, addresses) : how.members, addresses,
                         how.size, is_atomic);
    count(self, at, COUNT_WAVEFRONTS, cycles);
    self->delay = SHARED_CYCLES + cycles;
    bool is_one = how.span == how.size;
    if (!is_merged(at, is_one ? 1 : how.members, addresses))
        use_l1(self, at,
               is_atomic && at->types[0]->exponent ? 4 * cycles : cycles); /* a loop of swaps */
    else if (!at->merged_offset)
        use_l1(self, at,
               is_one ? at->merged_size / 8U
                      : wavefronts(how.members, addresses, at->merged_size, false));
}

static cache_line *line_for(const machine *self, uint32_t number)
{
    cache_line *line =
        &self->gpu->caches
             ->lines[(number + hash_mix(0, number >> LINE_BITS)) & low_bits(LINE_BITS)];
    if (line->number != number || line->stamp < self->first_stamp)
        *line = (cache_line){.number = number};
    line->in_l1 = line->stamp == self->block->stamp ? line->in_l1 : 0;
    line->stamp = self->block->stamp;
    return line;
}

/* A sampled block stands for others, whose atomics come to the same address only if a second one's
 * do. */
static void count_turns(machine *self, instruction *at, uint32_t members, const uint64_t *addresses)
{
    struct caches *all = self->gpu->caches;
    all->requests++;
    EACH_LANE (lane, members) {
        uint64_t address = addresses[lane] - self->gpu->memory.address;
        target *each = &all->targets[hash_mix(0, address) >> (64 - TARGET_BITS)];
        if (each->address != address || each->stamp < self->first_stamp)
            *each = (target){address, .stamp = self->block->stamp};
        count(self, at, USE_ATOMIC, each->request == all->requests);
        each->request = all->requests;
        each->turns += each->stamp == self->block->stamp ? 1 : (double)self->weight;
        self->hottest_turns = later(self->hottest_turns, each->turns);
    }
}

static void count_global(machine *self, instruction *at, warp_access how, const uint64_t *addresses)
{
    uint32_t numbers[LANES], highest = 0;
    uint8_t wanted[LANES];
    unsigned lines = 0, sectors = 0, from_l2 = 0, from_dram = 0;
    /* Of places side by side, one in each sector is enough. */
    uint32_t telling = !how.span ? how.members
                       : how.span == how.size
                           ? 1
                           : (uint32_t)(ALL_LANES / low_bits(32 / how.size)) | 1U << 31;
    EACH_LANE (lane, telling) {
        uint32_t number = (uint32_t)((addresses[lane] - self->gpu->memory.address) >> 7);
        unsigned found = number > highest ? 0 : lines;
        while (found && numbers[found - 1] != number)
            found--;
        if (!found) {
            numbers[lines] = number;
            wanted[lines] = 0;
            found = ++lines;
            highest = number > highest ? number : highest;
        }
        wanted[found - 1] |= (uint8_t)(1U << (addresses[lane] >> 5 & 3));
    }
    bool uses_l1 =
        how.kind == ACCESS_READS && !has_flag(at, FLAG_POLLS) && !has_flag(at, FLAG_PAST_L1);
    for (unsigned i = 0; i < lines; i++) {
        cache_line *line = line_for(self, numbers[i]);
        sectors += ones(wanted[i]);
        from_l2 += ones(in_pairs(uses_l1 ? wanted[i] & ~line->in_l1 : wanted[i]));
        from_dram +=
            ones(in_pairs(wanted[i]) & ~(how.kind == ACCESS_READS ? line->in_l2 : line->is_dirty));
        line->in_l1 |= wanted[i];
        line->in_l2 |= in_pairs(wanted[i]);
        line->is_dirty |= how.kind == ACCESS_READS ? 0 : in_pairs(wanted[i]);
    }
    count(self, at,
          how.kind == ACCESS_READS    ? COUNT_LOAD_SECTORS
          : how.kind == ACCESS_WRITES ? COUNT_STORE_SECTORS
                                      : USE_ATOMIC,
          sectors);
    count(self, at, USE_L2, from_l2);
    count(self, at, USE_DRAM, from_dram);
    use_l1(self, at, lines);
    if (how.kind == ACCESS_UPDATES)
        count_turns(self, at, updaters(at, how.members, addresses), addresses);
    self->delay = (from_dram ? DRAM_CYCLES : from_l2 ? L2_CYCLES : L1_CYCLES) + lines;
}

static unsigned different(uint32_t members, const uint64_t *addresses)
{
    unsigned found = 0;
    for (; members; found++) {
        uint64_t first = addresses[__builtin_ctz(members)];
        EACH_LANE (lane, members)
            members &= ~((uint32_t)(addresses[lane] == first) << lane);
    }
    return found;
}

void traffic_count(machine *self, instruction *at, warp_access how, const uint64_t *addresses)
{
    if (how.kind == ACCESS_UPDATES)
        count(self, at, COUNT_ATOMICS, (uint64_t)__builtin_popcount(how.members));
    if (how.space == SPACE_SHARED || how.space == SPACE_GLOBAL) {
        /* ptxas can't move a load above a store that may go to the same place. */
        double *stored = &self->warp->stored[how.space == SPACE_SHARED];
        if (how.kind == ACCESS_READS && !has_flag(at, FLAG_READ_ONLY))
            self->start = later(self->start, *stored);
        else if (how.kind != ACCESS_READS)
            *stored = later(self->start, *stored);
        (how.space == SPACE_SHARED ? count_shared : count_global)(self, at, how, addresses);
    } else if (how.space == SPACE_LOCAL) {
        unsigned rows = different(how.members, addresses) * ((how.size + 3) / 4);
        count(self, at, COUNT_LOCAL_ACCESSES, 1);
        count(self, at, USE_L2, how.kind == ACCESS_READS ? 0 : rows > 4 ? rows : 4);
        use_l1(self, at, rows);
        self->delay = L1_CYCLES + rows;
    } else if (how.space == SPACE_CONST && !is_alike(how.members, addresses)) {
        use_l1(self, at, 2 * different(how.members, addresses));
    }
}
