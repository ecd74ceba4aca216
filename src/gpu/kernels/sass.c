#include "gpu/kernels/sass.h"

#include "gpu/kernels/sass_line.h"
#include "gpu/kernels/strides.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* sinf() and its kin multiply by 2/pi. Their path for huge arguments ends in a product of doubles.
 */
#define TWO_OVER_PI "0.6366197"

enum { SHUFFLES_IN_A_REDUCTION = 5 };

static bool is_division(const char *function)
{
    return strstr(function, "__cuda_sm") &&
           (strstr(function, "_div_s") || strstr(function, "_div_u") || strstr(function, "_rem_"));
}

static bool is_built_in(const char *function)
{
    return strstr(function, "__cuda_sm") || strstr(function, "_slowpath");
}

static void count_memory(kernel_counts *counts, const sass_line *line, const char *text)
{
    const char *name = line->name;
    double width = sass_line_width(line);
    if (sass_line_is(line, " LDG LD LDGSTS ")) {
        counts->loads++;
        counts->load_bytes += width;
        counts->read_only_loads += sass_line_has(line, "CONSTANT");
    } else if (sass_line_is(line, " STG ST ")) {
        counts->stores++;
        counts->store_bytes += width;
    } else if (sass_line_is(line, " LDS LDSM ")) {
        counts->shared_load_bytes += width * (sass_line_has(line, "4")   ? 4
                                              : sass_line_has(line, "2") ? 2
                                                                         : 1);
    }
    counts->async_copies += sass_line_is(line, " LDGSTS UTMALDG UBLKCP ");
    counts->atomics += sass_line_is(line, " ATOM ATOMG RED REDG ");
    counts->shared_uses += sass_line_is(line, " LDS STS LDSM STSM ATOMS LDGSTS UTMALDG UBLKCP ");
    counts->effects += (text_starts(name, "ST") && !text_is(name, "STL")) ||
                       text_starts(name, "ATOM") || text_starts(name, "SU") ||
                       text_starts(name, "UTMA") || text_starts(name, "UBLK") ||
                       sass_line_is(line, " RED REDG REDAS ");
    counts->stack_reads += sass_line_is(line, " LDL LD ");
    counts->stack_writes += sass_line_is(line, " STL ");
    counts->frame_uses +=
        sass_line_is(line, " LDL STL ") && (strstr(text, "[R1]") || strstr(text, "[R1+"));
}

static void count_arithmetic(kernel_counts *counts, const sass_line *line, const char *text)
{
    /* That is how the compiler loads a constant. */
    if (strstr(text, "-RZ, RZ"))
        return;
    bool is_double = sass_line_is(line, " DADD DMUL DFMA DSETP DMNMX DMMA ");
    counts->doubles += is_double;
    counts->matrix += text_ends(line->name, "MMA");
    counts->fused += sass_line_is(line, " FFMA DFMA HFMA2 ");
    counts->products += sass_line_is(line, " FMUL DMUL HMUL2 ");
    counts->sums += sass_line_is(line, " FADD DADD HADD2 ");
    counts->arithmetic +=
        is_double || sass_line_is(line, " FADD FMUL FFMA HADD2 HMUL2 HFMA2 IDP MUFU ");
    counts->divisions +=
        text_ends(line->name, "I2F") && sass_line_has(line, "RP") && !strstr(line->opcode, "64");
    counts->shuffles +=
        sass_line_is(line, " REDUX ") ? SHUFFLES_IN_A_REDUCTION : sass_line_is(line, " SHFL ");
}

static void count_block(const routine *source, code_block *block, bool has_sines)
{
    kernel_counts *counts = &block->counts;
    double wide_conversions = 0;
    for (size_t i = block->first; i < block->first + block->count; i++) {
        const instruction *step = &source->code.at[i];
        const char *callee =
            step->flow == FLOW_CALL && step->targets.count ? *step->targets.at : "";
        sass_line line;
        sass_line_parse(step->text, &line);
        counts->instructions++;
        count_memory(counts, &line, step->text);
        count_arithmetic(counts, &line, step->text);
        counts->divisions += is_division(callee);
        counts->quotients += is_division(callee);
        counts->wide_divisions += is_division(callee) && strstr(callee, "64");
        counts->shuffles += strstr(callee, "_shflsync") != NULL;
        counts->doubles += is_built_in(callee) && strstr(callee, "_f64");
        wide_conversions += text_is(line.opcode, "I2F.F64.S64");
    }
    block->is_rare = has_sines && wide_conversions > 0 && counts->doubles == wide_conversions &&
                     counts->effects == 0;
}

