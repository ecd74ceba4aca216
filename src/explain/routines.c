#include "explain/routines.h"

#include "util/contents.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* No instruction is this long, so data at the end of one function can't spoil the next. */
enum { GAP = 16, NO_OPERATION = 0x90 };

/* objdump reads this much in about a second. */
#define MOST_BYTES MIB

enum { FEWEST_SAMPLES = 16, LARGEST_VARIABLE = 1 << 20 };

typedef struct {
    uint64_t offset; /* in the raw file */
    const code_symbol *symbol;
    const code_image *image;
    routine_side *into;
} raw_piece;

static bool is_function(const raw_piece *piece, uint64_t address, const char *name)
{
    const elf_section *section = module_section_at(piece->symbol->in, address);
    if (section && (section->head.sh_flags & SHF_EXECINSTR))
        return true;
    symbol_list named = image_symbols_named(piece->image, name);
    return named.count && named.at[0]->is_code;
}

/* What stands in an instruction's text for an address. */
static void write_reference(pool *memory, FILE *out, const raw_piece *piece, uint64_t address,
                            const char *line)
{
    const code_module *in = piece->symbol->in;
    if (address - piece->symbol->address < piece->symbol->size) {
        fprintf(out, "+%" PRIx64, address - piece->symbol->address);
        return;
    }
    const char *name = module_name_at(in, address);
    if (name) {
        strings *list =
            is_function(piece, address, name) ? &piece->into->calls : &piece->into->variables;
        PUSH(memory, *list, name);
        return;
    }
    /* A floating-point literal is a part of the function, though it is kept elsewhere. */
    const elf_section *section = module_section_at(in, address);
    uint64_t literal = 0;
    size_t size = strstr(line, "ss ") || strstr(line, "movd ") ? sizeof(float) : sizeof(double);
    const char *bytes = module_bytes(in, address, size);
    if (bytes && text_is(section->name, ".rodata") && strstr(line, "mm")) {
        memcpy(&literal, bytes, size);
        fprintf(out, "$%" PRIx64, literal);
    }
}

static const char *without_addresses(pool *memory, const raw_piece *piece, const char *line)
{
    const code_module *in = piece->symbol->in;
    text_builder builder;
    FILE *out = text_open(&builder);
    const char *rest = line;
    for (const char *start; (start = strstr(rest, "0x"));) {
        char *end = NULL;
        uint64_t number = strtoull(start, &end, 16);
        int before = start > line ? start[-1] : 0;
        bool is_distance = text_starts(end, "(%rip)") || before == ':';
        fwrite(rest, 1, (size_t)(start - rest) - (is_distance && before == '-'), out);
        if (!*end && before == ' ')
            write_reference(memory, out, piece, number - piece->offset + piece->symbol->address,
                            line);
        else if (!is_distance && in->is_fixed && module_section_at(in, number))
            write_reference(memory, out, piece, number, line);
        else if (!is_distance)
            fwrite(start, 1, (size_t)(end - start), out);
        rest = end;
    }
    fputs(rest, out);
    return text_close(memory, &builder);
}

static void take_instruction(pool *memory, const raw_piece *piece, uint64_t offset,
                             const char *line)
{
    routine_side *into = piece->into;
    const char *text = strstr(line, "0x") ? without_addresses(memory, piece, line) : line;
    PUSH(memory, into->instructions,
         (instruction){frame_of(piece->symbol->in, piece->symbol->address + offset), text});
    into->hash = contents_hash_bytes(into->hash, text, strlen(text) + 1);
}

/* Fills in both sides of each x86-64 routine with its instructions, less their addresses. objdump
 * takes one range of a file at a time, and reads all its symbols for each. So the wanted functions
 * are copied into one raw file, and their addresses are looked up here. */
static void disassemble(toolbox *tools, const code_image images[SIDES], routine *const *routines,
                        size_t count)
{
    pool *memory = tools->memory;
    LIST(raw_piece) pieces = {0};
    uint64_t size = 0;
    for (size_t i = 0; i < count * SIDES; i++) {
        routine_side *side = &routines[i / SIDES]->side[i % SIDES];
        EACH (symbol, side->pieces) {
            if (!(*symbol)->in->is_x86)
                continue;
            PUSH(memory, pieces, (raw_piece){size, *symbol, &images[i % SIDES], side});
            size += (*symbol)->size + GAP;
        }
    }
    if (!pieces.count)
        return;
    buffer raw = {memset(pool_alloc(memory, size, 1), NO_OPERATION, size), size};
    EACH (each, pieces)
        memcpy(raw.bytes + each->offset,
               module_bytes(each->symbol->in, each->symbol->address, each->symbol->size),
               each->symbol->size);
    strings lines = toolbox_run(
        tools, STRINGS("objdump", "-D", "-z", "-bbinary", "-mi386:x86-64", "--no-show-raw-insn"),
        "", raw);
    const raw_piece *piece = pieces.at;
    EACH (line, lines) {
        char *end = NULL;
        uint64_t offset = strtoull(*line, &end, 16);
        if (!text_starts(end, ":\t"))
            continue;
        while (piece + 1 < pieces.at + pieces.count && piece[1].offset <= offset)
            piece++;
        if (offset - piece->offset < piece->symbol->size)
            take_instruction(memory, piece, offset - piece->offset, end + strlen(":\t"));
    }
}

static int by_full_name(const void *left, const void *right)
{
    const code_symbol *a = *(const code_symbol *const *)left,
                      *b = *(const code_symbol *const *)right;
    int order = strcmp(a->full_name, b->full_name);
    return order ? order : (a->size > b->size) - (a->size < b->size);
}

