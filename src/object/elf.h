/* The little that is asked of a program's file. Only 64-bit ELF is read, by object/elf.c. */
#pragma once

#include "util/files.h"

#include <elf.h>

typedef struct {
    Elf64_Shdr head;
    const char *name, *bytes; /* either may be null */
} elf_section;

typedef LIST(elf_section) elf_sections;

/* None for a file that is cut, or of another kind. */
elf_sections elf_read(pool *memory, const char *path);

/* The same for bytes in memory. */
elf_sections elf_parse(pool *memory, buffer file);

/* Most of a large program is debugging data, which is never looked at. No bytes if it can't be
 * read. */
buffer elf_map(pool *memory, const char *path);

/* The file's own header, or zeros if it can't be read. */
Elf64_Ehdr elf_top(const char *path);

typedef struct {
    Elf64_Sym head;
    const char *name; /* may be null */
} elf_symbol;

typedef LIST(elf_symbol) elf_symbols;

/* Every entry of the first table of this type, SHT_SYMTAB or SHT_DYNSYM, each at its index. */
elf_symbols elf_read_symbols(pool *memory, elf_sections all, uint32_t type);

/* Where the tables end of the file that starts these bytes, or 0 if it is cut. */
size_t elf_extent(buffer file);

/* True if both have the same code, data and symbols at the same addresses. They may differ in what
 * comes from the folder that each was built in: debugging data, build id and search path. */
bool elf_same_code(const char *a, const char *b);

/* Of its executable sections, or 0 for another kind of file. */
uint64_t elf_code_size(const char *path);

/* True for a program that the dynamic loader starts. */
bool elf_is_dynamic(const char *path);