static void count(pool *scratch, const flow_graph *graph, kernel_facts *peaks)
{
    bool has_sines = false;
    EACH (step, graph->source->code)
        has_sines |= strstr(step->text, TWO_OVER_PI) != NULL;
    EACH (block, graph->in_order)
        count_block(graph->source, *block, has_sines);
    strides_count(scratch, graph, peaks);
}

sass_listing sass_start(pool *memory, const names *reporting)
{
    static const instruction_set set = {count, is_built_in};
    return (sass_listing){memory, tally_new(memory, &set), reporting, NULL};
}

/* An indirect jump names its labels in a comment. */
static strings labels_in(pool *memory, const char *text)
{
    strings found = {0};
    for (const char *at = text; (at = strstr(at, ".L_")); at++)
        PUSH(memory, found, pool_slice(memory, at, strcspn(at, ",)\" ")));
    return found;
}

static void take_instruction(sass_listing *self, const char *text)
{
    pool *memory = self->memory;
    text += strspn(text, " {");
    const char *comment = strstr(text, "(*"), *callee = strstr(text, "`(");
    size_t length = comment ? (size_t)(comment - text) : strcspn(text, ";}");
    while (length && text[length - 1] == ' ')
        length--;
    instruction made = {.text = pool_slice(memory, text, length)};
    sass_line line;
    sass_line_parse(made.text, &line);
    if (!*line.name || text_is(line.name, "NOP"))
        return;
    made.is_conditional = line.guard && !text_is(line.guard, "PT");
    /* A call of a label is a jump. BRA.DIV leads to a copy of the code for lanes that have parted.
     */
    if (sass_line_is(&line, " BRA BRX BRXU JMP JMX SYNC BRK CONT ") ||
        (sass_line_is(&line, " CALL ") && callee && text_starts(callee, "`(.L_"))) {
        made.flow = sass_line_has(&line, "DIV") ? FLOW_ON : FLOW_JUMP;
        made.targets = labels_in(memory, text);
        made.is_conditional |=
            sass_line_is(&line, " BRA ") && (line.operands[1] || sass_line_has(&line, "CONV"));
    } else if (sass_line_is(&line, " CALL CAL JCAL ")) {
        made.flow = FLOW_CALL;
        if (callee)
            PUSH(memory, made.targets, pool_slice(memory, callee + 2, strcspn(callee + 2, ")")));
    } else if (sass_line_is(&line, " EXIT RET BPT ")) {
        made.flow = sass_line_is(&line, " BPT ") ? FLOW_TRAP : FLOW_END;
        made.is_conditional |= sass_line_is(&line, " EXIT ") && line.operands[0];
    }
    PUSH(memory, self->current->code, made);
}

/* //## File "k.cu", line 7 */
static void take_source(sass_listing *self, const char *text)
{
    const char *end = strstr(text, "\", line ");
    if (end && !self->current->source.file)
        self->current->source = (place){pool_slice(self->memory, text, (size_t)(end - text)),
                                        strtoul(end + strlen("\", line "), NULL, 10), 0};
}

void sass_take_line(void *listing, const char *line)
{
    sass_listing *self = listing;
    pool *memory = self->memory;
    const char *text = line + strspn(line, " \t"), *rest = NULL;
    if (text_starts(text, ".section\t") && (rest = strstr(text, ".text."))) {
        rest += strlen(".text.");
        self->current =
            tally_add_routine(self->functions, pool_slice(memory, rest, strcspn(rest, ",")));
        self->current->has_system_calls = names_get(self->reporting, self->current->name) != NULL;
    } else if (!self->current) {
        return;
    } else if (text_starts(text, "/*") && (rest = strstr(text, "*/"))) {
        take_instruction(self, rest + 2);
    } else if (text_starts(text, "//## File \"")) {
        take_source(self, text + strlen("//## File \""));
    } else if (text_starts(line, ".L")) {
        routine_add_label(memory, self->current, pool_slice(memory, line, strcspn(line, ":")));
    } else if (*line == '$') {
        /* A function that only this kernel calls is in its section. */
        bool has_system_calls = self->current->has_system_calls;
        self->current =
            tally_add_routine(self->functions, pool_slice(memory, line, strcspn(line, ":")));
        self->current->has_system_calls = has_system_calls;
    }
}
