#include "platform/cpu.h"

#include "base/files.h"
#include "base/paths.h"
#include "base/text.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* "max", -1 and a missing file all mean no limit. */
static double limit_in(pool *memory, const char *folder, const char *name, size_t word)
{
    const char *text = file_text(memory, path_join(memory, folder, name));
    strings words = text_split(memory, text ? text : "", " \n");
    double value = word < words.count ? strtod(words.at[word], NULL) : 0;
    return value > 0 ? value : INFINITY;
}

/* fmin() passes over the NaN that one missing limit divided by another gives. */
static void tighten(pool *memory, const char *folder, cpu_allowance *allowed)
{
    allowed->cores = fmin(allowed->cores, limit_in(memory, folder, "cpu.max", 0) /
                                              limit_in(memory, folder, "cpu.max", 1));
    allowed->cores = fmin(allowed->cores, limit_in(memory, folder, "cpu.cfs_quota_us", 0) /
                                              limit_in(memory, folder, "cpu.cfs_period_us", 0));
    allowed->memory_bytes = fmin(allowed->memory_bytes, limit_in(memory, folder, "memory.max", 0));
    allowed->memory_bytes =
        fmin(allowed->memory_bytes, limit_in(memory, folder, "memory.limit_in_bytes", 0));
}

cpu_allowance cgroup_allowance(pool *memory, const char *root)
{
    cpu_allowance allowed = {INFINITY, INFINITY};
    const char *text = file_text(memory, pool_format(memory, "%s/proc/self/cgroup", root));
    strings lines = text_split(memory, text ? text : "", "\n");
    EACH (line, lines) {
        /* id:controllers:path, with no controllers in version 2. */
        const char *controllers = strchr(*line, ':'),
                   *path = controllers ? strchr(controllers + 1, ':') : NULL;
        if (!path)
            continue;
        const char *folder = pool_format(memory, "%s/sys/fs/cgroup/%.*s", root,
                                         (int)(path - controllers - 1), controllers + 1);
        tighten(memory, folder, &allowed);
        strings steps = text_split(memory, path + 1, "/");
        EACH (step, steps)
            tighten(memory, folder = path_join(memory, folder, *step), &allowed);
    }
    return allowed;
}

cpu_allowance cpu_usable(pool *memory)
{
    cpu_allowance allowed = cgroup_allowance(memory, "");
    cpu_set_t mask;
    double cores = sched_getaffinity(0, sizeof mask, &mask) == 0
                       ? CPU_COUNT(&mask)
                       : (double)sysconf(_SC_NPROCESSORS_ONLN);
    allowed.cores = fmin(cores, fmax(1, ceil(allowed.cores)));
    allowed.memory_bytes =
        fmin(allowed.memory_bytes, (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE));
    return allowed;
}

cpu_times cpu_times_parse(const char *stat)
{
    /* The two guest columns that follow these are already counted in the first two. */
    enum { IDLE = 3, WAITING = 4, COLUMNS = 8 };
    cpu_times times = {0};
    char *at = stat && text_starts(stat, "cpu ") ? (char *)stat + strlen("cpu ") : NULL;
    for (int column = 0; at && column < COLUMNS; column++) {
        double ticks = strtod(at, &at);
        times.total += ticks;
        times.busy += column == IDLE || column == WAITING ? 0 : ticks;
    }
    return times;
}
