#include "kernels/cubin.h"

#include "util/contents.h"
#include "util/elf.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

enum { IS_KERNEL = 0x10 }; /* in a symbol's st_other */

/* A word at a time, since a library can hold a gigabyte. */
static uint64_t hash_of(const elf_section *code)
{
    uint64_t hash = HASH_START + code->head.sh_size, word = 0;
    for (size_t at = 0; at + sizeof word <= code->head.sh_size; at += sizeof word) {
        memcpy(&word, code->bytes + at, sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash | 1;
}

typedef struct {
    const elf_section *code;
    size_t index;
    bool is_kernel, refers_out;
} function;

/* Each function that was not inlined has a section ".text.<symbol>". */
static names *functions_of(pool *memory, elf_sections all)
{
    names *found = names_new(memory);
    EACH (each, all) {
        if (!each->name || !each->bytes || !text_starts(each->name, ".text."))
            continue;
        function *made = pool_alloc(memory, 1, sizeof *made);
        made->code = each;
        names_add(found, each->name + strlen(".text."), made);
    }
    EACH (each, all) {
        const char *patched =
            each->name && text_starts(each->name, ".rel") ? strstr(each->name, ".text.") : NULL;
        function *owner = patched ? names_get(found, patched + strlen(".text.")) : NULL;
        if (owner)
            owner->refers_out |= each->head.sh_size > 0;
    }
    elf_symbols symbols = elf_read_symbols(memory, all, SHT_SYMTAB);
    EACH (each, symbols) {
        function *owner = each->name ? names_get(found, each->name) : NULL;
        if (owner && ELF64_ST_TYPE(each->head.st_info) == STT_FUNC) {
            owner->index = (size_t)(each - symbols.at);
            owner->is_kernel = each->head.st_other & IS_KERNEL;
        }
    }
    return found;
}

bool cubin_kernels(pool *memory, const unpacked_cubin *from, shipped_kernel model,
                   shipped_kernels *found, fault *error)
{
    pool *scratch = pool_new();
    const names *functions = functions_of(scratch, elf_read(scratch, from->path));
    cubin *home = pool_alloc(memory, 1, sizeof *home);
    home->path = from->path;
    uint64_t helpers = 0;
    const char *lost = NULL;
    EACH (usage, from->functions) {
        const function *known = names_get(functions, usage->symbol);
        if (!known || !known->index || isnan(usage->registers)) {
            lost = usage->symbol;
        } else if (!known->is_kernel) {
            helpers += hash_of(known->code);
            PUSH(memory, home->helpers, known->index);
        }
    }
    EACH (usage, from->functions) {
        const function *known = names_get(functions, usage->symbol);
        if (lost || !known->is_kernel)
            continue;
        shipped_kernel *made = memcpy(pool_alloc(memory, 1, sizeof model), &model, sizeof model);
        made->symbol = usage->symbol;
        made->registers = usage->registers;
        made->stack_bytes = usage->stack_bytes;
        made->shared_bytes = usage->shared_bytes;
        made->local_bytes = usage->stack_bytes + usage->local_bytes;
        made->code_bytes = (double)known->code->head.sh_size;
        made->code = hash_of(known->code);
        made->callees = known->refers_out ? helpers : 0;
        made->home = home;
        made->index = known->index;
        PUSH(memory, *found, made);
    }
    pool_free(scratch);
    return !lost ||
           FAIL(error, "cuobjdump lists %s for %s, but its code can't be read", lost, from->arch);
}
