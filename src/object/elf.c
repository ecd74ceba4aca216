#include "object/elf.h"

#include "util/contents.h"
#include "util/descriptors.h"
#include "util/text.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Null outside the table. */
static const char *text_at(elf_sections all, size_t table, size_t offset)
{
    return table < all.count && all.at[table].bytes && offset < all.at[table].head.sh_size &&
                   !all.at[table].bytes[all.at[table].head.sh_size - 1]
               ? all.at[table].bytes + offset
               : NULL;
}

buffer elf_map(pool *memory, const char *path)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return (buffer){0};
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    buffer file = {descriptor_map(memory, descriptor, size, false), size};
    close(descriptor);
    return file;
}

/* Counts that are too large for the file's header are in the first section's. */
static Elf64_Shdr counts_of(buffer file, const Elf64_Ehdr *top)
{
    Elf64_Shdr first = {0};
    if (top->e_shoff <= file.size - sizeof first)
        memcpy(&first, file.bytes + top->e_shoff, sizeof first);
    return (Elf64_Shdr){.sh_size = top->e_shnum ? top->e_shnum : first.sh_size,
                        .sh_link = top->e_shstrndx == SHN_XINDEX ? first.sh_link : top->e_shstrndx};
}

size_t elf_extent(buffer file)
{
    Elf64_Ehdr top;
    if (file.size < sizeof top)
        return 0;
    memcpy(&top, file.bytes, sizeof top);
    size_t count = counts_of(file, &top).sh_size;
    if (top.e_shoff > file.size || top.e_phoff > file.size || count > file.size)
        return 0;
    size_t sections = top.e_shoff + count * sizeof(Elf64_Shdr),
           segments = top.e_phoff + top.e_phnum * sizeof(Elf64_Phdr),
           end = sections > segments ? sections : segments;
    return end <= file.size ? end : 0;
}

elf_sections elf_read(pool *memory, const char *path)
{
    return elf_parse(memory,
                     contents_start_with(path, ELFMAG "\2") ? elf_map(memory, path) : (buffer){0});
}

elf_sections elf_parse(pool *memory, buffer file)
{
    elf_sections all = {0};
    Elf64_Ehdr top;
    if (!file.bytes || !elf_extent(file) || memcmp(file.bytes, ELFMAG "\2", SELFMAG + 1) != 0)
        return all;
    memcpy(&top, file.bytes, sizeof top);
    Elf64_Shdr counts = counts_of(file, &top);
    for (size_t i = 0; i < counts.sh_size; i++) {
        elf_section read = {0};
        memcpy(&read.head, file.bytes + top.e_shoff + i * sizeof read.head, sizeof read.head);
        if (read.head.sh_type != SHT_NOBITS) {
            if (read.head.sh_offset > file.size ||
                read.head.sh_size > file.size - read.head.sh_offset)
                return (elf_sections){0};
            read.bytes = file.bytes + read.head.sh_offset;
        }
        PUSH(memory, all, read);
    }
    EACH (each, all)
        each->name = text_at(all, counts.sh_link, each->head.sh_name);
    return all;
}

elf_symbols elf_read_symbols(pool *memory, elf_sections all, uint32_t type)
{
    elf_symbols found = {0};
    EACH (table, all) {
        if (table->head.sh_type != type || found.count)
            continue;
        for (size_t i = 0; i < table->head.sh_size / sizeof(Elf64_Sym); i++) {
            elf_symbol read;
            memcpy(&read.head, table->bytes + i * sizeof read.head, sizeof read.head);
            read.name = text_at(all, table->head.sh_link, read.head.st_name);
            PUSH(memory, found, read);
        }
    }
    return found;
}

Elf64_Ehdr elf_top(const char *path)
{
    pool *scratch = pool_new();
    Elf64_Ehdr top = {0};
    buffer file = elf_map(scratch, path);
    if (file.bytes && file.size >= sizeof top)
        memcpy(&top, file.bytes, sizeof top);
    pool_free(scratch);
    return top;
}

static bool same_symbols(elf_sections old, elf_sections current)
{
    pool *scratch = pool_new();
    elf_symbols a = elf_read_symbols(scratch, old, SHT_DYNSYM),
                b = elf_read_symbols(scratch, current, SHT_DYNSYM);
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++)
        same = a.at[i].head.st_value == b.at[i].head.st_value &&
               a.at[i].head.st_info == b.at[i].head.st_info && text_is(a.at[i].name, b.at[i].name);
    pool_free(scratch);
    return same;
}

static bool same_section(elf_sections old, elf_sections current, size_t index)
{
    const elf_section *a = &old.at[index], *b = &current.at[index];
    uint32_t type = a->head.sh_type;
    if (!((a->head.sh_flags | b->head.sh_flags) & SHF_ALLOC))
        return true;
    if (type != b->head.sh_type)
        return false;
    /* These hold the search path or places among the same texts. Libraries are compared as files.
     */
    if (type == SHT_STRTAB || type == SHT_DYNAMIC || type == SHT_GNU_verneed ||
        type == SHT_GNU_verdef || text_is(a->name, ".note.gnu.build-id"))
        return true;
    if (a->head.sh_size != b->head.sh_size ||
        ((type == SHT_PROGBITS || type == SHT_NOBITS) && a->head.sh_addr != b->head.sh_addr))
        return false;
    return type == SHT_NOBITS ||
           (type == SHT_DYNSYM ? same_symbols(old, current)
                               : !memcmp(a->bytes, b->bytes, a->head.sh_size));
}

/* Those that are loaded come first, and stripping takes away only later ones. */
static size_t loaded_count(elf_sections all)
{
    size_t count = all.count;
    while (count && !(all.at[count - 1].head.sh_flags & SHF_ALLOC))
        count--;
    return count;
}

bool elf_same_code(const char *a, const char *b)
{
    pool *scratch = pool_new();
    elf_sections old = elf_read(scratch, a), current = elf_read(scratch, b);
    size_t count = loaded_count(old);
    bool same = count && count == loaded_count(current);
    for (size_t i = 0; same && i < count; i++)
        same = same_section(old, current, i);
    pool_free(scratch);
    return same;
}

uint64_t elf_code_size(const char *path)
{
    pool *scratch = pool_new();
    elf_sections all = elf_read(scratch, path);
    uint64_t size = 0;
    EACH (each, all)
        size += each->head.sh_flags & SHF_EXECINSTR ? each->head.sh_size : 0;
    pool_free(scratch);
    return size;
}

bool elf_is_dynamic(const char *path)
{
    pool *scratch = pool_new();
    elf_sections all = elf_read(scratch, path);
    bool found = false;
    EACH (each, all)
        found |= text_is(each->name, ".interp");
    pool_free(scratch);
    return found;
}
