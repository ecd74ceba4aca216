#include "explain/stacks.h"

#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NARROWEST 0.005
#define CLEAR_ERRORS 3

enum { DEEPEST = 24 };

#define MUCH_TIME 0.05

static bool is_harness(const source_function *function)
{
    return text_is(function->name, "myelin_entry_run") ||
           text_starts(function->name, "benchmark::internal::BenchmarkRunner::") ||
           text_starts(function->name, "benchmark::RunSpecifiedBenchmarks(");
}

/* Takes away the harness, and the C library's start of a process or a thread. */
static void trim(call_stack *self)
{
    size_t first = 0;
    for (size_t i = 0; i + 1 < self->frames.count; i++)
        if (is_harness(self->frames.at[i].function))
            first = i + 1;
    for (size_t i = self->frames.count, start = first; i-- > start;)
        if (self->frames.at[i].function->is_own)
            first = i;
    self->frames.at += first;
    self->frames.count -= first;
}

/* A function that calls itself is one frame. */
static call_stack stack_of(const function_table *table, int side, const stack_sample *sample,
                           const code_module **nameless)
{
    call_stack made = {.side = side, .share = sample->share};
    const source_function *called = NULL;
    for (size_t i = sample->depth; i-- > 0;) {
        const code_site *site = functions_site(table, side, sample->frames[i]);
        if (site->module && site->module->is_own) {
            made.has_own_code = true;
            *nameless = !site->in && site->module->is_stripped ? site->module : NULL;
        }
        EACH (frame, site->frames) {
            const source_function *function =
                called && !frame->function->is_named ? called : frame->function;
            if (!made.frames.count || made.frames.at[made.frames.count - 1].function != function)
                PUSH(table->memory, made.frames, (stack_frame){function, site->in});
        }
        called = site->import.function;
    }
    if (made.frames.count)
        trim(&made);
    return made;
}

case_stacks stacks_of(const function_table *table, sampled_pairs pairs)
{
    case_stacks self = {.pairs = pairs.count};
    double nameless_share = 0;
    for (size_t i = 0; i < pairs.count * SIDES; i++) {
        int side = (int)(i % SIDES);
        EACH (sample, pairs.at[i / SIDES].side[side]) {
            const code_module *nameless = NULL;
            call_stack made = stack_of(table, side, sample, &nameless);
            made.pair = i / SIDES;
            PUSH(table->memory, self.all, made);
            self.samples[side]++;
            if (nameless &&
                (nameless_share += made.share) > MUCH_TIME * SIDES * (double)pairs.count)
                self.nameless = nameless;
        }
    }
    return self;
}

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

void stacks_add_tree(pool *memory, const case_stacks *stacks, const share_setting *given,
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
