#include "support.h"

#include "os/cpu.h"

SUITE(cpu);

Test(cpu, the_tightest_ancestor_sets_a_version_2_limit)
{
    put_file("proc/self/cgroup", "0::/a/b\n");
    put_file("sys/fs/cgroup/a/cpu.max", "150000 100000\n");
    put_file("sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
    put_file("sys/fs/cgroup/a/b/memory.max", "1048576\n");
    cpu_allowance allowed = cgroup_allowance(mem, ".");
    cr_assert(allowed.cores == 1.5 && allowed.memory_bytes == 1048576);
}

Test(cpu, version_1_limits_count_in_a_container)
{
    cr_assert(isinf(cgroup_allowance(mem, ".").cores));
    put_file("proc/self/cgroup", "4:cpu,cpuacct:/docker/abc\n3:memory:/docker/abc\n");
    put_file("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000\n");
    put_file("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    put_file("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
    cpu_allowance allowed = cgroup_allowance(mem, ".");
    cr_assert(allowed.cores == 3 && allowed.memory_bytes == 4096);
}

Test(cpu, waiting_is_idle_and_guests_count_once)
{
    cpu_times times = cpu_times_parse("cpu  1 2 3 100 200 4 5 6 1000 1000\n");
    cr_assert(times.busy == 21 && times.total == 321);
}
