/* What this process may use of the processor and the memory. */
#pragma once

#include "base/pool.h"

/* The SIMD extensions that both the CPU and the kernel support. */
strings cpu_features(pool *memory);

typedef struct {
    double cores, memory_bytes; /* infinite where nothing sets a limit */
} cpu_allowance;

/* The tightest limits of this process's cgroups, version 1 or 2. `root` is "" outside tests. */
cpu_allowance cgroup_allowance(pool *memory, const char *root);

/* The least of what the machine has, the affinity mask allows and the cgroups allow. */
cpu_allowance cpu_usable(pool *memory);

typedef struct {
    double busy, total; /* in the kernel's ticks, over all CPUs */
} cpu_times;

/* From the text of /proc/stat; zeros if it is null or unreadable. */
cpu_times cpu_times_parse(const char *stat);
