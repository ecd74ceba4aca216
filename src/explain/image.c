#include "explain/image.h"

#include "harness/common/samples.h"
#include "util/globs.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

uint64_t frame_address(uint64_t frame)
{
    return frame % (UINT64_C(1) << MYELIN_MODULE_SHIFT);
}

uint64_t frame_of(const code_module *module, uint64_t address)
{
    return module->number << MYELIN_MODULE_SHIFT | address;
}

static const char *plain_name(pool *memory, const char *name)
{
    static const char *const suffixes[] = {".cold",      ".part.", ".isra.",       ".constprop.",
                                           ".lto_priv.", ".llvm.", ".specialized", ".localalias",
                                           "._omp_fn.",  "@"};
    for (const char *end = name; *end && (end = strpbrk(end + 1, ".@"));) {
        bool is_suffix = isdigit((unsigned char)end[1]);
        for (size_t i = 0; i < COUNT(suffixes); i++)
            is_suffix |= text_starts(end, suffixes[i]);
        if (is_suffix)
            return pool_slice(memory, name, (size_t)(end - name));
    }
    return name;
}

static void take_symbols(pool *memory, code_module *self, elf_symbols all)
{
    EACH (each, all) {
        const Elf64_Sym *head = &each->head;
        int type = ELF64_ST_TYPE(head->st_info);
        if (each->name && *each->name && head->st_size && head->st_shndx != SHN_UNDEF &&
            (type == STT_FUNC || type == STT_OBJECT))
            PUSH(memory, self->symbols,
                 (code_symbol){plain_name(memory, each->name), each->name, head->st_value,
                               head->st_size, type == STT_FUNC, self});
    }
}

static void take_imports(pool *memory, code_module *self, const elf_section *table,
                         elf_symbols dynamic)
{
    for (size_t i = 0; i < table->head.sh_size / sizeof(Elf64_Rela); i++) {
        Elf64_Rela slot;
        memcpy(&slot, table->bytes + i * sizeof slot, sizeof slot);
        size_t index = ELF64_R_SYM(slot.r_info);
        const char *name = index < dynamic.count ? dynamic.at[index].name : NULL;
        if (name && *name)
            PUSH(memory, self->imports,
                 (code_symbol){name, name, slot.r_offset, sizeof(uint64_t), false, self});
    }
}

/* Of two names for one place, the plainer comes last, as that is the one that a search finds. */
static int by_address(const void *left, const void *right)
{
    const code_symbol *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    int order = (int)strspn(b->name, "_") - (int)strspn(a->name, "_");
    if (!order)
        order = (int)strlen(b->name) - (int)strlen(a->name);
    return order ? order : strcmp(b->name, a->name);
}

static void read_module(pool *memory, code_module *self)
{
    self->sections = elf_read(memory, self->path);
    pool *scratch = pool_new();
    elf_symbols all = elf_read_symbols(scratch, self->sections, SHT_SYMTAB),
                dynamic = elf_read_symbols(scratch, self->sections, SHT_DYNSYM);
    self->is_stripped = !all.count;
    take_symbols(memory, self, self->is_stripped ? dynamic : all);
    EACH (each, self->sections) {
        self->has_lines |= strings_have(STRINGS(".debug_line", ".gnu_debuglink"), each->name);
        if (each->head.sh_type == SHT_RELA && (each->head.sh_flags & SHF_ALLOC))
            take_imports(memory, self, each, dynamic);
    }
    pool_free(scratch);
    if (self->symbols.count)
        qsort(self->symbols.at, self->symbols.count, sizeof(code_symbol), by_address);
    if (self->imports.count)
        qsort(self->imports.at, self->imports.count, sizeof(code_symbol), by_address);
    Elf64_Ehdr top = elf_top(self->path);
    self->is_fixed = top.e_type == ET_EXEC;
    self->is_x86 = top.e_machine == EM_X86_64;
}

