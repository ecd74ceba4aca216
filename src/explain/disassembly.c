/* objdump takes one range of a file at a time, and reads all its symbols for each. So the wanted
 * functions are copied into one raw file, and their addresses are looked up here. */
#include "explain/disassembly.h"

#include "util/contents.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* No instruction is this long, so data at the end of one function can't spoil the next. */
enum { GAP = 16, NO_OPERATION = 0x90 };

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

void disassemble(toolbox *tools, const code_image images[SIDES], routine *const *routines,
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
