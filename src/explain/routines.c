#include "explain/routines.h"

#include "explain/disassembly.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

/* objdump reads this much in about a second. */
#define MOST_BYTES MIB

enum { FEWEST_SAMPLES = 16, LARGEST_VARIABLE = 1 << 20 };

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