static void index_symbols(pool *memory, names *index, const code_module *module)
{
    EACH (each, module->symbols) {
        symbol_list *same = names_get(index, each->name);
        if (!same)
            names_add(index, each->name, same = pool_alloc(memory, 1, sizeof *same));
        if (!same->count || same->at[same->count - 1]->address != each->address)
            PUSH(memory, *same, each);
    }
}

code_image image_load(pool *memory, strings paths, strings others, const char *program)
{
    code_image self = {pool_alloc(memory, paths.count + 1, sizeof(code_module)), paths.count,
                       names_new(memory)};
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.at[i];
        bool is_system = *path != '/' || any_glob_matches(STRINGS("/usr/lib*", "/lib*/*"), path);
        self.modules[i] = (code_module){path, i + 1,
                                        .is_own = !strings_have(others, path) &&
                                                  (!is_system || text_is(path, program))};
        read_module(memory, &self.modules[i]);
        if (self.modules[i].is_own)
            index_symbols(memory, self.own_symbols, &self.modules[i]);
    }
    return self;
}

const code_module *image_module_of(const code_image *self, uint64_t frame)
{
    uint64_t number = frame >> MYELIN_MODULE_SHIFT;
    return number && number <= self->count ? &self->modules[number - 1] : NULL;
}

symbol_list image_symbols_named(const code_image *self, const char *name)
{
    const symbol_list *found = names_get(self->own_symbols, name);
    return found ? *found : (symbol_list){0};
}

static const code_symbol *search(const code_symbol *sorted, size_t count, uint64_t address)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (sorted[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address - sorted[low - 1].address < sorted[low - 1].size ? &sorted[low - 1]
                                                                           : NULL;
}

const code_symbol *module_symbol_at(const code_module *self, uint64_t address)
{
    return search(self->symbols.at, self->symbols.count, address);
}

const elf_section *module_section_at(const code_module *self, uint64_t address)
{
    EACH (each, self->sections)
        if ((each->head.sh_flags & (SHF_ALLOC | SHF_TLS)) == SHF_ALLOC &&
            address - each->head.sh_addr < each->head.sh_size)
            return each;
    return NULL;
}

const char *module_bytes(const code_module *self, uint64_t address, uint64_t size)
{
    const elf_section *section = module_section_at(self, address);
    uint64_t offset = section ? address - section->head.sh_addr : 0;
    return section && section->bytes && size <= section->head.sh_size - offset
               ? section->bytes + offset
               : NULL;
}

/* An x86 stub is a jump through a slot, which a few bytes of prefix may come before. */
static uint64_t slot_of_stub(const code_module *self, uint64_t address)
{
    enum { JUMP = 6, MOST_PREFIX = 5 };
    const elf_section *section = module_section_at(self, address);
    if (!section || !section->name || !text_starts(section->name, ".plt"))
        return address;
    for (uint64_t at = address; at <= address + MOST_PREFIX; at++) {
        const char *jump = module_bytes(self, at, JUMP);
        int32_t distance = 0;
        if (jump && memcmp(jump, "\xff\x25", 2) == 0) {
            memcpy(&distance, jump + 2, sizeof distance);
            return at + JUMP + (uint64_t)(int64_t)distance;
        }
    }
    return address;
}

const char *module_name_at(const code_module *self, uint64_t address)
{
    const code_symbol *found = module_symbol_at(self, address);
    if (!found)
        found = search(self->imports.at, self->imports.count, slot_of_stub(self, address));
    return found ? found->name : NULL;
}

const char *module_import_called(const code_module *self, uint64_t last_byte)
{
    enum { CALL = 5 };
    const char *call = self->is_x86 ? module_bytes(self, last_byte + 1 - CALL, CALL) : NULL;
    int32_t distance = 0;
    if (!call || *call != '\xe8')
        return NULL;
    memcpy(&distance, call + 1, sizeof distance);
    uint64_t target = last_byte + 1 + (uint64_t)(int64_t)distance;
    return module_symbol_at(self, target) ? NULL : module_name_at(self, target);
}
