/* Allocation for the harness's few small tables. It ends the program when memory is out. */
#pragma once

#include <stddef.h>

void *myelin_resize(void *memory, size_t size);
char *myelin_copy(const char *text);
