/* The little that is asked of a program's file. Only 64-bit ELF is read. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* True if both have the same code, data and symbols at the same addresses. They may differ in what
 * comes from the folder that each was built in: debugging data, build id and search path. */
bool elf_same_code(const char *a, const char *b);

/* Of its executable sections, or 0 for another kind of file. */
uint64_t elf_code_size(const char *path);

/* True for a program that the dynamic loader starts. */
bool elf_is_dynamic(const char *path);
