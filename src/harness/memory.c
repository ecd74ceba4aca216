#include "harness/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *myelin_resize(void *memory, size_t size)
{
    memory = realloc(memory, size);
    if (!memory) {
        fputs("myelin: out of memory\n", stderr);
        exit(2);
    }
    return memory;
}

char *myelin_copy(const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(myelin_resize(NULL, size), text, size);
}
