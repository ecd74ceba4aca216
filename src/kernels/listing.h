/* Counts what matters in nvdisasm's listing of machine code. */
#pragma once

#include "kernels/kernel.h"

typedef struct listing listing;

NEVER_NULL listing *listing_new(pool *memory);

/* Each is a line_reader: of `nvdisasm -c -g`, and of `cuobjdump -elf`. */
void listing_take_code(void *self, const char *line);
void listing_take_attribute(void *self, const char *line);

/* With all that it calls. False if the listing lacks the function. */
bool listing_facts(listing *self, const char *symbol, kernel_facts *facts);
