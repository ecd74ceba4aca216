#include "object/pieces.h"

#include "util/paths.h"
#include "util/text.h"

#include <ar.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    piece_list *list;
    elf_sections sections;
    elf_symbols symbols;
    const elf_section
        *indices;   /* of the symbols' sections, if there are too many for a symbol's field */
    piece **pieces; /* by section; null for one that is no piece */
} object;

/* FNV-1a. */
static void mix(uint64_t *digest, const void *bytes, size_t size)
{
    for (const unsigned char *at = bytes; size; size--)
        *digest = (*digest ^ *at++) * UINT64_C(0x100000001b3);
}

static void mix_text(uint64_t *digest, const char *text)
{
    mix(digest, text, strlen(text) + 1);
}

static void mix_number(uint64_t *digest, uint64_t number)
{
    mix(digest, &number, sizeof number);
}

/* 0 for a symbol that the file does not define in a section. */
static size_t section_of(const object *self, size_t symbol)
{
    uint32_t index = self->symbols.at[symbol].head.st_shndx;
    if (index == SHN_XINDEX && self->indices &&
        (symbol + 1) * sizeof index <= self->indices->head.sh_size)
        memcpy(&index, self->indices->bytes + symbol * sizeof index, sizeof index);
    else if (index >= SHN_LORESERVE)
        return 0;
    return index < self->sections.count ? index : 0;
}

static bool is_named(const char *name, strings families)
{
    EACH (family, families)
        if (text_starts(name, *family) && strchr(".", name[strlen(*family)]))
            return true;
    return false;
}

static piece_kind kind_of(const elf_section *section)
{
    if (section->head.sh_flags & SHF_EXECINSTR)
        return is_named(section->name, STRINGS(".text")) ? PIECE_CODE : PIECE_UNUSUAL;
    if (is_named(section->name, STRINGS(".init_array", ".fini_array", ".preinit_array")))
        return PIECE_HOOKS;
    return is_named(section->name,
                    STRINGS(".data", ".rodata", ".bss", ".tdata", ".tbss", ".gcc_except_table"))
               ? PIECE_DATA
               : PIECE_UNUSUAL;
}

/* Tables for unwinding follow from the code, and notes are not for it. */
static bool counts(const elf_section *section)
{
    return (section->head.sh_flags & SHF_ALLOC) && section->head.sh_type != SHT_NOTE &&
           section->name && !is_named(section->name, STRINGS(".eh_frame", ".sframe"));
}

static const char *unique_key(piece_list *list, const char *file, const char *section)
{
    const char *key = pool_format(list->memory, "%s %s", file, section);
    /* The key that several share counts them. */
    size_t *count = names_get(list->by_key, pool_format(list->memory, "%s #", key));
    if (!count && !names_get(list->by_key, key))
        return key;
    if (!count)
        names_add(list->by_key, pool_format(list->memory, "%s #", key),
                  count = pool_alloc(list->memory, 1, sizeof *count));
    return pool_format(list->memory, "%s %zu", key, ++*count);
}

/* A pool of constants is a piece only if a global name lies in it. */
static void make_pieces(object *self, const char *name)
{
    pool *memory = self->list->memory;
    size_t number = self->list->all.count + 1;
    bool *has_global = pool_alloc(memory, self->sections.count, sizeof *has_global);
    for (size_t i = 0; i < self->symbols.count; i++)
        has_global[section_of(self, i)] |=
            ELF64_ST_BIND(self->symbols.at[i].head.st_info) != STB_LOCAL;
    for (size_t i = 1; i < self->sections.count; i++) {
        const elf_section *section = &self->sections.at[i];
        if (!counts(section) || ((section->head.sh_flags & SHF_MERGE) && !has_global[i]))
            continue;
        piece *made = self->pieces[i] = pool_alloc(memory, 1, sizeof *made);
        *made = (piece){unique_key(self->list, name, section->name), kind_of(section), number,
                        .is_start_up = is_named(section->name, STRINGS(".text.startup"))};
        mix_number(&made->digest, section->head.sh_size);
        mix_number(&made->digest, section->head.sh_addralign);
        mix(&made->digest, section->bytes, section->bytes ? section->head.sh_size : 0);
        names_add(self->list->by_key, made->key, made);
        PUSH(memory, self->list->all, made);
    }
}

