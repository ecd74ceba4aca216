/* For a preloaded library: takes the place of functions that are linked into a program, which the
 * dynamic loader can't do. It needs libc alone. */
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *path;
    bool is_own; /* it is the library that asks */
    char *base;
    const Elf64_Sym *symbols; /* all of them, or the dynamic ones if the file is stripped */
    size_t count;
    const char *names;
} loaded_file;

/* `visit` returns true to keep the file's symbols in memory. */
void redirect_visit_files(bool (*visit)(const loaded_file *file));

/* Null unless the symbol is a function that the file defines. */
const char *redirect_name(const loaded_file *file, size_t index);

/* Has it jump to `target`, with `argument` in place of its first unless that is null. False if the
 * function is too short for that. */
bool redirect_function(const loaded_file *file, size_t index, uintptr_t target,
                       const char *argument);
