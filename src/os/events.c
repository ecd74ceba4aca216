#include "os/events.h"

#include "util/descriptors.h"
#include "util/files.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Clear of the low descriptors that wrapper scripts redirect. */
enum { FIRST_DESCRIPTOR = 110 };

static int open_counter(bool for_children, fault *why)
{
    struct perf_event_attr wanted = {.type = PERF_TYPE_HARDWARE,
                                     .size = sizeof wanted,
                                     .config = PERF_COUNT_HW_INSTRUCTIONS,
                                     .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED |
                                                    PERF_FORMAT_TOTAL_TIME_RUNNING,
                                     .disabled = for_children,
                                     .inherit = for_children,
                                     .enable_on_exec = for_children,
                                     .exclude_kernel = true,
                                     .exclude_hv = true};
    int descriptor = (int)syscall(SYS_perf_event_open, &wanted, 0, -1, -1, 0);
    if (descriptor < 0)
        fault_set(why, (place){0}, "%s",
                  errno == EACCES || errno == EPERM
                      ? "this user may not read hardware counters (see kernel.perf_event_paranoid, "
                        "and a container's seccomp profile)"
                      : "this machine has no hardware counters");
    return descriptor;
}

bool events_read(int descriptor, uint64_t *count, fault *why)
{
    uint64_t got[3] = {0}; /* the count, and the times that it was wanted and that it ran */
    bool is_whole = read(descriptor, got, sizeof got) == sizeof got && got[0] && got[1] == got[2];
    *count = got[0];
    return is_whole ||
           FAIL(why, "the hardware counter did not run all the time; set `source: valgrind`");
}

bool events_are_available(fault *why)
{
    if (file_exists("/sys/bus/event_source/devices/cpu_atom/type"))
        return FAIL(why, "this CPU has two kinds of core, with counters of their own");
    int descriptor = open_counter(false, why);
    if (descriptor < 0)
        return false;
    /* Some virtual machines offer a counter that stays at zero. */
    uint64_t count = 0;
    bool counts = events_read(descriptor, &count, why);
    close(descriptor);
    return counts || FAIL(why, "this machine's hardware counters do not count");
}

int events_open(pool *memory, fault *why)
{
    int opened = open_counter(true, why);
    if (opened < 0)
        return -1;
    int kept = descriptor_adopt(memory, fcntl(opened, F_DUPFD, FIRST_DESCRIPTOR));
    if (kept < 0)
        fault_set(why, (place){0}, "cannot pass on a counter: %s", strerror(errno));
    close(opened);
    return kept;
}
