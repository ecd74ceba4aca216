#include "gpu/kernels/shipment.h"

#include "gpu/ptx/module.h"
#include "gpu/ptx/ptxas.h"
#include "gpu/ptx/toolkit.h"
#include "object/elf.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

enum { IS_KERNEL = 0x10 }; /* in a symbol's st_other */

/* The oldest that ptxas 13 builds for. Older PTX is assembled for it. */
#define OLDEST_ARCH "sm_75"

typedef struct {
    const char *path;
    shipped_kernel model;
} unlinked_cubin;

typedef struct {
    workbench *bench;
    pool *memory;
    architectures wanted;
    shipment made;
    LIST(unlinked_cubin) unlinked;
    shipped_kernels waiting; /* the kernels of those */
    fault error;
} reader;

static int capability_of(const char *arch)
{
    ptx_target target = {0};
    ptx_target_parse(arch, &target);
    return target.number;
}

bool shipment_is_wanted(architectures wanted, const char *arch)
{
    ptx_target target = {0};
    ptx_target_parse(arch, &target);
    EACH (each, wanted)
        if (each->number == target.number && (!each->suffix || each->suffix == target.suffix))
            return true;
    return !wanted.count;
}

static const char *sign_of(pool *memory, const char *arch, const char *symbol)
{
    return pool_format(memory, "%d %s", capability_of(arch), symbol);
}

static names *signs_of(pool *memory, shipped_kernels kernels)
{
    names *signs = names_new(memory);
    EACH (each, kernels)
        names_add(signs, sign_of(memory, (*each)->arch, (*each)->symbol), *each);
    return signs;
}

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

