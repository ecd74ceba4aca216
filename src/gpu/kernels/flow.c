#include "gpu/kernels/flow.h"

void routine_add_label(pool *memory, routine *self, const char *label)
{
    size_t *index = pool_alloc(memory, 1, sizeof *index);
    *index = self->code.count;
    names_add(self->labels, label, index);
}

const instruction *flow_last(const flow_graph *self, const code_block *block)
{
    return &self->source->code.at[block->first + block->count - 1];
}

static bool breaks_a_block(const instruction *one)
{
    return one->flow != FLOW_ON && one->flow != FLOW_CALL;
}

/* The count of instructions for a label that the function lacks. */
static size_t index_of(const routine *source, const char *label)
{
    const size_t *index = names_get(source->labels, label);
    return index ? *index : source->code.count;
}

static void join(pool *memory, code_block *from, code_block *to)
{
    if (!to)
        return;
    PUSH(memory, from->next, to);
    PUSH(memory, to->previous, from);
}

/* False if a jump's targets are not known. */
static bool make_blocks(pool *memory, flow_graph *self)
{
    const routine *source = self->source;
    size_t count = source->code.count;
    bool *leads = pool_alloc(memory, count + 1, sizeof *leads), is_known = true;
    code_block **starting = pool_alloc(memory, count + 1, sizeof(code_block *));
    leads[0] = true;
    EACH (one, source->code) {
        leads[one - source->code.at + 1] |= breaks_a_block(one);
        is_known &= one->flow != FLOW_JUMP || one->targets.count;
        for (size_t i = 0; one->flow == FLOW_JUMP && i < one->targets.count; i++)
            leads[index_of(source, one->targets.at[i])] = true;
    }
    for (size_t i = 0; i < count; i++) {
        if (leads[i]) {
            PUSH(memory, self->blocks, starting[i] = pool_alloc(memory, 1, sizeof(code_block)));
            starting[i]->first = i;
        }
        self->blocks.at[self->blocks.count - 1]->count++;
    }
    EACH (each, self->blocks) {
        const instruction *last = flow_last(self, *each);
        for (size_t i = 0; last->flow == FLOW_JUMP && i < last->targets.count; i++)
            join(memory, *each, starting[index_of(source, last->targets.at[i])]);
        if (last->is_conditional || !breaks_a_block(last))
            join(memory, *each, starting[(*each)->first + (*each)->count]);
    }
    return is_known;
}

/* Appends each block after all that it leads to. Meanwhile `order` counts the ways tried, and one.
 */
static void walk(pool *memory, code_block *root, code_blocks *finished)
{
    code_blocks path = {0};
    PUSH(memory, path, root);
    root->order = 1;
    while (path.count) {
        code_block *top = path.at[path.count - 1];
        if (top->order > top->next.count) {
            PUSH(memory, *finished, top);
            path.count--;
            continue;
        }
        code_block *next = top->next.at[top->order++ - 1];
        if (!next->order) {
            next->order = 1;
            PUSH(memory, path, next);
        }
    }
}

/* Outer loops come first in the order, so the innermost has the last word. */
static void find_loop(pool *memory, code_block *head, code_blocks *waiting)
{
    EACH (tail, head->previous)
        if ((*tail)->order >= head->order && (*tail != head || head->count > 1)) {
            head->loop = head;
            PUSH(memory, *waiting, *tail);
        }
    while (waiting->count) {
        code_block *one = waiting->at[--waiting->count];
        if (one->loop == head || one->order < head->order)
            continue;
        one->loop = head;
        EACH (earlier, one->previous)
            PUSH(memory, *waiting, *earlier);
    }
}

flow_graph flow_of(pool *memory, const routine *source)
{
    flow_graph self = {.source = source};
    bool is_known = make_blocks(memory, &self);
    code_blocks finished = {0}, waiting = {0};
    EACH (root, self.blocks) {
        if ((*root)->order || (is_known && root != self.blocks.at))
            continue;
        walk(memory, *root, &finished);
        while (finished.count)
            PUSH(memory, self.in_order, finished.at[--finished.count]);
    }
    EACH (each, self.in_order)
        (*each)->order = (size_t)(each - self.in_order.at) + 1;
    EACH (each, self.in_order)
        find_loop(memory, *each, &waiting);
    return self;
}

/* Gives `is_cold` this value in the blocks that are waiting, and in all that lead to them. */
static void spread(pool *memory, code_blocks waiting, bool is_cold)
{
    while (waiting.count) {
        code_block *one = waiting.at[--waiting.count];
        EACH (earlier, one->previous)
            if ((*earlier)->is_cold != is_cold && !(*earlier)->is_rare) {
                (*earlier)->is_cold = is_cold;
                PUSH(memory, waiting, *earlier);
            }
    }
}

bool flow_find_cold(pool *memory, const flow_graph *self)
{
    code_blocks rare = {0}, warm = {0};
    EACH (each, self->in_order)
        if (((*each)->is_cold = (*each)->is_rare))
            PUSH(memory, rare, *each);
    spread(memory, rare, true);
    EACH (each, self->in_order) {
        code_block *one = *each;
        if (!one->is_rare &&
            (!one->is_cold || flow_last(self, one)->flow == FLOW_END || one->counts.effects > 0)) {
            one->is_cold = false;
            PUSH(memory, warm, one);
        }
    }
    spread(memory, warm, false);
    bool has_warm_start = !self->blocks.at[0]->is_cold;
    EACH (each, self->blocks)
        (*each)->is_cold = !(*each)->order || ((*each)->is_cold && has_warm_start);
    return has_warm_start;
}
