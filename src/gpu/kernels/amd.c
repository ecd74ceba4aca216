#include "gpu/kernels/amd.h"

#include "gpu/kernels/bundle.h"
#include "gpu/ptx/toolkit.h"
#include "object/elf.h"
#include "util/contents.h"
#include "util/text.h"
#include "util/yaml.h"

#include <ar.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DAMAGED "is cut short or damaged; build it again"
#define HIP_SECTION ".hip_fatbin"

enum { WIDEST_BLOCK = 1024 };

typedef struct {
    workbench *bench;
    architectures wanted;
    shipment *made;
    const char *file;
    bool has_code;
    fault error;
} reader;

static bool is_code_object(const char *path)
{
    return contents_start_with(path, ELFMAG) && elf_top(path).e_machine == EM_AMDGPU;
}

/* The section that has the bundles, or else the whole of a file that is nothing but such. */
static buffer bundles_of(pool *memory, const char *path)
{
    elf_sections sections = elf_read(memory, path);
    EACH (each, sections)
        if (text_is(each->name, HIP_SECTION) && each->bytes)
            return (buffer){(char *)each->bytes, each->head.sh_size};
    if (contents_start_with(path, "__CLANG_OFFLOAD_") || contents_start_with(path, "CCOB"))
        return elf_map(memory, path);
    buffer whole = contents_start_with(path, ARMAG) ? elf_map(memory, path) : (buffer){0};
    return whole.bytes && memmem(whole.bytes, whole.size, HIP_SECTION, sizeof HIP_SECTION)
               ? whole
               : (buffer){0};
}

bool amd_takes(const char *path)
{
    pool *scratch = pool_new();
    bool is_amds = is_code_object(path) || bundles_of(scratch, path).bytes;
    pool_free(scratch);
    return is_amds;
}

const char *amd_lacks(const workbench *bench)
{
    return bench->readelf && bench->objdump
               ? NULL
               : "the files hold AMD's code, and llvm-readelf or llvm-objdump was not found; "
                 "install LLVM or ROCm";
}

static const char *text_at(const yaml_item *mapping, const char *key)
{
    const yaml_item *item =
        mapping && mapping->kind == ITEM_MAPPING ? yaml_get(mapping, key) : NULL;
    return item ? item->text : NULL;
}

static double number_at(const yaml_item *mapping, const char *key)
{
    return text_at(mapping, key) ? strtod(text_at(mapping, key), NULL) : NAN;
}

/* llvm-readelf prints it as YAML, between "---" and "...". */
static const yaml_item *read_metadata(reader *self, pool *scratch, const char *path)
{
    child_plan plan = {.command = STRINGS(self->bench->readelf, "--notes", path)};
    child_result result;
    if (!child_run(scratch, &plan, TOOL_TIMEOUT_US, &result, &self->error))
        return NULL;
    char *start = strstr(result.output.bytes, "---\namdhsa."),
         *end = start ? strstr(start, "\n...") : NULL;
    if (!end)
        return fault_set(&self->error, (place){0},
                         "llvm-readelf finds no metadata in its code object; with -fgpu-rdc, name "
                         "the program that it goes into"),
               NULL;
    const char *copy = workbench_path(self->bench, ".yaml");
    return file_write_bytes(copy, (buffer){start, (size_t)(end - start)}, &self->error)
               ? yaml_load(scratch, copy, &self->error)
               : NULL;
}

typedef struct {
    uint64_t hash;
    double size;
} function_code;

/* By name. `all` is the sum of their hashes. */
static names *functions_in(pool *scratch, const char *path, uint64_t *all)
{
    names *found = names_new(scratch);
    elf_sections sections = elf_read(scratch, path);
    elf_symbols symbols = elf_read_symbols(scratch, sections, SHT_SYMTAB);
    symbols = symbols.count ? symbols : elf_read_symbols(scratch, sections, SHT_DYNSYM);
    EACH (each, symbols) {
        if (!each->name || ELF64_ST_TYPE(each->head.st_info) != STT_FUNC ||
            each->head.st_shndx >= sections.count)
            continue;
        const elf_section *text = &sections.at[each->head.st_shndx];
        uint64_t offset = each->head.st_value - text->head.sh_addr, size = each->head.st_size;
        if (!text->bytes || offset > text->head.sh_size || size > text->head.sh_size - offset)
            continue;
        function_code *code = pool_alloc(scratch, 1, sizeof *code);
        *code = (function_code){workbench_hash(text->bytes + offset, size), (double)size};
        if (names_add(found, each->name, code))
            *all += code->hash;
    }
    return found;
}

static shipped_kernel kernel_from(pool *memory, const yaml_item *listed, shipped_kernel model)
{
    double threads = number_at(listed, ".max_flat_workgroup_size");
    model.symbol = pool_copy(memory, text_at(listed, ".name"));
    model.registers = number_at(listed, ".vgpr_count");
    model.local_bytes = model.stack_bytes = number_at(listed, ".private_segment_fixed_size");
    model.shared_bytes = number_at(listed, ".group_segment_fixed_size");
    model.most_threads = threads < WIDEST_BLOCK ? threads : 0;
    model.wave_size = number_at(listed, ".wavefront_size");
    model.spilled_registers = fmax(0, number_at(listed, ".vgpr_spill_count"));
    return model;
}

