#include "os/thread.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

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

bool myelin_has_company(void)
{
    /* A folder has two links, and one more for each folder in it. */
    struct stat tasks;
    siginfo_t child;
    return (stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink > 3) ||
           waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

void myelin_adopt_orphans(bool on)
{
    prctl(PR_SET_CHILD_SUBREAPER, (unsigned long)on, 0, 0, 0);
}

/* The process's own ru_maxrss would include what the runner had resident when it forked. */
uint64_t myelin_peak_memory(void)
{
    char text[8192] = {0};
    int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    const char *line = read(file, text, sizeof text - 1) > 0 ? strstr(text, "VmHWM:") : NULL;
    close(file);
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    long own = line ? strtol(line + strlen("VmHWM:"), NULL, 10) : 0;
    return 1024 * (uint64_t)(own && children.ru_maxrss > own ? children.ru_maxrss : own);
}

const char *myelin_own_program(void)
{
    /* Not on the heap, or the length of the path would move everything that a body allocates. */
    static char path[PATH_MAX];
    return realpath("/proc/self/exe", path);
}
