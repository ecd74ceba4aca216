/* The state of one launch, and what the steps of all instructions share. */
#pragma once

#include "emulator/kernel.h"
#include "emulator/wire.h"

#include <stdio.h>

/* One call of a function, by some lanes of a warp. */
typedef struct frame {
    routine *code;
    lanes *registers;
    double *ready;        /* the cycle at which each register has its value */
    struct frame *caller; /* or the next spare one */
    instruction *call;
    uint64_t base; /* in each lane's local memory */
    uint32_t inside;
    unsigned depth;
} frame;

/* Lanes that are at the same instruction. */
typedef struct {
    frame *in;
    instruction *at;
    uint32_t members, awaited;
    enum { STRAND_RUNS, STRAND_YIELDS, STRAND_MEETS, STRAND_WAITS } state;
} strand;

enum { BARRIERS = 16, COPY_GROUPS = 8 };

typedef struct {
    strand strands[LANES];
    unsigned count, number;
    uint32_t live;
    int barrier; /* that all of it waits at, or -1 */
    uint8_t *local;
    uint64_t local_size; /* of a lane */
    lanes posted;        /* what each lane brings to a shuffle or a vote */

    /* A hash of what it has polled since it last looped, and each lane's one before. */
    uint64_t poll, repeats, polls;
    lanes last_poll;

    /* In cycles. Between two fences, an instruction starts as soon as its operands are there,
     * because ptxas moves it up. */
    double clock, fence, stored[2], copied[COPY_GROUPS];
    unsigned copy_group;
} warp;

typedef struct {
    unsigned arrived, expected; /* in threads; 0 expects all that are left */
    unsigned voters, ayes;
    double clock;
} barrier;

typedef struct thread_block {
    warp *warps;
    uint8_t *shared;
    barrier barriers[BARRIERS];
    unsigned live_warps;
    uint64_t number, weight; /* the weight is how many blocks it stands for */
    uint64_t effort;
    uint32_t stamp;
    struct thread_block *next_spare;
} thread_block;

typedef struct {
    kernel_code *kernel;
    uint64_t blocks[3], threads[3], dynamic_shared;
    const uint8_t *parameters;
    uint64_t resident; /* blocks that a multiprocessor holds */
    bool is_cooperative;
} launch;

typedef enum { LAUNCH_RAN, LAUNCH_LACKS, LAUNCH_FAULTS } launch_ending;

/* What lasts from one launch to the next. */
typedef struct {
    heap memory;
    const gpu_model *model;
    struct caches *caches;
    allocation *workspace; /* for the barrier of a whole grid */
    uint64_t launches;
    uint32_t stamps;
    uint64_t budget, effort; /* in warp instructions, of which an mma counts as many */
    uint64_t block_limit;    /* the effort at which one block is taken to spin */
    bool host_is_unsure;     /* the program may have seen what an unsure allocation holds */
} device;

struct machine {
    lanes *registers, *constants;
    uint32_t active;
    uint64_t weight, effort;
    double start, delay; /* of the instruction that runs; its step may raise them */
    warp *warp;
    thread_block *block;

    pool *memory;
    device *gpu;
    const launch *asked;
    uint64_t specials[SPECIALS], shared_size, warps, bytes_held;
    uint64_t effort_limit, patience;
    bool has_moved, is_stuck;
    uint32_t first_stamp;
    allocations touched;
    FILE *output;
    bool has_effects; /* beyond the allocations that it touched */

    bool is_sampled;
    double block_cycles, longest_cycles, hottest_turns;
    launch_ending ending;
    place ended_at;
    const char *why;
};

#define EACH_LANE(lane, mask)                                                                      \
    for (uint32_t left_ = (mask), lane; left_ && (lane = (uint32_t)__builtin_ctz(left_), true);    \
         left_ &= left_ - 1)

static inline uint64_t *slot_lanes(const machine *self, int32_t slot)
{
    return slot >= 0 ? self->registers[slot] : self->constants[~slot];
}

/* Zeros for an operand that is not there. */
static inline const uint64_t *source(const machine *self, const instruction *at, unsigned group,
                                     unsigned index)
{
    return slot_lanes(
        self, index < group_size(at, group) ? at->operands[at->starts[group] + index].slot : ~0);
}

static inline void set_lanes(const machine *self, int32_t slot, const uint64_t *values)
{
    if (self->active == ALL_LANES)
        memcpy(self->registers[slot], values, sizeof(lanes));
    else
        EACH_LANE (lane, self->active)
            self->registers[slot][lane] = values[lane];
}

/* Sets the active lanes of the instruction's nth result, if it has one, cut to its register's size.
 */
static inline void set_result(const machine *self, const instruction *at, unsigned index,
                              const uint64_t *values)
{
    if (index >= at->written)
        return;
    uint64_t keep = low_bits(at->operands[index].bits),
             *to = self->registers[at->operands[index].slot];
    EACH_LANE (lane, self->active)
        to[lane] = values[lane] & keep;
}

static inline double later(double a, double b)
{
    return a > b ? a : b;
}

/* Ends the launch, unless something else has. It returns false. */
PRINTF(4, 5)
bool machine_stop(machine *self, const instruction *at, launch_ending ending, const char *format,
                  ...);

/* "in thread (3, 0, 0) of block (7, 0, 0)". */
NEVER_NULL const char *machine_thread(const machine *self, unsigned lane);

/* Coordinate `axis` of the `number`th in a box of these sizes. */
static inline uint64_t coordinate(uint64_t number, const uint64_t sizes[3], unsigned axis)
{
    return axis == 0   ? number % sizes[0]
           : axis == 1 ? number / sizes[0] % sizes[1]
                       : number / sizes[0] / sizes[1];
}

/* The parts of the machine, from the top: grid.c, warp.c, frames.c and builtins.c. */

/* Fills in the machine's counts and its ending. It needs `memory`, `gpu`, `asked` and `output`. */
void grid_run(machine *self);

/* Until the current warp ends, waits at a barrier, or has to let another run. */
void warp_run(machine *self);

/* Lets the block's warps go on from each barrier that is complete. */
void barriers_open(machine *self);

/* For these lanes of the current warp. A kernel's own has no caller. Null if it has ended the
 * launch. */
frame *frame_enter(machine *self, routine *code, frame *caller, instruction *call,
                   uint32_t members);

/* Hands back their results. The frame is spare once the last lane has left. */
void frame_leave(machine *self, frame *left, uint32_t members);

/* For the active lanes of a call, whose arguments lie at `base` in their local memory. Any other
 * name ends the launch. */
void builtin_call(machine *self, instruction *at, const char *name, uint64_t base);
