#include "explain/uncovered.h"

#include "explain/edits.h"
#include "explain/tools.h"
#include "harness/common/clock.h"
#include "object/demangle.h"
#include "os/deadline.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TOOLS_US 5e6

enum { STEP = 2, MOST_ADDRESSES = 20000 };

/* Without what a compiler adds to its copies and parts of a function. */
static const char *stem_of(pool *memory, const char *symbol)
{
    return pool_slice(memory, symbol, strcspn(symbol, "."));
}

/* Adds the place of each of `wanted` that the file has lines for. */
static void find_places(toolbox *tools, const char *path, const names *wanted, names *places)
{
    pool *memory = tools->memory;
    elf_symbols symbols = elf_read_symbols(memory, elf_read(memory, path), SHT_SYMTAB);
    strings found = {0}, addresses = {0};
    EACH (symbol, symbols)
        if (symbol->name && symbol_is_function(&symbol->head) && symbol->head.st_shndx &&
            names_get(wanted, symbol->name)) {
            PUSH(memory, found, stem_of(memory, symbol->name));
            PUSH(memory, addresses,
                 pool_format(memory, "0x%" PRIx64, (uint64_t)symbol->head.st_value));
        }
    char *input = text_join(memory, addresses, "\n");
    strings lines = found.count ? toolbox_run(tools, STRINGS("addr2line", "-e", path), "@",
                                              (buffer){input, strlen(input)})
                                : (strings){0};
    for (size_t i = 0; i < found.count && lines.count == found.count; i++) {
        const char *colon = strrchr(lines.at[i], ':');
        place *at = pool_alloc(memory, 1, sizeof *at);
        at->line = colon ? strtoul(colon + 1, NULL, 10) : 0;
        if (colon && at->line) {
            at->file = pool_slice(memory, lines.at[i], (size_t)(colon - lines.at[i]));
            names_add(places, found.at[i], at);
        }
    }
}

/* A function that has run where it was inlined keeps a copy that nothing enters. */
static void find_inlined(toolbox *tools, const char *path, const impact *changes, strings *entered)
{
    pool *memory = tools->memory;
    elf_symbols symbols = elf_read_symbols(memory, elf_read(memory, path), SHT_SYMTAB);
    strings addresses = {0};
    EACH (symbol, symbols) {
        const code_mark *met = symbol->name ? names_get(changes->entered, symbol->name) : NULL;
        for (uint64_t at = 0; met && met->kind == MARK_CHANGED && at < symbol->head.st_size &&
                              addresses.count < MOST_ADDRESSES;
             at += STEP)
            PUSH(memory, addresses,
                 pool_format(memory, "0x%" PRIx64, (uint64_t)symbol->head.st_value + at));
    }
    char *input = text_join(memory, addresses, "\n");
    strings lines = addresses.count
                        ? toolbox_run(tools, STRINGS("addr2line", "-f", "-i", "-e", path), "@",
                                      (buffer){input, strlen(input)})
                        : (strings){0};
    /* A function's name, and then its place. */
    for (size_t i = 0; i < lines.count; i += 2)
        PUSH(memory, *entered, stem_of(memory, lines.at[i]));
    strings_sort_unique(entered);
}

/* What the compiler makes for itself, and the C++ library's templates. */
static bool is_foreign(const char *symbol)
{
    strings starts = STRINGS("_GLOBAL__", "_ZSt", "_ZNS", "_ZNKS", "_ZN9__gnu_cxx",
                             "_ZNK9__gnu_cxx", "_ZT", "__");
    EACH (start, starts)
        if (text_starts(symbol, *start))
            return true;
    return false;
}

static const char *title_of(const names *titles, const char *stem)
{
    return names_get(titles, stem) ? names_get(titles, stem) : stem;
}

static bool shares_a_file_with_code_that_ran(const impact *changes, const code_mark *own)
{
    EACH (each, changes->marked[NEW].all)
        if ((*each)->object == own->object && names_get(changes->entered, (*each)->symbol))
            return true;
    return false;
}

uncovered_functions uncovered_find(const impact *changes, const bench_program *current,
                                   strings edited)
{
    uncovered_functions all = {0};
    pool *memory = current->memory, *scratch = pool_new();
    names *told = names_new(scratch), *wanted = names_new(scratch), *titles = names_new(scratch),
          *places = names_new(scratch);
    LIST(const code_mark *) missed = {0};
    strings stems = {0}, entered = {0};
    EACH (each, changes->marked[NEW].all) {
        const char *symbol = (*each)->symbol;
        if (names_get(changes->entered, symbol)) {
            PUSH(scratch, entered, stem_of(scratch, symbol));
        } else if (changes->is_whole && (*each)->kind == MARK_CHANGED && !is_foreign(symbol)) {
            names_add(wanted, symbol, symbol);
            PUSH(scratch, missed, *each);
            PUSH(scratch, stems, stem_of(scratch, symbol));
        }
    }
    toolbox tools = {scratch, myelin_now_us() + fmin(TOOLS_US, deadline_left_us() / 10), NULL};
    for (size_t i = 0; missed.count && i < changes->files->files[NEW].count; i++) {
        find_places(&tools, changes->files->files[NEW].at[i].output, wanted, places);
        find_inlined(&tools, changes->files->files[NEW].at[i].output, changes, &entered);
    }
    fault left_mangled;
    strings_append(scratch, &stems, missed.count ? entered : (strings){0});
    demangle(scratch, stems, TOOLS_US, titles, &left_mangled);
    /* A constructor has several symbols for its one title. */
    EACH (stem, entered)
        names_add(told, title_of(titles, *stem), "");
    for (size_t i = 0; i < missed.count; i++) {
        const char *title = title_of(titles, stems.at[i]);
        if (!names_add(told, title, ""))
            continue;
        const place *known = names_get(places, stems.at[i]);
        place at = known ? *known : edits_search(scratch, title, edited);
        PUSH(memory, all,
             (uncovered_function){
                 pool_copy(memory, title),
                 at.file ? pool_copy(memory, provenance_source(scratch, &current->built, at.file))
                         : NULL,
                 at.file ? (double)at.line : NAN,
                 !known && shares_a_file_with_code_that_ran(changes, missed.at[i])});
    }
    pool_free(scratch);
    return all;
}
