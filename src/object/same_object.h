/* Compares two builds of one source file. */
#pragma once

#include <stdbool.h>

/* True if both relocatable files have the same code and data, but for strings that may be a date, a
 * version or a path. */
bool elf_same_object(const char *a, const char *b);
