#include "measure/impact.h"

#include "os/traps.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

/* Without the side's own folders, and without the target that an object was compiled for. */
static const char *neutral(pool *memory, const char *text, strings folders)
{
    EACH (folder, folders)
        text = text_replace(memory, text, *folder, "");
    const char *start = strstr(text, "CMakeFiles/"), *end = start ? strstr(start, ".dir/") : NULL;
    return end ? end + strlen(".dir/") : text;
}

/* A shared library is either a file of its own here, or is compared when it is loaded. A script
 * only names other files. */
static bool goes_into_the_link(const char *path)
{
    return contents_start_with(path, ELFMAG)
               ? elf_top(path).e_type != ET_DYN
               : contents_start_with(path, "!<") || !text_ends(path, ".so");
}

typedef struct {
    linked_code code;
    strings options, inputs; /* in order, with each file's name before its own */
} side_reader;

static void read_symbols(side_reader *self, const char *path)
{
    pool *memory = self->code.pieces.memory;
    elf_sections sections = elf_read(memory, path);
    elf_symbols all = elf_read_symbols(memory, sections, SHT_SYMTAB),
                exported = elf_read_symbols(memory, sections, SHT_DYNSYM);
    EACH (symbol, all)
        if (symbol->name && symbol->head.st_shndx != SHN_UNDEF &&
            ELF64_ST_TYPE(symbol->head.st_info) != STT_FILE && *symbol->name &&
            *symbol->name != '$')
            PUSH(memory, self->code.symbols, *symbol);
    EACH (symbol, exported)
        if (symbol->name && symbol->head.st_shndx != SHN_UNDEF)
            names_add(self->code.exported, symbol->name, symbol);
}

static bool read_file(side_reader *self, const linked_file *file, const char *name, fault *why)
{
    piece_list *pieces = &self->code.pieces;
    pool *memory = pieces->memory;
    if (links_has_word(file, STRINGS("-s", "-Wl,-[sx]", "*--strip-all*", "*--discard-all*",
                                     "*--retain-symbols*")))
        return FAIL(why, "%s is linked without its symbols", path_name(file->link.file));
    if (links_has_word(file, STRINGS("-flto*")) || !file->inputs.count)
        return FAIL(why,
                    file->inputs.count ? "%s is built with LTO"
                                       : "the linker does not list the files of %s",
                    path_name(file->link.file));
    PUSH(memory, self->options, name);
    EACH (word, file->link.words)
        if (!text_ends(*word, ".o") && !text_ends(*word, ".a") && !text_starts(*word, "-Wl,-rpath"))
            PUSH(memory, self->options, neutral(memory, *word, pieces->folders));
    EACH (path, file->inputs) {
        const char *own = pool_format(
            memory, "%s:%s", name,
            neutral(memory, text_replace(memory, *path, file->link.build, ""), pieces->folders));
        if (!goes_into_the_link(*path))
            continue;
        PUSH(memory, self->inputs, own);
        if (!pieces_read(pieces, *path, own, why))
            return false;
    }
    read_symbols(self, file->output);
    return true;
}

/* Where two files define a name, the earlier one wins. */
static const char *order_among(pool *memory, strings own, strings other)
{
    const names *shared = names_of(memory, other);
    strings kept = {0};
    EACH (input, own)
        if (names_get(shared, *input))
            PUSH(memory, kept, *input);
    return text_join(memory, kept, "\n");
}

static bool read_sides(pool *memory, const links *files, const strings folders[SIDES],
                       side_reader sides[SIDES], fault *why)
{
    for (int side = OLD; side < SIDES; side++) {
        sides[side] = (side_reader){.code = {{memory, folders[side], .by_key = names_new(memory)},
                                             .exported = names_new(memory)}};
        EACH (file, files->files[side])
            if (!read_file(&sides[side], file,
                           file == files->files[side].at ? "" : path_name(file->link.file), why))
                return false;
    }
    if (!text_is(text_join(memory, sides[OLD].options, "\n"),
                 text_join(memory, sides[NEW].options, "\n")))
        return FAIL(why, "the sides are linked with other options or libraries");
    return text_is(order_among(memory, sides[OLD].inputs, sides[NEW].inputs),
                   order_among(memory, sides[NEW].inputs, sides[OLD].inputs)) ||
           FAIL(why, "the sides link their files in another order");
}

/* Functions of one name each get a breakpoint, and those at one address share theirs. */
static bool set_traps(impact *self, int side, const char *path, fault *why)
{
    pool *memory = self->memory, *scratch = pool_new();
    elf_sections sections = elf_read(scratch, path);
    elf_symbols symbols = elf_read_symbols(scratch, sections, SHT_SYMTAB);
    trap_places places = {0};
    for (int kind = MARK_CHANGED; kind >= (side == NEW ? MARK_NEAR : MARK_REACHED); kind--)
        EACH (symbol, symbols) {
            const code_mark *own =
                symbol->name ? names_get(self->marked[side].by_symbol, symbol->name) : NULL;
            size_t index = symbol->head.st_shndx;
            if (own && (int)own->kind == kind && symbol_is_function(&symbol->head) && index &&
                index < sections.count)
                PUSH(scratch, places,
                     (trap_place){symbol->head.st_value - sections.at[index].head.sh_addr +
                                      sections.at[index].head.sh_offset,
                                  own->symbol});
        }
    bool is_set = symbols.count ? traps_set(memory, path, places, self->traps[side], why)
                                : FAIL(why, "%s has no symbols", path_name(path));
    pool_free(scratch);
    return is_set;
}

