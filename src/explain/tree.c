#include "explain/tree.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NARROWEST 0.005
#define CLEAR_ERRORS 3

enum { DEEPEST = 24 };

typedef struct node {
    const source_function *function;
    double time[SIDES]; /* as parts of the old side's */
    LIST(struct node *) children;
} node;

typedef struct {
    pool *memory;
    const share_setting *given;
    double old_us, narrowest;
    explanation *into;
} drawing;

static node *child_for(pool *scratch, node *parent, const source_function *function)
{
    EACH (each, parent->children)
        if ((*each)->function == function)
            return *each;
    node *made = pool_alloc(scratch, 1, sizeof *made);
    made->function = function;
    PUSH(scratch, parent->children, made);
    return made;
}

static int by_name(const void *left, const void *right)
{
    return strcmp((*(node *const *)left)->function->name, (*(node *const *)right)->function->name);
}

static void add_children(const drawing *self, const node *parent, double depth)
{
    if (parent->children.count)
        qsort(parent->children.at, parent->children.count, sizeof(node *), by_name);
    EACH (each, parent->children) {
        const double *time = (*each)->time;
        if (fmax(time[OLD], time[NEW]) < self->narrowest)
            continue;
        double error = sqrt(shares_counting_variance(self->given, time[OLD], time[NEW])) +
                       time[OLD] * self->given->ratio_error;
        PUSH(self->memory, self->into->frames,
             (explained_frame){pool_copy(self->memory, (*each)->function->name), depth,
                               time[OLD] * self->old_us, time[NEW] * self->old_us,
                               fabs(time[NEW] - time[OLD]) > CLEAR_ERRORS * error});
        add_children(self, *each, depth + 1);
    }
}

void tree_add_frames(pool *memory, const case_stacks *stacks, const share_setting *given,
                     double old_us, explanation *into)
{
    pool *scratch = pool_new();
    node root = {0};
    EACH (stack, stacks->all) {
        double time =
            stack->share / (double)stacks->pairs * (stack->side == NEW ? given->ratio : 1);
        node *at = &root;
        at->time[stack->side] += time;
        for (size_t i = 0; i < stack->frames.count && i < DEEPEST; i++) {
            at = child_for(scratch, at, stack->frames.at[i].function);
            at->time[stack->side] += time;
        }
    }
    add_children(&(drawing){memory, given, old_us, NARROWEST * root.time[NEW], into}, &root, 0);
    pool_free(scratch);
}