routine *routines_get(pool *memory, routine_table *self, const char *name)
{
    routine *found = names_get(self->by_name, name);
    if (found)
        return found;
    found = pool_alloc(memory, 1, sizeof *found);
    found->name = name;
    for (int side = OLD; side < SIDES; side++) {
        symbol_list named = image_symbols_named(&self->images[side], name),
                    *pieces = &found->side[side].pieces;
        EACH (each, named)
            if ((*each)->is_code && module_bytes((*each)->in, (*each)->address, (*each)->size))
                PUSH(memory, *pieces, *each);
        if (pieces->count)
            qsort(pieces->at, pieces->count, sizeof(const code_symbol *), by_full_name);
    }
    names_add(self->by_name, name, found);
    PUSH(memory, self->all, found);
    return found;
}

static const char *bytes_of(const code_symbol *symbol)
{
    return module_bytes(symbol->in, symbol->address, symbol->size);
}

static uint64_t size_of(const routine_side *self)
{
    uint64_t size = 0;
    EACH (piece, self->pieces)
        size += (*piece)->size;
    return size;
}

/* With no disassembly, bytes that differ may be only addresses. */
static answer compare_bytes(const routine_side *old, const routine_side *current)
{
    if (old->pieces.count != current->pieces.count || size_of(old) != size_of(current))
        return ANSWER_YES;
    for (size_t i = 0; i < old->pieces.count; i++) {
        const code_symbol *a = old->pieces.at[i], *b = current->pieces.at[i];
        if (a->size != b->size || memcmp(bytes_of(a), bytes_of(b), a->size) != 0)
            return ANSWER_UNKNOWN;
    }
    return ANSWER_NO;
}

static bool may_be_pointer(const code_symbol *variable, size_t offset)
{
    const code_module *in = variable->in;
    uint64_t word = 0, start = offset - offset % sizeof word;
    if (start + sizeof word > variable->size ||
        !(in->is_fixed || (module_section_at(in, variable->address)->head.sh_flags & SHF_WRITE)))
        return false;
    memcpy(&word, bytes_of(variable) + start, sizeof word);
    return module_section_at(in, word) != NULL;
}

static bool has_new_value(const code_image *images, const char *name)
{
    symbol_list old = image_symbols_named(&images[OLD], name),
                current = image_symbols_named(&images[NEW], name);
    if (old.count != 1 || current.count != 1 || text_starts(name, "_ZT") ||
        current.at[0]->size > LARGEST_VARIABLE)
        return false;
    const code_symbol *a = old.at[0], *b = current.at[0];
    const char *before = bytes_of(a), *now = bytes_of(b);
    /* One that starts as zeros takes no room in the file. */
    if (a->size != b->size || !before || !now)
        return a->size != b->size || !before != !now;
    for (size_t i = 0; i < a->size; i++)
        if (before[i] != now[i] && !(may_be_pointer(a, i) && may_be_pointer(b, i)))
            return true;
    return false;
}

static bool is_only_on(const routine *self, int side)
{
    return self->side[side].instructions.count && !self->side[!side].pieces.count;
}

static void find_renames(routine_table *self)
{
    EACH (gone, self->all) {
        routine *old = *gone;
        for (size_t i = 0; i < self->all.count && is_only_on(old, OLD) && !old->renamed_to; i++) {
            routine *fresh = self->all.at[i];
            if (is_only_on(fresh, NEW) && fresh->side[NEW].hash == old->side[OLD].hash) {
                fresh->side[OLD] = old->side[OLD];
                old->renamed_to = fresh;
            }
        }
    }
}

static bool is_same_callee(const routine_table *self, const char *old, const char *current)
{
    const routine *known = names_get(self->by_name, old);
    return text_is(known && known->renamed_to ? known->renamed_to->name : old, current);
}

static answer compare_code(const routine_table *self, const routine *which)
{
    const routine_side *old = &which->side[OLD], *current = &which->side[NEW];
    if (!old->instructions.count || !current->instructions.count)
        return compare_bytes(old, current);
    bool is_same = old->hash == current->hash && old->calls.count == current->calls.count;
    for (size_t i = 0; is_same && i < old->calls.count; i++)
        is_same = is_same_callee(self, old->calls.at[i], current->calls.at[i]);
    return answer_of(!is_same);
}

static int most_sampled_first(const void *left, const void *right)
{
    const routine *a = *(routine *const *)left, *b = *(routine *const *)right;
    return (a->samples < b->samples) - (a->samples > b->samples);
}

void routines_compare(toolbox *tools, routine_table *self)
{
    if (!self->all.count)
        return;
    qsort(self->all.at, self->all.count, sizeof(routine *), most_sampled_first);
    size_t chosen = 0;
    for (uint64_t bytes = 0; chosen < self->all.count && bytes < MOST_BYTES &&
                             self->all.at[chosen]->samples >= FEWEST_SAMPLES;
         chosen++)
        bytes +=
            size_of(&self->all.at[chosen]->side[OLD]) + size_of(&self->all.at[chosen]->side[NEW]);
    disassemble(tools, self->images, self->all.at, chosen);
    find_renames(self);
    EACH (each, self->all) {
        routine *which = *each;
        which->changed = compare_code(self, which);
        EACH (name, which->side[NEW].variables)
            if (!which->changed_data && has_new_value(self->images, *name))
                which->changed_data = *name;
    }
}
