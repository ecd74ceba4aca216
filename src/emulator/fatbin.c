#include "emulator/fatbin.h"

#include "gpu/ptx/toolkit.h"
#include "object/elf.h"
#include "util/text.h"

#include <math.h>

enum { NEWEST_EMULATED = 89 };

static int capability_of(const char *arch)
{
    ptx_target target = {0};
    return ptx_target_parse(arch, &target) ? target.number : 0;
}

/* The newest that is no newer than `limit`, or else the oldest. 0 is none so far. */
static bool is_nearer(int candidate, int best, int limit)
{
    return !best || (candidate <= limit ? candidate > best || best > limit : candidate < best);
}

static shipped_texts split_texts(pool *memory, char *listing)
{
    shipped_texts all = {0};
    for (char *next = strstr(listing, "\nFatbin "), *at; (at = next);) {
        if ((next = strstr(at + 1, "\nFatbin ")))
            *next = '\0';
        const char *arch = strstr(at + 1, "\narch = "), *text = strstr(at + 1, "\n.version");
        if (text_starts(at + 1, "Fatbin ptx") && arch && text) {
            arch += strlen("\narch = ");
            PUSH(memory, all,
                 (shipped_ptx){capability_of(pool_slice(memory, arch, strcspn(arch, "\n"))),
                               text + 1});
        }
    }
    return all;
}

bool fatbin_add(fatbin *self, buffer bytes, fault *error)
{
    pool *memory = self->bench->memory;
    const char *path = workbench_path(self->bench, ".fatbin");
    child_result listed;
    if (!file_write_bytes(path, bytes, error) ||
        (!self->parts.count && !unpack(self->bench, path, &self->cubins, error)) ||
        !child_run(memory, &(child_plan){.command = STRINGS(self->bench->cuobjdump, "-ptx", path)},
                   TOOL_TIMEOUT_US, &listed, error))
        return FAIL(error, "the program's device code can't be read: %s", error->text);
    PUSH(memory, self->parts, split_texts(memory, listed.output.bytes));
    return true;
}

int fatbin_capability(const fatbin *self)
{
    int best = 0;
    EACH (cubin, self->cubins.cubins)
        best = is_nearer(capability_of(cubin->arch), best, NEWEST_EMULATED)
                   ? capability_of(cubin->arch)
                   : best;
    EACH (part, self->parts)
        EACH (each, *part)
            best = is_nearer(each->capability, best, NEWEST_EMULATED) ? each->capability : best;
    return best;
}

module *fatbin_code(fatbin *self, heap *memory, int capability)
{
    if (self->code || self->lack)
        return self->code;
    module *code = module_new(self->bench->memory, memory);
    fault why;
    EACH (part, self->parts) {
        shipped_ptx best = {0};
        EACH (each, *part)
            best = is_nearer(each->capability, best.capability, capability) ? *each : best;
        if (best.text && !module_add(code, best.text, &why))
            self->lack = pool_copy(self->bench->memory, why.text);
        self->target = self->chosen ? self->target : best.capability;
        self->chosen = self->chosen ? self->chosen : best.text;
    }
    if (!self->chosen)
        self->lack =
            "it has no PTX; build for an architecture such as 86, and not only for 86-real";
    return self->code = self->lack ? NULL : code;
}

static void assemble(fatbin *self, int capability)
{
    pool *memory = self->bench->memory;
    const char *ptxas = toolkit_find(memory, "ptxas"), *text = workbench_path(self->bench, ".ptx"),
               *cubin = workbench_path(self->bench, ".cubin"),
               *arch = pool_format(memory, "sm_%d",
                                   capability > self->target ? capability : self->target);
    fault left_unknown;
    self->is_assembled = true;
    if (ptxas && file_write(text, self->chosen, &left_unknown) &&
        child_output(memory, STRINGS(ptxas, "-arch", arch, "-o", cubin, text), TOOL_TIMEOUT_US))
        unpack(self->bench, cubin, &self->cubins, &left_unknown);
}

function_usage fatbin_usage(fatbin *self, const char *symbol, int capability, uint64_t *hash)
{
    if (!self->cubins.cubins.count && self->chosen && !self->is_assembled)
        assemble(self, capability);
    function_usage found = {symbol, NAN, NAN, NAN, NAN};
    const unpacked_cubin *home = NULL;
    EACH (cubin, self->cubins.cubins)
        EACH (each, cubin->functions)
            if (text_is(each->symbol, symbol) &&
                is_nearer(capability_of(cubin->arch), home ? capability_of(home->arch) : 0,
                          capability)) {
                found = *each;
                home = cubin;
            }
    if (!hash || !home)
        return found;
    pool *scratch = pool_new();
    elf_sections sections = elf_read(scratch, home->path);
    const char *name = pool_format(scratch, ".text.%s", symbol);
    EACH (each, sections)
        if (text_is(each->name, name) && each->bytes)
            *hash = workbench_hash(each->bytes, each->head.sh_size);
    pool_free(scratch);
    return found;
}
