/* A case's samples as stacks of functions, with times that add up to what the verdict measured. */
#pragma once

#include "explain/functions.h"
#include "measure/stats/shares.h"
#include "results/explanation.h"

typedef struct {
    const source_function *function;
    const routine *in; /* may be null */
} stack_frame;

typedef struct {
    int side;
    size_t pair;
    double share;
    LIST(stack_frame) frames; /* outermost first, from the benchmark's own function on */
    bool has_own_code;        /* with a name or without */
} call_stack;

typedef struct {
    LIST(call_stack) all;
    size_t pairs;
    double samples[SIDES];
    const code_module
        *nameless; /* a stripped file of the project's that takes much time, or null */
} case_stacks;

case_stacks stacks_of(const function_table *table, sampled_pairs pairs);

/* Merges both sides' stacks into one call tree for a flame graph, of the frames wide enough to see.
 */
void stacks_add_tree(pool *memory, const case_stacks *stacks, const share_setting *given,
                     double old_us, explanation *into);
