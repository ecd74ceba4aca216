/* Counts what matters in nvdisasm's listing of machine code. */
#pragma once

#include "gpu/kernels/unpack.h"

/* Disassembles these kernels and no others, and gives each its `facts`. */
bool listing_study(workbench *bench, shipped_kernels wanted, fault *error);

typedef struct listing listing;

NEVER_NULL listing *listing_new(pool *memory);

/* Each is a line_reader: of `nvdisasm -c -g`, and of `cuobjdump -elf`. */
void listing_take_code(void *self, const char *line);
void listing_take_attribute(void *self, const char *line);

/* With all that it calls. False if the listing lacks the function. */
bool listing_facts(listing *self, const char *symbol, kernel_facts *facts);
