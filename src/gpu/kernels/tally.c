#include "gpu/kernels/tally.h"

#include "util/contents.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_EXCERPTS = 6, LONGEST_EXCERPT = 200, DEEPEST_CALL = 64 };

typedef enum { PLACE_COLD, PLACE_STRAIGHT, PLACE_LOOP } call_place;

typedef struct {
    struct function *callee;
    call_place at;
} call;

typedef struct function {
    routine source;
    bool is_studied;
    bool never_returns,
        only_reports; /* the second: it calls printf() or such, and does nothing else */
    kernel_facts own;
    LIST(call) calls;
    size_t visit;
    call_place visited_at;
} function;

struct tally {
    pool *memory;
    const instruction_set *set;
    names *functions;
    size_t visits;
};

tally *tally_new(pool *memory, const instruction_set *set)
{
    tally *self = pool_alloc(memory, 1, sizeof *self);
    *self = (tally){memory, set, names_new(memory), 0};
    return self;
}

routine *tally_add_routine(tally *self, const char *name)
{
    function *made = pool_alloc(self->memory, 1, sizeof *made);
    made->source = (routine){name, .labels = names_new(self->memory)};
    names_add(self->functions, name, made);
    return &made->source;
}

void tally_add_alias(tally *self, const char *name, const routine *source)
{
    names_add(self->functions, name, names_get(self->functions, source->name));
}

static void study(tally *self, function *one, int depth);

static function *callee_of(tally *self, const instruction *step, int depth)
{
    bool is_call = step->flow == FLOW_CALL && step->targets.count &&
                   !self->set->is_built_in(step->targets.at[0]);
    function *callee = is_call ? names_get(self->functions, step->targets.at[0]) : NULL;
    if (callee)
        study(self, callee, depth + 1);
    return callee;
}

static void count_as_cold_stack(kernel_facts *facts, kernel_counts *counts, bool with_reads)
{
    facts->cold_stack_uses += counts->stack_writes + (with_reads ? counts->stack_reads : 0);
    counts->frame_uses = with_reads ? 0 : fmax(0, counts->frame_uses - counts->stack_writes);
    counts->stack_reads *= !with_reads;
    counts->stack_writes = 0;
}

/* Returns true if the block calls printf() or the like. */
static bool follow_calls(tally *self, function *one, code_block *block, int depth)
{
    bool reports = false;
    for (size_t i = block->first; i < block->first + block->count; i++) {
        const instruction *step = &one->source.code.at[i];
        const function *callee = callee_of(self, step, depth);
        bool is_unknown = step->flow == FLOW_CALL && !callee &&
                          !(step->targets.count && self->set->is_built_in(step->targets.at[0]));
        reports |= callee ? callee->only_reports : is_unknown && one->source.has_system_calls;
        block->counts.unknown_calls += is_unknown && !one->source.has_system_calls;
        block->is_rare |=
            !step->is_conditional && (step->flow == FLOW_TRAP || (callee && callee->never_returns));
    }
    if (reports)
        count_as_cold_stack(&one->own, &block->counts, block->counts.effects == 0);
    return reports;
}

static void take_block(tally *self, function *one, code_block *block)
{
    kernel_facts *own = &one->own;
    for (size_t i = block->first; i < block->first + block->count; i++) {
        const instruction *step = &one->source.code.at[i];
        function *callee = callee_of(self, step, DEEPEST_CALL);
        const char *opcode = step->text + (*step->text == '@' ? strcspn(step->text, " ") : 0);
        opcode += *opcode == ' ';
        own->opcodes[contents_hash_bytes(HASH_START, opcode, strcspn(opcode, " ")) % OPCODE_BINS] +=
            !block->is_cold;
        if (callee)
            PUSH(self->memory, one->calls,
                 (call){callee, block->is_cold || callee->only_reports ? PLACE_COLD
                                : block->loop                          ? PLACE_LOOP
                                                                       : PLACE_STRAIGHT});
    }
    if (block->is_cold) {
        count_as_cold_stack(own, &block->counts, true);
        return;
    }
    counts_add(&own->all, &block->counts);
    if (block->loop)
        counts_add(&own->looped, &block->counts);
    own->loops += block->loop == block;
}

static int fullest_first(const void *left, const void *right)
{
    double a = counts_work(&((const code_excerpt *)left)->counts),
           b = counts_work(&((const code_excerpt *)right)->counts);
    return (a < b) - (a > b);
}

