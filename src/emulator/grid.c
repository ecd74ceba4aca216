/* Runs the blocks of a launch: all of them in order while the budget lasts, and otherwise a sample.
 */
#include "emulator/machine.h"

#include <math.h>

enum {
    MOST_PATIENCE = 1 << 21, /* polls that find the same, while nothing else moves */
    SAMPLE_EFFORT = 2000000,
    FEWEST_STRATA = 2,
    MOST_STRATA = 62,
    /* Blocks differ, so the first ones foretell the rest only once they took this part of what is
       left. */
    TRIAL_PART = 32,
};

typedef struct {
    machine *running;
    uint64_t total, next, ended, allowed;
    uint64_t first, strata,
        stratum; /* a sample has one block from each stratum, and the last block */
    LIST(thread_block *) resident;
    thread_block *spare;
} schedule;

static void consider_sampling(schedule *self)
{
    uint64_t spent = self->running->effort, left = self->total - self->next;
    double each = (double)spent / (double)self->ended;
    uint64_t strata = (uint64_t)fmin(MOST_STRATA, fmax(FEWEST_STRATA, SAMPLE_EFFORT / each));
    if (spent >= self->allowed / TRIAL_PART &&
        (double)spent + each * (double)left > (double)self->allowed && left > strata + 1) {
        self->first = self->next;
        self->strata = strata;
        self->running->is_sampled = true;
    }
}

static uint64_t stratum_start(const schedule *self, uint64_t stratum)
{
    uint64_t span = self->total - 1 - self->first;
    return self->first + span / self->strata * stratum +
           span % self->strata * stratum / self->strata;
}

static void choose_block(schedule *self, thread_block *fresh)
{
    if (!self->strata && self->ended && !self->resident.count)
        consider_sampling(self);
    fresh->number = self->next;
    fresh->weight = 1;
    if (self->stratum < self->strata) {
        fresh->weight = stratum_start(self, ++self->stratum) - self->next;
        fresh->number += hash_mix(self->total, self->stratum) % fresh->weight;
    }
    self->next += fresh->weight;
}

static void turn_to(machine *self, thread_block *which)
{
    self->block = which;
    self->weight = which->weight;
    for (unsigned axis = 0; axis < 3; axis++)
        self->specials[SPECIAL_BLOCK + axis] = coordinate(which->number, self->asked->blocks, axis);
    self->specials[SPECIAL_SM] = which->number % self->specials[SPECIAL_SMS];
}

static thread_block *start_block(schedule *self)
{
    machine *running = self->running;
    const uint64_t *threads = running->asked->threads;
    thread_block *fresh = self->spare ? self->spare : pool_alloc(running->memory, 1, sizeof *fresh);
    running->bytes_held += self->spare ? 0 : running->warps * sizeof(warp) + running->shared_size;
    self->spare = fresh->next_spare;
    *fresh = (thread_block){
        fresh->warps ? fresh->warps : pool_alloc(running->memory, running->warps, sizeof(warp)),
        fresh->shared ? fresh->shared : pool_alloc(running->memory, running->shared_size + 1, 1),
        .live_warps = (unsigned)running->warps, .stamp = ++running->gpu->stamps};
    memset(fresh->shared, 0, running->shared_size);
    choose_block(self, fresh);
    turn_to(running, fresh);
    for (unsigned number = 0; number < running->warps && !running->ending; number++) {
        warp *each = running->warp = &fresh->warps[number];
        routine *code = running->asked->kernel->entry;
        *each = (warp){
            .count = 1,
            number,
            (uint32_t)low_bits(threads[0] * threads[1] * threads[2] - (uint64_t)number * LANES),
            -1,
            each->local,
            each->local_size};
        each->strands[0] = (strand){frame_enter(running, code, NULL, NULL, each->live),
                                    code->code.at, .members = each->live};
    }
    return fresh;
}

/* One turn for each warp. False if none could take it. */
static bool run_warps(machine *self)
{
    thread_block *in = self->block;
    bool any = false;
    for (warp *each = in->warps; each < in->warps + self->warps && !self->ending; each++) {
        if (!each->count || each->barrier >= 0)
            continue;
        any = true;
        self->warp = each;
        warp_run(self);
        in->live_warps -= !each->count;
        self->has_moved |= !each->count;
        barriers_open(self);
    }
    return any;
}

static instruction *waiting_place(const machine *self, unsigned state)
{
    for (warp *each = self->block->warps; each < self->block->warps + self->warps; each++)
        for (unsigned i = 0; i < each->count; i++)
            if (each->strands[i].state == state)
                return each->strands[i].at;
    return NULL;
}

