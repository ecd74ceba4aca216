/* Adds up a kernel's facts from the functions that a disassembler has listed. */
#pragma once

#include "gpu/kernels/flow.h"

/* What a vendor's instructions mean. */
typedef struct {
    /* Gives each block its counts and `is_rare`, and raises the peaks that only it can know. */
    void (*count)(pool *scratch, const flow_graph *graph, kernel_facts *peaks);
    /* True for a function whose call `count` has dealt with, so that its code is passed over. */
    bool (*is_built_in)(const char *name);
} instruction_set;

typedef struct tally tally;

NEVER_NULL tally *tally_new(pool *memory, const instruction_set *set);

/* An empty one, to add instructions to. It replaces none of the same name. */
NEVER_NULL routine *tally_add_routine(tally *self, const char *name);

/* Another name for one of its routines. */
void tally_add_alias(tally *self, const char *name, const routine *source);

/* With all that it calls, in `memory`. False if the function has no code. `room` is how many more
 * lines of excerpts may be kept. */
bool tally_facts(tally *self, pool *memory, const char *name, size_t *room, kernel_facts *facts);
