#include "os/cpu.h"

#include "os/host.h"
#include "util/files.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef _SC_LEVEL3_CACHE_SIZE
#define LEVEL_3_BYTES (double)sysconf(_SC_LEVEL3_CACHE_SIZE)
#else
#define LEVEL_3_BYTES 0 /* as glibc says where it does not know */
#endif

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

cpu_numbers cpu_allowed(pool *memory)
{
    cpu_numbers allowed = {0};
    cpu_set_t mask;
    bool has_mask = sched_getaffinity(0, sizeof mask, &mask) == 0;
    long end = has_mask ? CPU_SETSIZE : sysconf(_SC_NPROCESSORS_ONLN);
    for (int cpu = 0; cpu < end; cpu++)
        if (!has_mask || CPU_ISSET((size_t)cpu, &mask))
            PUSH(memory, allowed, cpu);
    return allowed;
}

static double number_in_file(pool *memory, const char *path)
{
    const char *text = file_text(memory, path);
    return text ? strtod(text, NULL) : 0;
}

cpu_description cpu_describe(pool *memory)
{
    const char *cpuinfo = file_text(memory, "/proc/cpuinfo"),
               *mhz = cpuinfo ? proc_field(memory, cpuinfo, "cpu MHz") : NULL;
    double khz = number_in_file(memory, "/sys/devices/system/cpu/cpu0/cpufreq/base_frequency");
    return (cpu_description){cpuinfo ? proc_field(memory, cpuinfo, "vendor_id") : NULL,
                             khz == 0 && mhz ? strtod(mhz, NULL) / 1e3 : khz / 1e6, LEVEL_3_BYTES,
                             number_in_file(memory, "/sys/devices/system/cpu/smt/active") > 0};
}

void cpu_prefer_huge_pages(void *start, size_t bytes)
{
    madvise(start, bytes, MADV_HUGEPAGE);
}

cpu_allowance cpu_usable(pool *memory)
{
    cpu_allowance allowed = cgroup_allowance(memory, "");
    allowed.cores = fmin((double)cpu_allowed(memory).count, fmax(1, ceil(allowed.cores)));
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

cpu_times cpu_times_now(void)
{
    char line[512];
    FILE *stat = fopen("/proc/stat", "re");
    cpu_times times = cpu_times_parse(stat ? fgets(line, sizeof line, stat) : NULL);
    if (stat)
        fclose(stat);
    return times;
}