/* Until it ends, or all that it can do is to wait for another block. True if it has ended. */
static bool run_block(schedule *self, thread_block *which, bool *has_moved)
{
    machine *running = self->running;
    turn_to(running, which);
    /* While it runs, its effort is the machine's at which it would have begun. */
    which->effort = running->effort - which->effort;
    running->effort_limit = which->effort + running->gpu->block_limit;
    do {
        running->has_moved = running->is_stuck = false;
        if (!run_warps(running))
            machine_stop(running, waiting_place(running, STRAND_WAITS), LAUNCH_FAULTS,
                         "waits for ever at a barrier that its other warps never reach");
        *has_moved |= running->has_moved;
    } while (which->live_warps && !running->ending && (running->has_moved || !running->is_stuck));
    which->effort = running->effort - which->effort;
    if (which->live_warps)
        return false;
    double cycles = 0;
    for (size_t i = 0; i < running->warps; i++)
        cycles = later(cycles, which->warps[i].clock);
    running->block_cycles += cycles * (double)which->weight;
    running->longest_cycles = later(running->longest_cycles, cycles);
    which->next_spare = self->spare;
    self->spare = which;
    self->ended++;
    return true;
}

/* The oldest gets twice the patience after each round in which nothing moved. */
static void run_round(schedule *self, uint64_t *patience)
{
    machine *running = self->running;
    bool has_moved = false;
    size_t kept = 0;
    for (size_t i = 0; i < self->resident.count && !running->ending; i++) {
        running->patience = i ? 1 : *patience;
        if (!run_block(self, self->resident.at[i], &has_moved))
            self->resident.at[kept++] = self->resident.at[i];
    }
    self->resident.count = kept;
    *patience = has_moved ? 1 : 2 * *patience;
    if (running->ending || !kept)
        return;
    running->block = self->resident.at[0];
    if (*patience > MOST_PATIENCE && !running->is_sampled)
        machine_stop(running, waiting_place(running, STRAND_YIELDS), LAUNCH_FAULTS,
                     "spins: it waits for a value that no thread writes");
    if (*patience > MOST_PATIENCE || running->effort > self->allowed + running->gpu->block_limit)
        machine_stop(running, waiting_place(running, STRAND_YIELDS), LAUNCH_LACKS,
                     "its blocks wait for each other, and not all fit in run.instruction_limit");
}

static void clear_workspace(const device *gpu)
{
    if (gpu->workspace)
        memset(gpu->workspace->bytes, 0, gpu->workspace->size);
}

static void prepare(machine *self)
{
    const launch *asked = self->asked;
    uint64_t dynamic_start = (asked->kernel->shared_size + 127) / 128 * 128;
    self->constants = (lanes *)asked->kernel->constants.at;
    self->warps = (asked->threads[0] * asked->threads[1] * asked->threads[2] + LANES - 1) / LANES;
    self->shared_size =
        asked->dynamic_shared ? dynamic_start + asked->dynamic_shared : asked->kernel->shared_size;
    self->first_stamp = self->gpu->stamps + 1;
    memcpy(self->specials + SPECIAL_THREADS, asked->threads, sizeof asked->threads);
    memcpy(self->specials + SPECIAL_BLOCKS, asked->blocks, sizeof asked->blocks);
    self->specials[SPECIAL_SMS] = (uint64_t)self->gpu->model->multiprocessors;
    self->specials[SPECIAL_DYNAMIC_START] = dynamic_start;
    self->specials[SPECIAL_DYNAMIC_SIZE] = asked->dynamic_shared;
    self->specials[SPECIAL_SHARED_SIZE] = self->shared_size;
    device *gpu = self->gpu;
    if (asked->is_cooperative && !(gpu->workspace && gpu->workspace->size))
        gpu->workspace = heap_allocate(&gpu->memory, 64, MEMORY_DEVICE);
    if (asked->is_cooperative && gpu->workspace) {
        self->specials[SPECIAL_WORKSPACE_HIGH] = gpu->workspace->address >> 32;
        self->specials[SPECIAL_WORKSPACE_LOW] = (uint32_t)gpu->workspace->address;
    }
    clear_workspace(gpu);
}

void grid_run(machine *self)
{
    const launch *asked = self->asked;
    device *gpu = self->gpu;
    prepare(self);
    schedule all = {self, asked->blocks[0] * asked->blocks[1] * asked->blocks[2],
                    .allowed = gpu->budget > gpu->effort ? gpu->budget - gpu->effort : 0};
    for (uint64_t patience = 1; !self->ending && (all.next < all.total || all.resident.count);) {
        if (all.next == all.total ||
            all.resident.count >= asked->resident * self->specials[SPECIAL_SMS]) {
            run_round(&all, &patience);
            continue;
        }
        thread_block *fresh = start_block(&all);
        self->patience = 1;
        if (!self->ending && !run_block(&all, fresh, &(bool){false}))
            PUSH(self->memory, all.resident, fresh);
    }
    gpu->effort += self->effort;
    EACH (each, asked->kernel->routines)
        (*each)->spare = NULL;
    clear_workspace(gpu);
}
