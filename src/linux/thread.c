#include "linux/thread.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/stat.h>

static _Thread_local cpu_set_t allowed;
static _Thread_local bool pinned;

int myelin_current_cpu(void)
{
    return sched_getcpu();
}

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

bool myelin_has_other_threads(void)
{
    /* A folder has two links, and one more for each folder in it. */
    struct stat tasks;
    return stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 3;
}

const char *myelin_own_program(void)
{
    /* Not on the heap, or the length of the path would move everything that a body allocates. */
    static char path[PATH_MAX];
    return realpath("/proc/self/exe", path);
}
