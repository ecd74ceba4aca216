#include "project/layout.h"

#include "util/contents.h"
#include "util/paths.h"
#include "util/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* GNU ld tries every pattern on every file. */
    MOST_PIECES = 400,
    PAGE = 4096,
    STEP = 16,
    MOST_GAP = 128,
};

/* A script has no quoting within a pattern, so any unusual character is matched by "?". */
static const char *pattern_of(pool *memory, const char *name)
{
    char *pattern = pool_copy(memory, name);
    for (char *at = pattern; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("._/-", *at))
            *at = '?';
    return pattern;
}

/* `file` is a path, or archive(member). */
static code_piece piece_of(pool *memory, const char *file, const char *section, uint64_t size)
{
    const char *open = text_ends(file, ")") ? strrchr(file, '(') : NULL,
               *path = open ? pool_slice(memory, file, (size_t)(open - file)) : file,
               *member = open ? pool_slice(memory, open + 1, strlen(open) - 2) : "";
    return (code_piece){
        pool_format(memory, "*%s%s%s(%s)", pattern_of(memory, open ? path_name(path) : path),
                    open ? ":" : "", pattern_of(memory, member), pattern_of(memory, section)),
        size, pool_format(memory, "%s %s %s %" PRIu64, path_name(path), member, section, size)};
}

typedef struct {
    pool *memory;
    code_pieces pieces;
    uint64_t address; /* of the latest piece */
} map_reader;

static void add_piece(map_reader *self, const char *file, const char *section, uint64_t address,
                      uint64_t size)
{
    if (!size || !(text_is(section, ".text") || text_starts(section, ".text.")))
        return;
    PUSH(self->memory, self->pieces, piece_of(self->memory, file, section, size));
    self->address = address;
}

/* Functions that change places within a piece make it another one. */
static void add_symbol(map_reader *self, uint64_t address, const char *name)
{
    code_piece *last = self->pieces.count ? &self->pieces.at[self->pieces.count - 1] : NULL;
    if (last && address >= self->address && address - self->address < last->size)
        last->identity = pool_format(
            self->memory, "%" PRIx64,
            contents_hash_text(pool_format(self->memory, "%s %" PRIx64 " %s", last->identity,
                                           address - self->address, name)));
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, " ");
}

/* " .text  ADDRESS SIZE FILE", where a long name has a line of its own, and "  ADDRESS SYMBOL". */
static void read_gnu_map(map_reader *self, strings lines)
{
    const char *section = NULL;
    EACH (line, lines) {
        char *rest = (char *)*line;
        if (text_starts(rest, " .")) {
            section = pool_slice(self->memory, rest + 1, strcspn(rest + 1, " "));
            rest += 1 + strlen(section);
        }
        if (!text_starts(skip_spaces(rest), "0x"))
            continue;
        uint64_t address = strtoull(rest, &rest, 16);
        if (section) {
            uint64_t size = strtoull(rest, &rest, 16);
            add_piece(self, skip_spaces(rest), section, address, size);
        } else {
            add_symbol(self, address, skip_spaces(rest));
        }
        section = NULL;
    }
}

/* "ADDRESS ADDRESS SIZE ALIGNMENT", and then "FILE:(SECTION)" or a symbol. */
static void read_lld_map(map_reader *self, strings lines)
{
    EACH (line, lines) {
        char *rest = NULL;
        uint64_t numbers[4] = {strtoull(*line, &rest, 16)};
        for (size_t i = 1; i < COUNT(numbers); i++)
            numbers[i] = strtoull(rest, &rest, 16);
        const char *name = skip_spaces(rest), *split = strstr(name, ":(.");
        if (split && text_ends(split, ")"))
            add_piece(self, pool_slice(self->memory, name, (size_t)(split - name)),
                      pool_slice(self->memory, split + 2, strlen(split) - 3), numbers[0],
                      numbers[2]);
        else
            add_symbol(self, numbers[0], name);
    }
}

static int largest_first(const void *left, const void *right)
{
    const code_piece *a = left, *b = right;
    return a->size != b->size ? (a->size < b->size) - (a->size > b->size)
                              : strcmp(a->identity, b->identity);
}

link_map layout_read_map(pool *memory, const char *map)
{
    map_reader self = {.memory = memory};
    /* What comes before this was left out of the file. */
    const char *gnu = strstr(map, "\n.text");
    (gnu ? read_gnu_map : read_lld_map)(&self, text_split(memory, gnu ? gnu : map, "\n"));
    if (self.pieces.count)
        qsort(self.pieces.at, self.pieces.count, sizeof *self.pieces.at, largest_first);
    if (self.pieces.count > MOST_PIECES)
        self.pieces.count = MOST_PIECES;
    return (link_map){self.pieces, !gnu};
}

/* A number that depends on nothing but its arguments. The mixing is SplitMix64's. */
static uint64_t draw(uint64_t seed, const char *name)
{
    uint64_t value = seed ^ contents_hash_text(name);
    value = (value ^ (value >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94d049bb133111eb);
    return value ^ (value >> 31);
}

static unsigned gap(uint64_t drawn, unsigned most)
{
    return (unsigned)(drawn % (most / STEP)) * STEP;
}

/* Each line starts with its piece's draw, so that sorting the lines shuffles them. */
static void put_shuffled(pool *memory, FILE *out, code_pieces pieces, uint64_t seed)
{
    strings lines = {0};
    EACH (each, pieces) {
        uint64_t drawn = draw(seed, each->identity);
        PUSH(memory, lines,
             pool_format(memory, "/* %016" PRIx64 " */ . += %u; %s", drawn, gap(drawn, MOST_GAP),
                         each->pattern));
    }
    strings_sort(lines);
    fprintf(out, ". += %u;\n%s\n", gap(draw(seed, "start"), PAGE), text_join(memory, lines, "\n"));
}

/* GNU ld takes a new section in front of one of its own. lld can't insert before a section that
 * has been left empty, but lets a script replace one. */
static void open_section(FILE *out, const link_map *map, const char *name)
{
    fprintf(out, map->is_lld ? "OVERWRITE_SECTIONS { %s : " : "SECTIONS { %s.layout : ", name);
}

static void close_section(FILE *out, const link_map *map, const char *name)
{
    fputs("} }\n", out);
    if (!map->is_lld)
        fprintf(out, "INSERT BEFORE %s;\n", name);
}

const char *layout_script(pool *memory, const link_map *map, const names *shared,
                          uint64_t shared_seed, uint64_t own_seed)
{
    code_pieces alike = {0}, own = {0};
    EACH (each, map->pieces) {
        code_pieces *group = names_get(shared, each->identity) ? &alike : &own;
        PUSH(memory, *group, *each);
    }
    text_builder builder;
    FILE *out = text_open(&builder);
    open_section(out, map, ".text");
    fprintf(out, "ALIGN(%d) {\n", PAGE);
    put_shuffled(memory, out, alike, shared_seed);
    put_shuffled(memory, out, own, own_seed);
    fprintf(out, ". += %u; *(.text .text.*)\n", gap(draw(own_seed, "rest"), PAGE));
    close_section(out, map, ".text");
    strings kinds = STRINGS(".rodata", ".data", ".bss");
    EACH (kind, kinds) {
        open_section(out, map, *kind);
        fprintf(out, "{ . += %u; *(%s) ", STEP + gap(draw(own_seed, *kind), PAGE), *kind);
        close_section(out, map, *kind);
    }
    return text_close(memory, &builder);
}
