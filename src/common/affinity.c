#include "common/affinity.h"

#include <sched.h>
#include <stdbool.h>

static cpu_set_t allowed;
static bool pinned;

int myelin_pin(int cpu)
{
    if (cpu < 0)
        cpu = sched_getcpu();
    if (cpu < 0 || (!pinned && sched_getaffinity(0, sizeof allowed, &allowed) != 0))
        return -1;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)cpu, &one);
    if (sched_setaffinity(0, sizeof one, &one) != 0)
        return -1;
    pinned = true;
    return cpu;
}

void myelin_unpin(void)
{
    if (pinned)
        sched_setaffinity(0, sizeof allowed, &allowed);
    pinned = false;
}
