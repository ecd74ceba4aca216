#include "os/redirect/redirect.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const Elf64_Shdr *find_table(const char *bytes, size_t size)
{
    const Elf64_Ehdr *top = (const Elf64_Ehdr *)bytes;
    if (size < sizeof *top || top->e_shoff > size ||
        top->e_shnum > (size - top->e_shoff) / sizeof(Elf64_Shdr))
        return NULL;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(bytes + top->e_shoff), *table = NULL;
    for (size_t i = 0; i < top->e_shnum; i++)
        if (sections[i].sh_type == SHT_SYMTAB || (sections[i].sh_type == SHT_DYNSYM && !table))
            table = &sections[i];
    return table;
}

static bool holds(const struct dl_phdr_info *loaded, uintptr_t address)
{
    for (size_t i = 0; i < loaded->dlpi_phnum; i++)
        if (address - loaded->dlpi_addr - loaded->dlpi_phdr[i].p_vaddr <
            loaded->dlpi_phdr[i].p_memsz)
            return true;
    return false;
}

static int visit_one(struct dl_phdr_info *loaded, size_t unused, void *context)
{
    (void)unused;
    bool (**visit)(const loaded_file *) = context;
    const char *path = *loaded->dlpi_name ? loaded->dlpi_name : "/proc/self/exe";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    struct stat state;
    size_t size = fstat(file, &state) == 0 ? (size_t)state.st_size : 0;
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (bytes == MAP_FAILED)
        return 0;
    const Elf64_Shdr *table = find_table(bytes, size),
                     *sections = (const Elf64_Shdr *)(bytes + ((Elf64_Ehdr *)bytes)->e_shoff);
    char *base = (char *)loaded->dlpi_addr; /* NOLINT(performance-no-int-to-ptr) */
    if (!table || !(*visit)(&(loaded_file){path, holds(loaded, (uintptr_t)holds), base,
                                           (const Elf64_Sym *)(bytes + table->sh_offset),
                                           table->sh_size / sizeof(Elf64_Sym),
                                           bytes + sections[table->sh_link].sh_offset}))
        munmap(bytes, size);
    return 0;
}

void redirect_visit_files(bool (*visit)(const loaded_file *file))
{
    dl_iterate_phdr(visit_one, &visit);
}

const char *redirect_name(const loaded_file *file, size_t index)
{
    const Elf64_Sym *symbol = &file->symbols[index];
    return ELF64_ST_TYPE(symbol->st_info) == STT_FUNC && symbol->st_shndx != SHN_UNDEF
               ? file->names + symbol->st_name
               : NULL;
}

static size_t write_jump(char code[32], uintptr_t target, const char *argument)
{
#ifdef __x86_64__
    size_t size = argument ? 10 : 0;
    memcpy(code, (unsigned char[]){0x48, 0xbf}, 2); /* movabs $argument, %rdi */
    memcpy(code + 2, &argument, 8);
    memcpy(code + size, (unsigned char[]){0xff, 0x25, 0, 0, 0, 0}, 6); /* jmp *0(%rip) */
    memcpy(code + size + 6, &target, 8);
    return size + 14;
#else
    /* ldr x0, argument; nop; ldr x16, target; br x16; target; argument */
    size_t size = argument ? 8 : 0;
    memcpy(code, (uint32_t[]){0x580000c0, 0xd503201f}, 8);
    memcpy(code + size, (uint32_t[]){0x58000050, 0xd61f0200}, 8);
    memcpy(code + size + 8, &target, 8);
    memcpy(code + 24, &argument, 8);
    return argument ? 32 : 16;
#endif
}

bool redirect_function(const loaded_file *file, size_t index, uintptr_t target,
                       const char *argument)
{
    const Elf64_Sym *symbol = &file->symbols[index];
    char code[32], *start = file->base + symbol->st_value;
    /* Padding follows a function that is aligned. */
    size_t size = write_jump(code, target, argument),
           room = symbol->st_value % 16 ? symbol->st_size : (symbol->st_size + 15) / 16 * 16,
           before = (uintptr_t)start % getauxval(AT_PAGESZ);
    if (size > room || mprotect(start - before, before + size, PROT_READ | PROT_WRITE) != 0)
        return false;
    memcpy(start, code, size);
    __builtin___clear_cache(start, start + size);
    return mprotect(start - before, before + size, PROT_READ | PROT_EXEC) == 0;
}
