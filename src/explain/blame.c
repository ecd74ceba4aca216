#include "explain/blame.h"

#include "explain/edits.h"

#include <math.h>
#include <stdlib.h>

/* How often anything may be named by chance, among the changed functions and among the others. */
#define CHANGED_CHANCE 0.02
#define UNCHANGED_CHANCE 0.005
/* The least change worth naming, as a part of the case's time. Unchanged code differs a little with
 * where it is linked, so it needs more, and a good part of the whole change too. */
#define LEAST_CHANGE 0.005
#define LEAST_UNCHANGED 0.02
#define LEAST_PART 0.2
/* Of a function's time, that has to come from a call that only one side makes. */
#define MOVED_PART 0.1

enum { MOST_UNCHANGED = 8 };

typedef struct {
    pool *memory;
    const function_table *table;
    const case_stacks *stacks;
    const share_setting *given;
    bool *is_passed_over;           /* by function */
    const source_function **owners; /* by stack; null until it is charged */
    suspects found;
} inquiry;

/* For each function, its shares as shares_compare() takes them. */
static double *new_tally(const inquiry *self)
{
    return pool_alloc(self->memory, self->table->all.count * self->stacks->pairs + 1,
                      SIDES * sizeof(double));
}

static double *shares_of(const inquiry *self, double *tally, const source_function *function)
{
    return tally + function->index * self->stacks->pairs * SIDES;
}

static void add_to(const inquiry *self, double *tally, const source_function *function,
                   const call_stack *stack)
{
    shares_of(self, tally, function)[stack->pair * SIDES + (size_t)stack->side] += stack->share;
}

static share_change change_of(const inquiry *self, double *tally, const source_function *function)
{
    return shares_compare(self->given, shares_of(self, tally, function));
}

/* A function that is new, gone, or inlined on one side alone has no two times to compare. */
static void pass_over_unsteady(inquiry *self)
{
    size_t count = self->table->all.count;
    double *all = pool_alloc(self->memory, count + 1, sizeof *all),
           *moved = pool_alloc(self->memory, count + 1, sizeof *moved);
    EACH (stack, self->stacks->all) {
        EACH (frame, stack->frames) {
            all[frame->function->index] += stack->share;
            if (frame > stack->frames.at && frame[-1].in &&
                edits_moved(frame[-1].in, frame->function))
                moved[frame->function->index] += stack->share;
        }
    }
    self->is_passed_over = pool_alloc(self->memory, count + 1, sizeof(bool));
    EACH (each, self->table->all) {
        size_t i = (*each)->index;
        self->is_passed_over[i] =
            !(*each)->is_in[OLD] || !(*each)->is_in[NEW] || moved[i] > MOVED_PART * all[i];
    }
}

static bool is_candidate(const inquiry *self, const call_stack *stack, const stack_frame *frame)
{
    const source_function *function = frame->function;
    return !self->is_passed_over[function->index] &&
           (stack->has_own_code ? function->is_own : function->is_named);
}

/* The callee with most of the owner's change. Inlined wrappers from the system are looked past. */
static const source_function *through(const inquiry *self, const source_function *owner,
                                      double change)
{
    double *tally = new_tally(self);
    EACH (stack, self->stacks->all) {
        if (self->owners[stack - self->stacks->all.at] != owner)
            continue;
        const source_function *callee = NULL;
        for (size_t i = stack->frames.count; i-- > 0 && stack->frames.at[i].function != owner;) {
            const stack_frame *frame = &stack->frames.at[i];
            if (frame->function->is_own || !i || frame->in != frame[-1].in)
                callee = frame->function;
        }
        if (callee)
            add_to(self, tally, callee, stack);
    }
    const source_function *best = NULL;
    double most = 0.5;
    EACH (each, self->table->all) {
        share_change found = change_of(self, tally, *each);
        if ((found.fresh - found.old) / change > most) {
            most = (found.fresh - found.old) / change;
            best = *each;
        }
    }
    return best;
}

