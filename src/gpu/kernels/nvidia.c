#include "gpu/kernels/nvidia.h"

#include "gpu/kernels/unpack.h"
#include "gpu/ptx/module.h"
#include "gpu/ptx/occupancy.h"
#include "gpu/ptx/ptxas.h"
#include "gpu/ptx/toolkit.h"
#include "object/elf.h"
#include "util/contents.h"
#include "util/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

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
    shipment *made;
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

static uint64_t hash_of(const elf_section *code)
{
    return workbench_hash(code->bytes, code->head.sh_size);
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
    code_file *home = pool_alloc(memory, 1, sizeof *home);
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
    if (!from->functions.count || !architecture_is_wanted(self->wanted, model.arch))
        return true;
    bool is_unlinked = elf_top(from->path).e_type == ET_REL;
    if (is_unlinked)
        PUSH(self->memory, self->unlinked, (unlinked_cubin){from->path, model});
    return cubin_kernels(self->memory, from, model,
                         is_unlinked ? &self->waiting : &self->made->kernels, &self->error);
}

static bool take_product(reader *self, const char *path, shipped_kernel model)
{
    unpacked found;
    return unpack(self->bench, path, &found, &self->error) &&
           (found.cubins.count ? take_cubin(self, found.cubins.at, model)
                               : FAIL(&self->error, "cuobjdump can't read what was made of it"));
}

/* `is_unable` says that the PTX may be sound, and this ptxas too old or too new for it. */
static const char *assemble(reader *self, const char *ptxas, const unpacked_ptx *text,
                            bool *is_unable)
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
    *is_unable = said.verdict == PTXAS_UNABLE;
    fault_set(&self->error, (place){0}, "%s",
              said.why_unable ? said.why_unable : "ptxas refuses it");
    EACH (each, said.found)
        if (each->is_error)
            return fault_set(&self->error, each->at, "%s", each->message), NULL;
    return NULL;
}

/* They can still be seen to be the same on both sides. */
static void take_unassembled(reader *self, const unpacked_ptx *text, shipped_kernel model)
{
    model.lack =
        pool_format(self->memory, "its PTX can't be assembled here (%s)", self->error.text);
    model.capability = capability_of(text->arch);
    model.registers = model.stack_bytes = model.shared_bytes = model.local_bytes = NAN;
    model.code = HASH_START;
    contents_hash(text->path, &model.code);
    kernel_facts *facts = pool_alloc(self->memory, 1, sizeof *facts);
    facts->lack = model.lack;
    model.facts = facts;
    EACH (symbol, text->kernels) {
        model.symbol = *symbol;
        PUSH(self->memory, self->made->kernels,
             memcpy(pool_alloc(self->memory, 1, sizeof model), &model, sizeof model));
    }
}

static bool take_ptx(reader *self, const unpacked_ptx *text, shipped_kernel model)
{
    const char *ptxas = toolkit_find(self->memory, "ptxas");
    if (!ptxas) {
        self->made->lacks = "the files hold PTX, and ptxas was not found; install the CUDA toolkit";
        return true;
    }
    bool is_unable = false;
    const char *assembled = assemble(self, ptxas, text, &is_unable);
    model.arch = text->arch;
    if (is_unable && text->kernels.count) {
        take_unassembled(self, text, model);
        return true;
    }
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
    shipped_kernel model = {.file = path};
    PUSH(self->memory, model.ptx_targets, pool_copy(self->memory, module.target.name));
    EACH (each, targets) {
        ptx_target arch = each->number == module.target.number ? module.target : *each;
        unpacked_ptx text = {path, pool_copy(self->memory, arch.name), module.flags, {0}};
        if (ptx_target_builds_for(module.target, arch) && !take_ptx(self, &text, model))
            return false;
    }
    return true;
}

/* The kernels from `first` on are those of one file. */
static void give_ptx_targets(pool *memory, const unpacked *found, shipped_kernels all, size_t first)
{
    pool *scratch = pool_new();
    kernel_groups by_symbol = {0};
    for (size_t i = first; i < all.count; i++) {
        all.at[i]->ptx_targets = found->ptx_targets;
        if (found->texts.count)
            kernel_groups_add(scratch, &by_symbol, all.at[i]->symbol, all.at[i]);
    }
    EACH (text, found->texts)
        EACH (symbol, text->kernels) {
            shipped_kernels named = kernel_groups_get(&by_symbol, *symbol);
            EACH (each, named)
                if (!strings_have((*each)->ptx_targets, text->arch))
                    PUSH(memory, (*each)->ptx_targets, text->arch);
        }
    pool_free(scratch);
}