/* Each block goes to its innermost loop, or to the straight code. */
static void take_parts(tally *self, pool *scratch, function *one, const flow_graph *graph)
{
    kernel_facts *own = &one->own;
    size_t count = graph->in_order.count + 1;
    code_excerpt **parts = pool_alloc(scratch, count, sizeof(code_excerpt *));
    double run_bytes = 0;
    EACH (each, graph->blocks) {
        const code_block *block = *each;
        if (block->is_cold)
            continue;
        code_excerpt **part = &parts[block->loop ? block->loop->order : 0];
        *part = *part ? *part : pool_alloc(scratch, 1, sizeof **part);
        (*part)->is_loop = block->loop != NULL;
        counts_add(&(*part)->counts, &block->counts);
        for (size_t i = 0; i < block->count && (*part)->lines.count <= LONGEST_EXCERPT; i++)
            PUSH(self->memory, (*part)->lines,
                 (*part)->lines.count < LONGEST_EXCERPT ? one->source.code.at[block->first + i].text
                                                        : "...");
        run_bytes = block->loop ? 0 : run_bytes + block->counts.load_bytes;
        own->run_bytes = fmax(own->run_bytes, block->loop ? (*part)->counts.load_bytes : run_bytes);
        if (block->loop)
            own->loop_work = fmax(own->loop_work, counts_work(&(*part)->counts));
    }
    for (size_t i = 1; i < count; i++)
        if (parts[i])
            PUSH(self->memory, own->excerpts, *parts[i]);
    if (own->excerpts.count)
        qsort(own->excerpts.at, own->excerpts.count, sizeof *own->excerpts.at, fullest_first);
    own->excerpts.count = own->excerpts.count < MOST_EXCERPTS ? own->excerpts.count : MOST_EXCERPTS;
    if (parts[0])
        PUSH(self->memory, own->excerpts, *parts[0]);
}

static void study(tally *self, function *one, int depth)
{
    if (one->is_studied || !one->source.code.count || depth > DEEPEST_CALL)
        return;
    one->is_studied = true;
    pool *scratch = pool_new();
    flow_graph graph = flow_of(scratch, &one->source);
    self->set->count(scratch, &graph, &one->own);
    bool reports = false;
    EACH (block, graph.in_order)
        reports |= follow_calls(self, one, *block, depth);
    one->never_returns = !flow_find_cold(scratch, &graph);
    EACH (block, graph.blocks)
        take_block(self, one, *block);
    one->only_reports =
        reports && one->own.all.effects + counts_work(&one->own.all) == 0 && !one->calls.count;
    take_parts(self, scratch, one, &graph);
    pool_free(scratch);
}

#define RAISE_PEAK(name) sum->name = fmax(sum->name, own->name);

/* A function counts once, at the hottest place that calls it. */
static void find_places(tally *self, pool *scratch, function *root, kernel_facts *sum)
{
    LIST(call) waiting = {0};
    LIST(function *) found = {0};
    PUSH(scratch, waiting, (call){root, PLACE_STRAIGHT});
    while (waiting.count) {
        call next = waiting.at[--waiting.count];
        function *one = next.callee;
        if (one->visit == self->visits && one->visited_at >= next.at)
            continue;
        if (one->visit != self->visits)
            PUSH(scratch, found, one);
        one->visit = self->visits;
        one->visited_at = next.at;
        study(self, one, 0);
        EACH (each, one->calls)
            PUSH(scratch, waiting,
                 (call){each->callee, !each->at || !next.at ? PLACE_COLD
                                      : each->at > next.at  ? each->at
                                                            : next.at});
    }
    EACH (each, found) {
        const kernel_facts *own = &(*each)->own;
        sum->cold_stack_uses += own->cold_stack_uses;
        if ((*each)->visited_at == PLACE_COLD) {
            sum->cold_stack_uses += own->all.stack_reads + own->all.stack_writes;
            continue;
        }
        counts_add(&sum->all, &own->all);
        counts_add(&sum->looped, (*each)->visited_at == PLACE_LOOP ? &own->all : &own->looped);
        sum->loops += own->loops;
        KERNEL_PEAKS(RAISE_PEAK)
        for (size_t i = 0; i < OPCODE_BINS; i++)
            sum->opcodes[i] += own->opcodes[i];
    }
}

bool tally_facts(tally *self, pool *memory, const char *name, size_t *room, kernel_facts *facts)
{
    function *root = names_get(self->functions, name);
    if (!root || !root->source.code.count)
        return false;
    self->visits++;
    *facts = (kernel_facts){.source = root->source.source};
    if (facts->source.file)
        facts->source.file = pool_copy(memory, facts->source.file);
    pool *scratch = pool_new();
    find_places(self, scratch, root, facts);
    EACH (each, root->own.excerpts) {
        if (*room < each->lines.count)
            break;
        *room -= each->lines.count;
        code_excerpt kept = {each->counts, .is_loop = each->is_loop};
        EACH (line, each->lines)
            PUSH(memory, kept.lines, pool_copy(memory, *line));
        PUSH(memory, facts->excerpts, kept);
    }
    pool_free(scratch);
    return true;
}
