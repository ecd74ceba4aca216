#include "support.h"

#include "os/host.h"

SUITE(host);

Test(host, names_x86_and_arm_processors)
{
    cr_assert_str_eq(
        cpuinfo_model(mem, "processor\t: 0\nmodel\t\t: 1\nmodel name\t: Some CPU @ 2GHz \n"),
        "Some CPU @ 2GHz");
    cr_assert_str_eq(cpuinfo_model(mem, "CPU implementer\t: 0x41\nCPU part\t: 0xd0c\n"),
                     "implementer 0x41 part 0xd0c");
    cr_assert_null(cpuinfo_model(mem, "processor: 0"));
    cr_assert_str_eq(cpuinfo_id(mem, "cpu family\t: 25\nmodel name\t: AMD EPYC\nmodel\t\t: 17\n"),
                     "25-17");
    cr_assert_str_eq(cpuinfo_id(mem, "CPU implementer\t: 0x41\nCPU part\t: 0xd0c\n"), "0x41-0xd0c");
    cr_assert_null(cpuinfo_id(mem, "processor: 0"));
}
