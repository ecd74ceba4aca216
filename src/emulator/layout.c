/* What is worked out about a function once all of it is read. */
#include "emulator/scope.h"
#include "util/text.h"

enum { MERGING_REACH = 256, MOST_SORTING_WORK = 50000000 };

typedef LIST(size_t) numbers;

/* A straight run of instructions. */
typedef struct {
    size_t first, end, position, next_visit, loop;
    bool is_seen;
    numbers after, before;
} run;

typedef struct {
    pool *memory;
    routine *code;
    LIST(run) runs;
    size_t *run_of;
    numbers order;
} graph;

static bool ends_a_run(const instruction *at)
{
    return at->flow == FLOW_BRANCH || at->flow == FLOW_RETURN || at->flow == FLOW_EXIT;
}

static void find_runs(graph *self)
{
    const instruction *code = self->code->code.at;
    size_t count = self->code->code.count;
    self->run_of = pool_alloc(self->memory, count, sizeof(size_t));
    for (size_t i = 0; i < count; i++) {
        if (!i || code[i].has_label || ends_a_run(&code[i - 1]))
            PUSH(self->memory, self->runs, (run){.first = i});
        self->run_of[i] = self->runs.count - 1;
        self->runs.at[self->runs.count - 1].end = i + 1;
    }
    EACH (each, self->runs) {
        const instruction *last = &code[each->end - 1];
        EACH (target, last->targets)
            PUSH(self->memory, each->after, self->run_of[*target]);
        if (each->end < count && (!ends_a_run(last) || last->guard != SLOT_SINK))
            PUSH(self->memory, each->after, self->run_of[each->end]);
        EACH (next, each->after)
            PUSH(self->memory, self->runs.at[*next].before, (size_t)(each - self->runs.at));
    }
}

/* Reverse postorder: each run comes after all that lead to it, apart from loops. */
static void order_runs(graph *self)
{
    numbers path = {0}, left = {0};
    PUSH(self->memory, path, 0);
    while (path.count && self->runs.count) {
        run *top = &self->runs.at[path.at[path.count - 1]];
        top->is_seen = true;
        if (top->next_visit == top->after.count) {
            PUSH(self->memory, left, path.at[--path.count]);
            continue;
        }
        size_t next = top->after.at[top->next_visit++];
        if (!self->runs.at[next].is_seen)
            PUSH(self->memory, path, next);
    }
    while (left.count) {
        self->runs.at[left.at[--left.count]].position = self->order.count;
        PUSH(self->memory, self->order, left.at[left.count]);
    }
}

/* Moves what leaves the loop behind all of the loop, so that lanes which are done wait for the
 * rest. Returns how many runs that took. */
static size_t close_up_loop(graph *self, size_t head, numbers *queue)
{
    run *runs = self->runs.at;
    size_t start = runs[head].position, end = start, mark = start + 1;
    queue->count = 0;
    PUSH(self->memory, *queue, head);
    runs[head].loop = mark;
    for (size_t i = 0; i < queue->count; i++) {
        EACH (earlier, runs[queue->at[i]].before) {
            run *each = &runs[*earlier];
            if (!each->is_seen || each->position < start || each->loop == mark)
                continue;
            each->loop = mark;
            end = each->position > end ? each->position : end;
            PUSH(self->memory, *queue, *earlier);
        }
    }
    queue->count = 0;
    for (int is_outside = 0; is_outside < 2; is_outside++)
        for (size_t i = start; i <= end; i++)
            if ((runs[self->order.at[i]].loop != mark) == is_outside)
                PUSH(self->memory, *queue, self->order.at[i]);
    for (size_t i = 0; i < queue->count; i++)
        runs[self->order.at[start + i] = queue->at[i]].position = start + i;
    return queue->count;
}

static void rank(graph *self)
{
    numbers queue = {0};
    order_runs(self);
    for (size_t i = 0, work = 0; i < self->order.count && work < MOST_SORTING_WORK; i++)
        work += close_up_loop(self, self->order.at[i], &queue);
    uint32_t next = 0;
    EACH (number, self->order)
        for (size_t i = self->runs.at[*number].first; i < self->runs.at[*number].end; i++)
            self->code->code.at[i].rank = next++;
}

static bool can_merge(const instruction *at)
{
    return at->space == SPACE_SHARED && !at->merged_size && at->guard == SLOT_SINK &&
           !has_flag(at, FLAG_POLLS) &&
           (text_is(at->form->name, "ld") || text_is(at->form->name, "st")) &&
           at->types[0]->bits >= 16;
}

