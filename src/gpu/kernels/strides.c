#include "gpu/kernels/strides.h"

#include "gpu/kernels/sass_meaning.h"

#include <math.h>
#include <string.h>

typedef struct {
    warp_registers registers;
    uint32_t lanes;
    bool is_spoilt; /* by a call, which may have written any register */
} warp;

/* A condition that all lanes agree on may turn out otherwise in another warp or iteration, so only
 * one that parts them keeps any out. */
static uint32_t lanes_under(const warp *self, const char *condition, bool holds)
{
    lane_value value = condition ? sass_read(&self->registers, condition) : value_uniform();
    uint32_t kept = self->lanes & (holds ? value_mask(&value) : ~value_mask(&value));
    return value.kind == VALUE_EXACT && kept ? kept : self->lanes;
}

static void count_access(const warp *self, const sass_line *line, kernel_counts *counts,
                         kernel_facts *peaks)
{
    bool is_global = sass_line_is(line, " LDG STG LDGSTS ");
    if (!is_global && !sass_line_is(line, " LDS STS LDSM "))
        return;
    const char *operand = "";
    for (const char *const *each = line->operands; *each; each++)
        operand = strchr(*each, '[') ? *each : operand;
    lane_value address = sass_address(&self->registers, operand);
    uint32_t lanes = lanes_under(self, line->guard, true);
    unsigned width = sass_line_width(line);
    /* Eight lanes give the rows of each matrix. */
    if (sass_line_is(line, " LDSM ")) {
        width = 16;
        lanes &= sass_line_has(line, "4") ? ALL_LANES : sass_line_has(line, "2") ? 0xffff : 0xff;
    }
    double cost = (is_global ? value_sector_cost : value_bank_cost)(&address, lanes, width),
           *worst = is_global ? &peaks->worst_global_cost : &peaks->worst_shared_cost;
    if (isnan(cost))
        return;
    *(is_global ? &counts->global_known : &counts->shared_known) += 1;
    *(is_global ? &counts->global_cost : &counts->shared_cost) += cost;
    *worst = fmax(*worst, cost);
}

/* A call is mostly on a slow path that gives the same result, so the other way is believed. */
static void arrive(pool *scratch, warp **there, const warp *coming, uint32_t lanes)
{
    warp *known = *there;
    if (!known || (known->is_spoilt && !coming->is_spoilt)) {
        *there = memcpy(pool_alloc(scratch, 1, sizeof *coming), coming, sizeof *coming);
        (*there)->lanes = lanes | (known ? known->lanes : 0);
        return;
    }
    for (size_t i = 0; i < REGISTERS && coming->is_spoilt == known->is_spoilt; i++) {
        const lane_value **held = &known->registers.values[i], *other = coming->registers.values[i];
        known->registers.is_reciprocal[i] |= coming->registers.is_reciprocal[i];
        if (*held && other && *held != other) {
            lane_value *merged = pool_alloc(scratch, 1, sizeof *merged);
            *merged = value_merge(*held, known->lanes, other, lanes);
            other = merged;
        }
        *held = other ? other : *held;
    }
    known->lanes |= lanes;
}

static void spoil(warp *self)
{
    static const lane_value unknown;
    for (size_t i = 0; i < REGISTERS; i++)
        self->registers.values[i] = &unknown;
    self->is_spoilt = true;
}

void strides_count(pool *scratch, const flow_graph *graph, kernel_facts *peaks)
{
    warp **arrived = pool_alloc(scratch, graph->in_order.count + 1, sizeof(warp *));
    kernel_facts unheeded = {0};
    EACH (each, graph->in_order) {
        code_block *block = *each;
        warp self = arrived[block->order] ? *arrived[block->order] : (warp){.lanes = ALL_LANES};
        sass_line line = {0};
        for (size_t i = block->first; i < block->first + block->count; i++) {
            const instruction *step = &graph->source->code.at[i];
            sass_line_parse(step->text, &line);
            count_access(&self, &line, &block->counts, block->is_rare ? &unheeded : peaks);
            block->counts.quotients += sass_run(scratch, &self.registers, &line);
            if (step->flow == FLOW_CALL && !step->is_conditional)
                spoil(&self);
        }
        const instruction *last = flow_last(graph, block);
        const char *condition =
            last->flow == FLOW_ON || last->flow == FLOW_CALL ? NULL : line.guard;
        EACH (next, block->next) {
            bool falls = last->is_conditional && next == &block->next.at[block->next.count - 1];
            /* Every lane leaves a loop in the end. */
            bool leaves = block->loop && (*next)->loop != block->loop && (*next)->loop != *next;
            if ((*next)->order > block->order)
                arrive(scratch, &arrived[(*next)->order], &self,
                       leaves ? self.lanes : lanes_under(&self, condition, !falls));
        }
    }
}