static void name(inquiry *self, const source_function *function, share_change found)
{
    double change = found.fresh - found.old;
    PUSH(self->memory, self->found, (suspect){function, through(self, function, change), change});
}

static size_t count_contenders(const inquiry *self, double *tally, double least)
{
    size_t count = 0;
    EACH (each, self->table->all) {
        share_change found = change_of(self, tally, *each);
        count += fmax(found.old, found.fresh) >= least;
    }
    return count;
}

static void blame_changed(inquiry *self)
{
    double *tally = new_tally(self);
    EACH (stack, self->stacks->all) {
        const source_function **owner = &self->owners[stack - self->stacks->all.at];
        EACH (frame, stack->frames)
            if (is_candidate(self, stack, frame) &&
                (frame->function->changed == ANSWER_YES || frame->function->changed_data))
                *owner = frame->function;
        if (*owner)
            add_to(self, tally, *owner, stack);
    }
    double contenders = (double)count_contenders(self, tally, LEAST_CHANGE);
    EACH (each, self->table->all) {
        share_change found = change_of(self, tally, *each);
        if (fabs(found.fresh - found.old) >= LEAST_CHANGE &&
            found.chance * contenders < CHANGED_CHANCE)
            name(self, *each, found);
    }
}

/* Of the samples that are not charged yet, with all that a function calls. */
static double *tally_uncharged(const inquiry *self, size_t *depths)
{
    double *tally = new_tally(self);
    const call_stack **last = pool_alloc(self->memory, self->table->all.count + 1, sizeof(void *));
    EACH (stack, self->stacks->all) {
        if (self->owners[stack - self->stacks->all.at])
            continue;
        EACH (frame, stack->frames) {
            size_t i = frame->function->index;
            if (last[i] == stack || !is_candidate(self, stack, frame))
                continue;
            last[i] = stack;
            depths[i] = (size_t)(frame - stack->frames.at);
            add_to(self, tally, frame->function, stack);
        }
    }
    return tally;
}

/* A rise over the root of the time is greatest at the narrowest function that holds all of it, and
 * so at the common caller of many that have grown alike. */
static bool blame_next_unchanged(inquiry *self)
{
    size_t *depths = pool_alloc(self->memory, self->table->all.count + 1, sizeof *depths);
    double *tally = tally_uncharged(self, depths), best_score = 0,
           least = fmax(LEAST_UNCHANGED, LEAST_PART * (self->given->ratio - 1)),
           contenders = (double)count_contenders(self, tally, least);
    const source_function *best = NULL;
    EACH (each, self->table->all) {
        share_change found = change_of(self, tally, *each);
        double rise = found.fresh - found.old, score = rise / sqrt(found.fresh + found.old) *
                                                       (1 + 1e-6 * (double)depths[(*each)->index]);
        if (rise >= least && found.chance * contenders < UNCHANGED_CHANCE && score > best_score) {
            best_score = score;
            best = *each;
        }
    }
    if (!best)
        return false;
    EACH (stack, self->stacks->all) {
        const source_function **owner = &self->owners[stack - self->stacks->all.at];
        EACH (frame, stack->frames)
            if (!*owner && frame->function == best && is_candidate(self, stack, frame))
                *owner = best;
    }
    name(self, best, change_of(self, tally, best));
    return true;
}

static int largest_first(const void *left, const void *right)
{
    double a = ((const suspect *)left)->change, b = ((const suspect *)right)->change;
    return (a < b) - (a > b);
}

suspects blame_find(const function_table *table, const case_stacks *stacks,
                    const share_setting *given)
{
    inquiry self = {.memory = table->memory, .table = table, .stacks = stacks, .given = given};
    self.owners = pool_alloc(self.memory, stacks->all.count + 1, sizeof(void *));
    pass_over_unsteady(&self);
    blame_changed(&self);
    for (size_t i = 0; i < MOST_UNCHANGED && blame_next_unchanged(&self); i++)
        continue;
    if (self.found.count)
        qsort(self.found.at, self.found.count, sizeof *self.found.at, largest_first);
    return self.found;
}