/* Looks for the accesses that fill `size` aligned bytes together with the first. */
static bool merge_from(instruction *first, const instruction *end, unsigned size)
{
    unsigned address = first->written,
             own = first->types[0]->bits * first->types[0]->parts / 8 * first->vector, found = 0;
    instruction *parts[8] = {0};
    int32_t base = first->operands[address].slot;
    uint64_t start = first->offsets[0] / size * size;
    for (instruction *at = first; at < end && own < size && found < size / own; at++) {
        bool is_alike = can_merge(at) && at->form == first->form && at->vector == first->vector &&
                        at->types[0]->bits == first->types[0]->bits &&
                        at->operands[at->written].slot == base;
        uint64_t offset = at->offsets[0] - start;
        if (is_alike && offset < size && offset % own == 0 && !parts[offset / own]) {
            parts[offset / own] = at;
            found++;
        }
        if (at->flow || (at->space == SPACE_SHARED && at->form != first->form) ||
            (at->written && at->operands[0].slot == base))
            break;
    }
    for (unsigned i = 0; found * own == size && i < found; i++) {
        parts[i]->merged_size = (uint8_t)size;
        parts[i]->merged_offset = (uint8_t)(i * own);
        parts[i]->cost = i ? 0.0F : 1.0F;
    }
    return found * own == size;
}

static void merge_accesses(const graph *self)
{
    instruction *code = self->code->code.at;
    for (size_t i = 0; i < self->code->code.count; i++) {
        size_t end = self->runs.at[self->run_of[i]].end;
        end = end - i > MERGING_REACH ? i + MERGING_REACH : end;
        if (can_merge(&code[i]) && !merge_from(&code[i], code + end, 16))
            merge_from(&code[i], code + end, 8);
    }
}

typedef struct {
    size_t run, last_use; /* each plus one */
    bool is_lasting;
    int32_t slot;
} life;

static void note_use(life *self, size_t in_run, size_t index, bool is_set)
{
    self->is_lasting |= self->run ? self->run != in_run + 1 : !is_set;
    self->run = in_run + 1;
    self->last_use = index + 1;
}

static life *find_lives(const graph *self, size_t registers)
{
    life *lives = pool_alloc(self->memory, registers, sizeof *lives);
    for (size_t i = 0; i < self->code->code.count; i++) {
        const instruction *at = &self->code->code.at[i];
        note_use(&lives[at->guard], self->run_of[i], i, false);
        for (size_t each = at->starts[GROUPS]; each--;)
            if (at->operands[each].slot >= 0)
                note_use(&lives[at->operands[each].slot], self->run_of[i], i,
                         each < at->written && at->guard == SLOT_SINK);
    }
    EACH (each, self->code->specials)
        lives[each->slot].is_lasting = true;
    for (size_t i = 0; i < registers; i++)
        if ((lives[i].is_lasting |= i < FIXED_SLOTS))
            lives[i].slot = (int32_t)self->code->slots++;
    self->code->lasting_slots = self->code->slots;
    return lives;
}

static void give_slots(const graph *self, size_t registers)
{
    routine *code = self->code;
    life *lives = find_lives(self, registers);
    numbers spare = {0}, ending = {0};
    EACH (each, code->specials)
        each->slot = lives[each->slot].slot;
    for (size_t i = 0; i < code->code.count; i++) {
        instruction *at = &code->code.at[i];
        for (size_t each = 0; each <= at->starts[GROUPS]; each++) {
            int32_t *slot = each < at->starts[GROUPS] ? &at->operands[each].slot : &at->guard;
            life *own = *slot >= 0 ? &lives[*slot] : NULL;
            if (own && !own->is_lasting && !own->slot)
                own->slot = (int32_t)(spare.count ? spare.at[--spare.count] : code->slots++);
            if (own && !own->is_lasting && own->last_use == i + 1) {
                own->last_use = 0;
                PUSH(self->memory, ending, (size_t)own->slot);
            }
            *slot = own ? own->slot : *slot;
        }
        while (ending.count)
            PUSH(self->memory, spare, ending.at[--ending.count]);
        for (unsigned group = 0; group < COUNT(at->slots); group++)
            at->slots[group] = group_size(at, group) ? at->operands[at->starts[group]].slot : ~0;
    }
}

void layout_routine(routine *self, size_t registers)
{
    graph all = {pool_new(), self, .run_of = NULL};
    find_runs(&all);
    rank(&all);
    merge_accesses(&all);
    give_slots(&all, registers);
    pool_free(all.memory);
}