/* Only the marks outlive the pieces. */
static marks kept_marks(pool *memory, marks found)
{
    marks kept = {.by_symbol = names_new(memory)};
    EACH (each, found.all) {
        code_mark *copy = pool_alloc(memory, 1, sizeof *copy);
        *copy = (code_mark){pool_copy(memory, (*each)->symbol), (*each)->kind, (*each)->object};
        names_add(kept.by_symbol, copy->symbol, copy);
        PUSH(memory, kept.all, copy);
    }
    return kept;
}

static bool mark_sides(impact *self, const strings folders[SIDES], fault *why)
{
    pool *scratch = pool_new();
    side_reader sides[SIDES];
    bool is_known = read_sides(scratch, self->files, folders, sides, why);
    for (int side = OLD; side < SIDES && is_known; side++) {
        marks found;
        is_known = changes_mark(scratch, &sides[side].code, &sides[!side].code, &found, why);
        self->marked[side] = kept_marks(self->memory, found);
    }
    pool_free(scratch);
    return is_known;
}

impact *impact_find(pool *memory, links *files, const strings folders[SIDES], fault *why)
{
    impact *self = pool_alloc(memory, 1, sizeof *self);
    *self = (impact){memory, files, .entered = names_new(memory), .judged = names_new(memory)};
    if (!files)
        return self;
    if (links_objection(files)) {
        fault_set(why, (place){0}, "%s", files->objection);
        return NULL;
    }
    /* The copies of libraries have to be found before the real ones. */
    bool has_libraries = files->files[OLD].count > 1 || files->files[NEW].count > 1;
    if (!mark_sides(self, folders, why) || (has_libraries && !links_make(files, NULL, NULL, why)))
        return NULL;
    for (int side = OLD; side < SIDES; side++) {
        child_plan plan = files->sides[side]->plan;
        self->traps[side] = names_new(memory);
        if (!links_redirect(files, side, &plan, why))
            return NULL;
        EACH (file, files->files[side])
            if (!set_traps(self, side, file->output, why))
                return NULL;
    }
    return self;
}

void impact_arm(const impact *self, int side, trial *traced, child_plan *plan)
{
    fault ruled_out;
    if (self->files)
        links_redirect(self->files, side, plan, &ruled_out);
    traced->trace.is_trial = false;
    traced->trace.traps = self->traps[side];
    plan->trace = &traced->trace;
}

reach impact_note(impact *self, int side, trial_findings found)
{
    reach most = REACH_NONE;
    EACH (label, found.traps) {
        const code_mark *met = names_get(self->marked[side].by_symbol, *label);
        if (met && side == NEW)
            names_add(self->entered, met->symbol, met);
        most = met && met->kind == MARK_NEAR && most != REACH_CHANGED ? REACH_NEAR : REACH_CHANGED;
    }
    return most;
}

static bool is_a_copy(const impact *self, int side, const char *path)
{
    for (size_t i = 0; self->files && i < self->files->files[side].count; i++)
        if (file_same(self->files->files[side].at[i].output, path))
            return true;
    return false;
}

/* In the order of their first use, without those that the run wrote. */
static strings files_read(pool *scratch, const impact *self, int side, file_uses uses)
{
    strings files = {0};
    names *seen = names_new(scratch);
    EACH (use, uses)
        if (names_add(seen, use->real, use) && use->kind != USE_WRITE && file_exists(use->real) &&
            !folder_exists(use->real) && !is_a_copy(self, side, use->real))
            PUSH(scratch, files, use->real);
    return files;
}

bool impact_same_files(impact *self, const trial_findings found[SIDES])
{
    pool *scratch = pool_new();
    strings old = files_read(scratch, self, OLD, found[OLD].files),
            current = files_read(scratch, self, NEW, found[NEW].files);
    bool is_same = found[OLD].is_whole && found[NEW].is_whole && old.count == current.count;
    for (size_t i = 0; is_same && i < old.count; i++) {
        const char *pair = pool_format(scratch, "%s\n%s", old.at[i], current.at[i]);
        if (!names_get(self->judged, pair))
            names_add(self->judged, pool_copy(self->memory, pair),
                      self->are_alike(self->context, old.at[i], current.at[i]) ? "alike" : "");
        is_same = *(const char *)names_get(self->judged, pair);
    }
    pool_free(scratch);
    return is_same;
}
