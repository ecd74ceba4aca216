/* All that differs between two programs: SHIFT bytes of unrelated code, and the calls that make an
 * iteration. 21 against 20 is a slowdown of 5%. */
#include "work.h"

#define TEXT(value) #value
#define FILLER(bytes) __asm__ volatile(".fill " TEXT(bytes) ", 1, 0")

void unrelated(void)
{
    FILLER(SHIFT);
}

const int calls = CALLS;
