#include "util/elf.h"

#include "util/contents.h"
#include "util/files.h"
#include "util/text.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    Elf64_Shdr head;
    const char *name, *bytes;
} section;

typedef LIST(section) sections;

/* Null outside the table. */
static const char *text_in(sections all, size_t table, size_t offset)
{
    return table < all.count && all.at[table].bytes && offset < all.at[table].head.sh_size &&
                   !all.at[table].bytes[all.at[table].head.sh_size - 1]
               ? all.at[table].bytes + offset
               : NULL;
}

static void unmap(void *file)
{
    munmap(((buffer *)file)->bytes, ((buffer *)file)->size);
}

/* Most of a large program is debugging data, which is never looked at. */
static buffer mapped(pool *memory, const char *path)
{
    buffer *file = pool_alloc(memory, 1, sizeof *file);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return *file;
    size_t size = (size_t)lseek(descriptor, 0, SEEK_END);
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes != MAP_FAILED) {
        *file = (buffer){bytes, size};
        pool_adopt(memory, unmap, file);
    }
    return *file;
}

/* None for a file that is cut, or of another kind. */
static sections sections_of(pool *memory, const char *path)
{
    sections all = {0};
    buffer file = contents_start_with(path, ELFMAG "\2") ? mapped(memory, path) : (buffer){0};
    Elf64_Ehdr top;
    if (file.size < sizeof top)
        return all;
    memcpy(&top, file.bytes, sizeof top);
    if (top.e_shoff > file.size || (file.size - top.e_shoff) / sizeof(Elf64_Shdr) < top.e_shnum)
        return all;
    for (size_t i = 0; i < top.e_shnum; i++) {
        section read = {0};
        memcpy(&read.head, file.bytes + top.e_shoff + i * sizeof read.head, sizeof read.head);
        if (read.head.sh_type != SHT_NOBITS) {
            if (read.head.sh_offset > file.size ||
                read.head.sh_size > file.size - read.head.sh_offset)
                return (sections){0};
            read.bytes = file.bytes + read.head.sh_offset;
        }
        PUSH(memory, all, read);
    }
    EACH (each, all)
        each->name = text_in(all, top.e_shstrndx, each->head.sh_name);
    return all;
}

static bool same_symbols(sections old, sections current, size_t index)
{
    const section *a = &old.at[index], *b = &current.at[index];
    for (size_t at = 0; at + sizeof(Elf64_Sym) <= a->head.sh_size; at += sizeof(Elf64_Sym)) {
        Elf64_Sym one, other;
        memcpy(&one, a->bytes + at, sizeof one);
        memcpy(&other, b->bytes + at, sizeof other);
        if (one.st_value != other.st_value || one.st_info != other.st_info ||
            !text_is(text_in(old, a->head.sh_link, one.st_name),
                     text_in(current, b->head.sh_link, other.st_name)))
            return false;
    }
    return true;
}

static bool same_section(sections old, sections current, size_t index)
{
    const section *a = &old.at[index], *b = &current.at[index];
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
           (type == SHT_DYNSYM ? same_symbols(old, current, index)
                               : !memcmp(a->bytes, b->bytes, a->head.sh_size));
}

/* Those that are loaded come first, and stripping takes away only later ones. */
static size_t loaded_count(sections all)
{
    size_t count = all.count;
    while (count && !(all.at[count - 1].head.sh_flags & SHF_ALLOC))
        count--;
    return count;
}

bool elf_same_code(const char *a, const char *b)
{
    pool *scratch = pool_new();
    sections old = sections_of(scratch, a), current = sections_of(scratch, b);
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
    sections all = sections_of(scratch, path);
    uint64_t size = 0;
    EACH (each, all)
        size += each->head.sh_flags & SHF_EXECINSTR ? each->head.sh_size : 0;
    pool_free(scratch);
    return size;
}

bool elf_is_dynamic(const char *path)
{
    pool *scratch = pool_new();
    sections all = sections_of(scratch, path);
    bool found = false;
    EACH (each, all)
        found |= text_is(each->name, ".interp");
    pool_free(scratch);
    return found;
}
