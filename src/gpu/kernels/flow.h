/* A function's machine code as a graph: its blocks, its loops, and which parts of it are cold. */
#pragma once

#include "gpu/kernels/facts.h"
#include "util/names.h"

typedef enum { FLOW_ON, FLOW_JUMP, FLOW_CALL, FLOW_END, FLOW_TRAP } flow_kind;

typedef struct {
    const char *text;
    flow_kind flow;
    bool is_conditional;
    strings targets; /* a jump's labels or a call's function; none if a register has it */
} instruction;

typedef struct {
    const char *name;
    LIST(instruction) code;
    names *labels; /* each has the index of its instruction */
    place source;
    bool has_system_calls; /* its calls through a register are of printf() and the like */
} routine;

typedef struct code_block {
    size_t first, count;                      /* of the instructions */
    LIST(struct code_block *) next, previous; /* the one that it falls into is last in `next` */
    size_t order;                             /* in `in_order`, from 1; 0 if nothing leads to it */
    const struct code_block *loop;            /* the head of its innermost loop, or null */
    kernel_counts counts;
    bool is_rare; /* it is known to be cold by itself */
    bool is_cold;
} code_block;

typedef LIST(code_block *) code_blocks;

typedef struct {
    const routine *source;
    code_blocks blocks;   /* by address */
    code_blocks in_order; /* each before those that it leads to, but for a loop's way back */
} flow_graph;

/* Names the place of the routine's next instruction. */
void routine_add_label(pool *memory, routine *self, const char *label);

/* The routine has at least one instruction. */
flow_graph flow_of(pool *memory, const routine *source);

/* Once the blocks have their counts and `is_rare`. A block is cold if it is rare, if nothing leads
 * to it, or if it only leads to rare ones and nothing is stored on the way. False if that goes for
 * the first block, and then the whole function is left warm. */
bool flow_find_cold(pool *memory, const flow_graph *self);

const instruction *flow_last(const flow_graph *self, const code_block *block);