static bool take_kernels(reader *self, pool *scratch, const char *path, const yaml_item *metadata)
{
    pool *memory = self->bench->memory;
    const char *target = text_at(metadata, "amdhsa.target");
    if (!target || !strstr(target, "gfx"))
        return FAIL(&self->error, "its code object names no architecture; build it as version 4 or "
                                  "later, with -mcode-object-version");
    target = strstr(target, "gfx");
    const yaml_item *listed = yaml_get(metadata, "amdhsa.kernels");
    code_file *home = pool_alloc(memory, 1, sizeof *home);
    home->path = path;
    shipped_kernel model = {.arch = pool_copy(memory, target), .file = self->file, .home = home};
    uint64_t helpers = 0;
    const names *functions = functions_in(scratch, path, &helpers);
    shipped_kernels *all = &self->made->kernels;
    size_t first = all->count;
    for (size_t i = 0; listed && i < listed->members.count; i++) {
        const char *name = text_at(listed->members.at[i].value, ".name");
        const function_code *code = name ? names_get(functions, name) : NULL;
        if (!code)
            return FAIL(&self->error, DAMAGED);
        shipped_kernel *made = pool_alloc(memory, 1, sizeof *made);
        *made = kernel_from(memory, listed->members.at[i].value, model);
        made->code = code->hash;
        made->code_bytes = code->size;
        helpers -= code->hash;
        self->has_code = true;
        if (architecture_is_wanted(self->wanted, model.arch))
            PUSH(memory, *all, made);
    }
    for (size_t i = first; i < all->count; i++)
        all->at[i]->callees = helpers;
    return true;
}

static bool take_code_object(reader *self, const char *path)
{
    pool *scratch = pool_new();
    const yaml_item *metadata = NULL;
    bool is_read = (elf_read(scratch, path).count || FAIL(&self->error, DAMAGED)) &&
                   (metadata = read_metadata(self, scratch, path)) &&
                   take_kernels(self, scratch, path, metadata);
    pool_free(scratch);
    return is_read;
}

static const char *run_bundler(reader *self, const char *bundle, strings options)
{
    pool *memory = self->bench->memory;
    const char *bundler = toolkit_find_llvm(memory, "clang-offload-bundler");
    child_plan plan = {0};
    child_result result = {0};
    strings_append(memory, &plan.command,
                   STRINGS(bundler, "--type=o", pool_format(memory, "--input=%s", bundle)));
    strings_append(memory, &plan.command, options);
    if (bundler && child_run(memory, &plan, TOOL_TIMEOUT_US, &result, &self->error) &&
        !result.status)
        return result.output.bytes;
    fault_set(&self->error, (place){0},
              "its device code is compressed, which needs clang-offload-bundler of LLVM 18 or "
              "later%s%s",
              result.log ? ": " : "", result.log ? result.log : "");
    return NULL;
}

static bool take_compressed(reader *self, const char *bundle)
{
    pool *memory = self->bench->memory;
    const char *listed = run_bundler(self, bundle, STRINGS("--list"));
    strings targets = listed ? text_split(memory, listed, "\n") : (strings){0};
    EACH (target, targets) {
        const char *path = workbench_path(self->bench, ".hsaco");
        if (strstr(*target, "amdgcn") &&
            !(run_bundler(self, bundle,
                          STRINGS("--unbundle", pool_format(memory, "--targets=%s", *target),
                                  pool_format(memory, "--output=%s", path))) &&
              take_code_object(self, path)))
            return false;
    }
    return listed != NULL;
}

static bool take_bundles(reader *self)
{
    pool *scratch = pool_new();
    bundled_codes found = {0};
    bool is_read = bundles_find(scratch, bundles_of(scratch, self->file), &found) ||
                   FAIL(&self->error, DAMAGED);
    EACH (each, found) {
        const char *path = workbench_path(self->bench, ".hsaco");
        is_read = is_read && file_write_bytes(path, each->bytes, &self->error) &&
                  (each->is_compressed ? take_compressed : take_code_object)(self, path);
    }
    pool_free(scratch);
    return is_read;
}

void amd_read(workbench *bench, strings paths, architectures wanted, shipment *made)
{
    reader *self = pool_alloc(bench->memory, 1, sizeof *self);
    EACH (path, paths) {
        *self = (reader){bench, wanted, made, .file = *path};
        bool is_read = is_code_object(*path) ? take_code_object(self, *path) : take_bundles(self);
        if (!is_read)
            shipment_note_broken(bench->memory, made, *path, &self->error);
        if (self->has_code || !is_read)
            PUSH(bench->memory, made->filled, *path);
    }
}
