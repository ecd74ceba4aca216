/* real-plain CASE ITERATIONS: the same work with no harness, for Valgrind to count. With no
 * arguments, it runs every case once at each of seven sizes. */
#include "work.h"

#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    for (int size = 1; argc == 1 && size <= 7; size++) {
#define RUN(name) work_prepare(size), work_iterate(name);
        WORKLOADS(RUN)
    }
    if (argc == 1)
        return 0;
    size_t (*chosen)(void) = NULL;
#define CHOOSE(name) chosen = argc == 3 && strcmp(argv[1], #name) == 0 ? name : chosen;
    WORKLOADS(CHOOSE)
    if (!chosen)
        return 2;
    work_prepare(4);
    for (long left = strtol(argv[2], NULL, 10); left > 0; left--)
        work_iterate(chosen);
    return 0;
}