static void add_symbols(const object *self)
{
    for (size_t i = 0; i < self->symbols.count; i++) {
        const elf_symbol *symbol = &self->symbols.at[i];
        piece *in = self->pieces[section_of(self, i)];
        if (!in || !symbol->name || !*symbol->name || text_starts(symbol->name, ".L") ||
            *symbol->name == '$')
            continue;
        PUSH(self->list->memory, in->symbols, *symbol);
        /* A sum, since their order in the table depends on the rest of the file. */
        uint64_t own = symbol->head.st_info | (uint64_t)symbol->head.st_other << 8;
        mix_text(&own, symbol->name);
        mix_number(&own, symbol->head.st_value);
        in->digest += own;
    }
}

static void mix_constant(const object *self, uint64_t *digest, const elf_section *held,
                         uint64_t offset)
{
    size_t size = held->head.sh_size, step = held->head.sh_entsize;
    if (!held->bytes || offset >= size || !step || step > size - offset ||
        ((held->head.sh_flags & SHF_STRINGS) && step > 1)) {
        mix_number(digest, offset);
        mix(digest, held->bytes, held->bytes ? size : 0);
    } else if (held->head.sh_flags & SHF_STRINGS) {
        const char *text = held->bytes + offset, *end = text + strnlen(text, size - offset);
        for (size_t i = 0; i < self->list->folders.count;) {
            const char *folder = self->list->folders.at[i],
                       *found = memmem(text, (size_t)(end - text), folder, strlen(folder));
            mix(digest, text, found ? (size_t)(found - text) : 0);
            text = found ? found + strlen(folder) : text;
            i += !found;
        }
        mix(digest, text, (size_t)(end - text));
    } else {
        mix(digest, held->bytes + offset, step);
    }
}

static void add_reference(const object *self, piece *from, const Elf64_Rela *entry)
{
    size_t index = ELF64_R_SYM(entry->r_info);
    const Elf64_Sym *symbol = &self->symbols.at[index].head;
    const char *name = self->symbols.at[index].name;
    size_t section = section_of(self, index);
    uint64_t addend = (uint64_t)entry->r_addend, offset = symbol->st_value;
    mix_number(&from->digest, entry->r_offset);
    mix_number(&from->digest, ELF64_R_TYPE(entry->r_info));
    if (ELF64_ST_TYPE(symbol->st_info) == STT_SECTION) {
        offset += addend;
        addend = 0;
    }
    mix_number(&from->digest, addend);
    if (ELF64_ST_BIND(symbol->st_info) != STB_LOCAL && name) {
        mix_text(&from->digest, name);
        PUSH(self->list->memory, from->globals, name);
    } else if (self->pieces[section]) {
        mix_text(&from->digest, self->pieces[section]->key);
        mix_number(&from->digest, offset);
        PUSH(self->list->memory, from->locals, self->pieces[section]);
    } else {
        mix_constant(self, &from->digest, &self->sections.at[section], offset);
    }
}

static void add_references(const object *self, const elf_section *table)
{
    piece *from =
        table->head.sh_info < self->sections.count ? self->pieces[table->head.sh_info] : NULL;
    for (size_t i = 0; from && i < table->head.sh_size / sizeof(Elf64_Rela); i++) {
        Elf64_Rela entry;
        memcpy(&entry, table->bytes + i * sizeof entry, sizeof entry);
        if (ELF64_R_SYM(entry.r_info) < self->symbols.count)
            add_reference(self, from, &entry);
    }
}

/* Only the tables for unwinding refer to a function's handlers of exceptions. They have its
 * section's name, or else are of the whole file. */
