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

uncovered_functions uncovered_find(const impact *changes, const bench_program *current,
                                   strings edited)
{
    uncovered_functions all = {0};
    if (!changes->files || !changes->is_whole)
        return all;
    pool *memory = current->memory, *scratch = pool_new();
    names *told = names_new(scratch), *wanted = names_new(scratch), *titles = names_new(scratch),
          *places = names_new(scratch);
    strings stems = {0}, entered = {0};
    EACH (each, changes->marked[NEW].all) {
        const char *symbol = (*each)->symbol;
        if (names_get(changes->entered, symbol))
            PUSH(scratch, entered, stem_of(scratch, symbol));
        else if ((*each)->kind == MARK_CHANGED && !is_foreign(symbol) &&
                 names_add(wanted, symbol, symbol))
            PUSH(scratch, stems, stem_of(scratch, symbol));
    }
    toolbox tools = {scratch, myelin_now_us() + fmin(TOOLS_US, deadline_left_us() / 10), NULL};
    fault left_mangled;
    demangle(scratch, stems, TOOLS_US, titles, &left_mangled);
    demangle(scratch, stems.count ? entered : (strings){0}, TOOLS_US, titles, &left_mangled);
    EACH (file, changes->files->files[NEW])
        find_places(&tools, file->output, wanted, places);
    /* A constructor has several symbols for its one title. */
    EACH (stem, entered)
        names_add(told, names_get(titles, *stem) ? names_get(titles, *stem) : *stem, "");
    EACH (stem, stems) {
        const char *title = names_get(titles, *stem) ? names_get(titles, *stem) : *stem;
        if (!names_add(told, title, ""))
            continue;
        const place *known = names_get(places, *stem);
        place at = known ? *known : edits_search(scratch, title, edited);
        PUSH(memory, all,
             (uncovered_function){
                 pool_copy(memory, title),
                 at.file ? pool_copy(memory, provenance_source(scratch, &current->built, at.file))
                         : NULL,
                 at.file ? (double)at.line : NAN});
    }
    pool_free(scratch);
    return all;
}