/* Appends a copy of `model` for each kernel, with its figures and the hash of its code. */
static bool cubin_kernels(pool *memory, const unpacked_cubin *from, shipped_kernel model,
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

/* A model with no `arch` takes the cubin's. */
static bool take_cubin(reader *self, const unpacked_cubin *from, shipped_kernel model)
{
    model.arch = model.arch ? model.arch : from->arch;
    model.capability = capability_of(from->arch);
    if (!from->functions.count || !shipment_is_wanted(self->wanted, model.arch))
        return true;
    bool is_unlinked = elf_top(from->path).e_type == ET_REL;
    if (is_unlinked)
        PUSH(self->memory, self->unlinked, (unlinked_cubin){from->path, model});
    return cubin_kernels(self->memory, from, model,
                         is_unlinked ? &self->waiting : &self->made.kernels, &self->error);
}

static bool take_product(reader *self, const char *path, shipped_kernel model)
{
    unpacked found;
    return unpack(self->bench, path, &found, &self->error) &&
           (found.cubins.count ? take_cubin(self, found.cubins.at, model)
                               : FAIL(&self->error, "cuobjdump can't read what was made of it"));
}

static const char *assemble(reader *self, const char *ptxas, const unpacked_ptx *text)
{
    pool *memory = self->memory;
    uint64_t hash = contents_hash_text(text_join(memory, text->flags, " "));
    contents_hash(text->path, &hash);
    const char *sign = pool_format(memory, "%s %" PRIx64, text->arch, hash),
               *output = names_get(self->bench->assembled, sign);
    if (output)
        return output;
    ptx_module module = {.path = text->path, .flags = text->flags};
    output = workbench_path(self->bench, ".cubin");
    ptxas_answer said = ptxas_build(memory, ptxas, &module, text->arch, output, false);
    if (said.verdict == PTXAS_UNABLE && capability_of(text->arch) < capability_of(OLDEST_ARCH))
        said = ptxas_build(memory, ptxas, &module, OLDEST_ARCH, output, false);
    if (said.verdict == PTXAS_ACCEPTED) {
        names_add(self->bench->assembled, sign, output);
        return output;
    }
    fault_set(&self->error, (place){0}, "%s",
              said.why_unable ? said.why_unable : "ptxas refuses it");
    EACH (each, said.found)
        if (each->is_error)
            return fault_set(&self->error, each->at, "%s", each->message), NULL;
    return NULL;
}

static bool take_ptx(reader *self, const unpacked_ptx *text, shipped_kernel model)
{
    const char *ptxas = toolkit_find(self->memory, "ptxas");
    if (!ptxas) {
        self->made.lacks = "ptxas";
        return true;
    }
    const char *assembled = assemble(self, ptxas, text);
    model.arch = text->arch;
    return assembled && take_product(self, assembled, model);
}

/* Assembled for each wanted architecture that it can run on, or else for its own. */
static bool take_ptx_file(reader *self, const char *path, bool *has_code)
{
    ptx_module module;
    if (!ptx_load(self->memory, path, &module, &self->error))
        return false;
    if (!module.version && !text_ends(path, ".ptx"))
        return FAIL(&self->error, "is no object, archive, library, program, cubin, fatbin or PTX%s",
                    contents_start_with(path, "!<thin>") ? "; name a thin archive's objects" : "");
    EACH (each, module.found)
        if (each->is_error)
            return FAIL_AT(&self->error, each->at, "%s", each->message);
    *has_code = module.functions.count > 0;
    architectures targets =
        self->wanted.count ? self->wanted : (architectures){&module.target, 1, 0};
    EACH (each, targets) {
        ptx_target arch = each->number == module.target.number ? module.target : *each;
        unpacked_ptx text = {path, pool_copy(self->memory, arch.name), module.flags, {0}};
        if (ptx_target_builds_for(module.target, arch) &&
            !take_ptx(self, &text, (shipped_kernel){.file = path}))
            return false;
    }
    return true;
}

static bool take_container(reader *self, const char *path, bool *has_code)
{
    pool *memory = self->memory;
    unpacked found;
    if (!unpack(self->bench, path, &found, &self->error))
        return false;
    names *compiled = names_new(memory);
    EACH (each, found.cubins) {
        *has_code |= each->functions.count > 0;
        if (!take_cubin(self, each, (shipped_kernel){.file = path}))
            return false;
        if (found.texts.count)
            EACH (usage, each->functions)
                names_add(compiled, sign_of(memory, each->arch, usage->symbol), usage);
    }
    EACH (text, found.texts) {
        /* Relocatable PTX with no kernel may hold what another's kernel calls. */
        bool is_needed =
            !text->kernels.count && !*has_code && strings_have(text->flags, "--compile-only");
        EACH (symbol, text->kernels)
            is_needed |= !names_get(compiled, sign_of(memory, text->arch, *symbol));
        if (is_needed && shipment_is_wanted(self->wanted, text->arch) &&
            !take_ptx(self, text, (shipped_kernel){.file = path, .is_ptx = true}))
            return false;
    }
    EACH (text, found.texts)
        *has_code |= text->kernels.count || strings_have(text->flags, "--compile-only");
    return true;
}

static void note_broken(reader *self, const char *path)
{
    const fault *error = &self->error;
    bool is_inside = error->file_length == strlen(path) && text_starts(error->text, path);
    diagnostics_add(self->memory, &self->made.broken, true,
                    (place){path, is_inside ? error->line : 0, 0}, "%s",
                    error->text + (is_inside || error->line ? error->cause : 0));
}

/* False for a sound file with no device code. */
static bool take_file(reader *self, const char *path)
{
    bool has_code = false;
    bool is_read = access(path, R_OK) != 0 ? FAIL(&self->error, "cannot read: %s", strerror(errno))
                   : folder_exists(path)   ? FAIL(&self->error, "is a folder; name its files")
                   : !contents_state(path).size ? FAIL(&self->error, "is empty")
                   : unpack_takes(path)         ? take_container(self, path, &has_code)
                                                : take_ptx_file(self, path, &has_code);
    if (!is_read)
        note_broken(self, path);
    return has_code || !is_read;
}

/* An archive may hold its linked code too. Only the kernels that it lacks are taken from here. */
static void link_for(reader *self, const char *arch, const names *linked)
{
    pool *memory = self->memory;
    strings cubins = {0};
    names *wanted = names_new(memory);
    const shipped_kernel *first = NULL;
    EACH (each, self->waiting)
        if (text_is((*each)->arch, arch) &&
            !names_get(linked, sign_of(memory, arch, (*each)->symbol)))
            names_add(wanted, (*each)->symbol, first = *each);
    EACH (each, self->unlinked)
        if (text_is(each->model.arch, arch))
            PUSH(memory, cubins, each->path);
    if (!first)
        return;
    shipped_kernels *kernels = &self->made.kernels;
    size_t kept = kernels->count;
    const char *output = workbench_path(self->bench, ".cubin");
    if (!toolkit_link(memory, first->capability == capability_of(arch) ? arch : OLDEST_ARCH, cubins,
                      output, &self->error) ||
        !take_product(self, output, (shipped_kernel){.arch = arch})) {
        diagnostics_add(memory, &self->made.broken, true, (place){first->file, 0, 0},
                        "holds relocatable code for %s that does not link by itself (%s); name the "
                        "program or shared library that it goes into",
                        arch, self->error.text);
        return;
    }
    for (size_t i = kept; i < kernels->count; i++) {
        const shipped_kernel *part = names_get(wanted, kernels->at[i]->symbol);
        if (!part)
            continue;
        kernels->at[i]->file = part->file;
        kernels->at[i]->is_ptx = part->is_ptx;
        kernels->at[kept++] = kernels->at[i];
    }
    kernels->count = kept;
}

/* The objects of one CMake target count as one file, since some hold only host code. */
static const char *unit_of(pool *memory, const char *path)
{
    const char *end = strstr(path, "CMakeFiles/") ? strstr(path, ".dir/") : NULL;
    return end ? pool_slice(memory, path, (size_t)(end - path)) : path;
}

shipment shipment_read(workbench *bench, strings paths, architectures wanted)
{
    pool *memory = bench->memory;
    reader *self = pool_alloc(memory, 1, sizeof *self);
    *self = (reader){.bench = bench, .memory = memory, .wanted = wanted};
    names *filled = names_new(memory);
    EACH (path, paths)
        if (take_file(self, *path))
            names_add(filled, unit_of(memory, *path), *path);
    EACH (path, paths)
        if (names_add(filled, unit_of(memory, *path), *path))
            diagnostics_add(
                memory, &self->made.empty, true, (place){*path, 0, 0},
                "holds no CUDA kernel; name a file that does, or with -dlto the program "
                "that it goes into");
    strings arches = {0};
    EACH (each, self->waiting)
        PUSH(memory, arches, (*each)->arch);
    strings_sort_unique(&arches);
    const names *linked = arches.count ? signs_of(memory, self->made.kernels) : NULL;
    EACH (arch, arches)
        link_for(self, *arch, linked);
    return self->made;
}
