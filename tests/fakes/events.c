/* Preloaded into the runner, it stands in for the CPU's counter of instructions with the kernel's
 * count of page faults, which every machine has. With FAKE_EVENTS=none there is no counter. */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

long syscall(long number, ...)
{
    long words[6];
    va_list arguments;
    va_start(arguments, number);
    struct perf_event_attr *wanted = va_arg(arguments, void *);
    for (int i = 1; i < 6; i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);
    const char *mode = getenv("FAKE_EVENTS");
    if (number == SYS_perf_event_open && mode && strcmp(mode, "none") == 0) {
        errno = ENOENT;
        return -1;
    }
    if (number == SYS_perf_event_open) {
        wanted->type = PERF_TYPE_SOFTWARE;
        /* The runner's own probe has to see it move. */
        wanted->config = wanted->inherit ? PERF_COUNT_SW_PAGE_FAULTS : PERF_COUNT_SW_TASK_CLOCK;
    }
    long (*next)(long, ...) = (long (*)(long, ...))dlsym(RTLD_NEXT, "syscall");
    return next(number, wanted, words[1], words[2], words[3], words[4], words[5]);
}
