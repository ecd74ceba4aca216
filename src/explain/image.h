/* The files that one side has loaded, and their symbols. */
#pragma once

#include "object/elf.h"
#include "util/names.h"

typedef struct code_module code_module;

typedef struct {
    const char *name; /* without what a compiler adds to its copies and parts of a function */
    const char *full_name;
    uint64_t address, size;
    bool is_code;
    const code_module *in;
} code_symbol;

typedef LIST(const code_symbol *) symbol_list;

struct code_module {
    const char *path;
    uint64_t number; /* as in a frame */
    bool is_own;     /* it is not the system's, nor one file for both sides */
    bool has_lines, is_stripped;
    bool is_fixed, is_x86; /* the first means that its code may hold plain addresses */
    elf_sections sections;
    LIST(code_symbol) symbols,
        imports; /* by address; an import is the slot that the loader fills */
};

typedef struct {
    code_module *modules;
    size_t count;
    names *own_symbols; /* to a symbol_list */
} code_image;

/* `others` are the paths of the other side's. `program` is its own wherever it lies. */
code_image image_load(pool *memory, strings paths, strings others, const char *program);

/* The next two are null for none. */
const code_module *image_module_of(const code_image *self, uint64_t frame);
const code_symbol *module_symbol_at(const code_module *self, uint64_t address);

uint64_t frame_address(uint64_t frame);
uint64_t frame_of(const code_module *module, uint64_t address);

/* Those of its own files that have this name. */
symbol_list image_symbols_named(const code_image *self, const char *name);

/* The name of the symbol at an address, or of the one that a slot or a stub there stands for. Null
 * if there is none. */
const char *module_name_at(const code_module *self, uint64_t address);

/* The function of another file that the instruction ending here calls, or null. */
const char *module_import_called(const code_module *self, uint64_t last_byte);

/* The loaded section that has this address, or null. */
const elf_section *module_section_at(const code_module *self, uint64_t address);

/* Null unless the file has all of them. */
const char *module_bytes(const code_module *self, uint64_t address, uint64_t size);