static void add_handlers(const object *self, const char *name)
{
    for (size_t i = 0; i < self->sections.count; i++) {
        const char *family = ".gcc_except_table", *section = self->sections.at[i].name;
        if (!self->pieces[i] || !text_starts(section, family))
            continue;
        piece *own =
            section[strlen(family)]
                ? names_get(self->list->by_key, pool_format(self->list->memory, "%s .text%s", name,
                                                            section + strlen(family)))
                : NULL;
        if (own)
            PUSH(self->list->memory, own->locals, self->pieces[i]);
        for (size_t other = 0; !own && other < self->sections.count; other++)
            if (self->pieces[other] && self->pieces[other]->kind == PIECE_CODE &&
                text_ends(self->sections.at[other].name, section + strlen(family)))
                PUSH(self->list->memory, self->pieces[other]->locals, self->pieces[i]);
    }
}

static bool read_object(piece_list *list, buffer file, const char *name, fault *why)
{
    object self = {list, .sections = elf_parse(list->memory, file)};
    bool is_compiled = self.sections.count > 0;
    EACH (section, self.sections) {
        is_compiled &= !section->name || !(text_starts(section->name, ".gnu.lto_") ||
                                           text_is(section->name, ".llvm.lto"));
        is_compiled &= section->head.sh_type != SHT_REL;
        self.indices = section->head.sh_type == SHT_SYMTAB_SHNDX ? section : self.indices;
    }
    if (!is_compiled)
        return FAIL(why, "%s has no machine code that myelin can read, as under LTO",
                    path_name(name));
    self.symbols = elf_read_symbols(list->memory, self.sections, SHT_SYMTAB);
    self.pieces = pool_alloc(list->memory, self.sections.count, sizeof(piece *));
    make_pieces(&self, name);
    add_symbols(&self);
    EACH (section, self.sections)
        if (section->head.sh_type == SHT_RELA)
            add_references(&self, section);
    add_handlers(&self, name);
    return true;
}

/* A name that is too long for a member's header is in the member "//". */
static const char *member_name(pool *memory, const struct ar_hdr *head, buffer long_names)
{
    const char *name = pool_slice(memory, head->ar_name, sizeof head->ar_name);
    size_t offset = *name == '/' ? strtoul(name + 1, NULL, 10) : SIZE_MAX;
    if (offset < long_names.size) {
        const char *start = long_names.bytes + offset,
                   *end = memchr(start, '\n', long_names.size - offset);
        name = pool_slice(memory, start, end ? (size_t)(end - start) : 0);
    }
    return pool_slice(memory, name, strcspn(name, "/"));
}

static bool read_archive(piece_list *self, buffer file, const char *name, fault *why)
{
    buffer long_names = {0};
    for (size_t at = SARMAG; at + sizeof(struct ar_hdr) <= file.size;) {
        const struct ar_hdr *head = (const struct ar_hdr *)(file.bytes + at);
        at += sizeof *head;
        buffer member = {
            file.bytes + at,
            strtoul(pool_slice(self->memory, head->ar_size, sizeof head->ar_size), NULL, 10)};
        if (member.size > file.size - at)
            return FAIL(why, "%s is cut", path_name(name));
        at += member.size + member.size % 2;
        bool is_index = head->ar_name[0] == '/' && strchr(" S", head->ar_name[1]);
        if (!strncmp(head->ar_name, "//", 2))
            long_names = member;
        else if (!is_index && !read_object(self, member,
                                           pool_format(self->memory, "%s(%s)", name,
                                                       member_name(self->memory, head, long_names)),
                                           why))
            return false;
    }
    return true;
}

bool pieces_read(piece_list *self, const char *path, const char *name, fault *why)
{
    buffer file = elf_map(self->memory, path);
    return file.bytes && file.size >= SARMAG && !memcmp(file.bytes, ARMAG, SARMAG)
               ? read_archive(self, file, name, why)
               : read_object(self, file, name, why);
}
