/* What this process may use of the processor and the memory. */
#pragma once

#include "util/pool.h"

#include <stdbool.h>

/* The SIMD extensions that both the CPU and the kernel support. */
strings cpu_features(pool *memory);

typedef struct {
    double cores, memory_bytes; /* infinite where nothing sets a limit */
} cpu_allowance;

/* The tightest limits of this process's cgroups, version 1 or 2. `root` is "" outside tests. */
cpu_allowance cgroup_allowance(pool *memory, const char *root);

/* The least of what the machine has, the affinity mask allows and the cgroups allow. */
cpu_allowance cpu_usable(pool *memory);

typedef LIST(int) cpu_numbers;

/* The CPUs in the affinity mask. */
cpu_numbers cpu_allowed(pool *memory);

/* Unknown numbers are 0. */
typedef struct {
    const char *vendor; /* as the CPU gives it, or null */
    double base_ghz, last_cache_bytes;
    bool has_two_threads_per_core; /* each core runs two */
} cpu_description;

cpu_description cpu_describe(pool *memory);

/* Asks for huge pages, which the system is free to refuse. */
void cpu_prefer_huge_pages(void *start, size_t bytes);

typedef struct {
    double busy, total; /* in the kernel's ticks, over all CPUs */
} cpu_times;

cpu_times cpu_times_now(void);

/* From the text of /proc/stat; zeros if it is null or unreadable. */
cpu_times cpu_times_parse(const char *stat);