static bool take_container(reader *self, const char *path, bool *has_code)
{
    pool *memory = self->memory;
    unpacked found;
    if (!unpack(self->bench, path, &found, &self->error))
        return false;
    names *compiled = names_new(memory);
    size_t linked = self->made->kernels.count, waiting = self->waiting.count;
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
        if (is_needed && architecture_is_wanted(self->wanted, text->arch) &&
            !take_ptx(self, text, (shipped_kernel){.file = path, .is_ptx = true}))
            return false;
    }
    EACH (text, found.texts)
        *has_code |= text->kernels.count || strings_have(text->flags, "--compile-only");
    give_ptx_targets(memory, &found, self->made->kernels, linked);
    give_ptx_targets(memory, &found, self->waiting, waiting);
    return true;
}

static void take_file(reader *self, const char *path)
{
    bool has_code = false;
    bool is_read = unpack_takes(path) ? take_container(self, path, &has_code)
                                      : take_ptx_file(self, path, &has_code);
    if (!is_read)
        shipment_note_broken(self->memory, self->made, path, &self->error);
    if (has_code || !is_read)
        PUSH(self->memory, self->made->filled, path);
}

/* A linked library can hold relocatable code that it links as it runs. */
static bool is_linked_later(const reader *self, const shipped_kernel *kernel)
{
    uint16_t type = elf_top(kernel->file).e_type;
    return type == ET_DYN || type == ET_EXEC || !strstr(self->error.text, "Undefined reference");
}

static void take_unlinked(reader *self, const char *arch, const names *wanted)
{
    const char *why =
        pool_format(self->memory, "its relocatable code does not link here (%s)", self->error.text);
    EACH (each, self->waiting)
        if (text_is((*each)->arch, arch) && names_get(wanted, (*each)->symbol)) {
            (*each)->lack = why;
            PUSH(self->memory, self->made->kernels, *each);
        }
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
    shipped_kernels *kernels = &self->made->kernels;
    size_t kept = kernels->count;
    const char *output = workbench_path(self->bench, ".cubin");
    if (!toolkit_link(memory, first->capability == capability_of(arch) ? arch : OLDEST_ARCH, cubins,
                      output, &self->error) ||
        !take_product(self, output, (shipped_kernel){.arch = arch})) {
        if (is_linked_later(self, first))
            take_unlinked(self, arch, wanted);
        else
            diagnostics_add(
                memory, &self->made->broken, true, (place){first->file, 0, 0},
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
        kernels->at[i]->ptx_targets = part->ptx_targets;
        kernels->at[kept++] = kernels->at[i];
    }
    kernels->count = kept;
}

const char *nvidia_lacks(const workbench *bench)
{
    if (bench->cuobjdump && bench->nvdisasm)
        return NULL;
    return pool_format(
        bench->memory,
        "%s not found; install cuda-cuobjdump and cuda-nvdisasm from NVIDIA or conda-forge, or "
        "nvidia-cuda-cuobjdump and nvidia-cuda-nvdisasm from PyPI",
        bench->cuobjdump  ? "nvdisasm was"
        : bench->nvdisasm ? "cuobjdump was"
                          : "cuobjdump and nvdisasm were");
}

double nvidia_occupancy(const shipped_kernel *kernel, double block_size, double shared_bytes)
{
    return occupancy_share(kernel->capability,
                           (kernel_demand){block_size, kernel->registers, shared_bytes,
                                           kernel->facts ? kernel->facts->barriers : NAN});
}

void nvidia_read(workbench *bench, strings paths, architectures wanted, shipment *made)
{
    pool *memory = bench->memory;
    reader *self = pool_alloc(memory, 1, sizeof *self);
    *self = (reader){.bench = bench, .memory = memory, .wanted = wanted, .made = made};
    EACH (path, paths)
        take_file(self, *path);
    strings arches = {0};
    EACH (each, self->waiting)
        PUSH(memory, arches, (*each)->arch);
    strings_sort_unique(&arches);
    const names *linked = arches.count ? signs_of(memory, self->made->kernels) : NULL;
    EACH (arch, arches)
        link_for(self, *arch, linked);
}
