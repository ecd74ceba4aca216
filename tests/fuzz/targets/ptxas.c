#include "support.h"

#include "gpu/ptx/ptxas.h"

bool fuzz(pool *memory, buffer input)
{
    static char text[] = ".version 8.0 .target sm_90 .func f() {} .entry k() {}";
    ptx_module module = ptx_scan(memory, "k.ptx", (buffer){text, strlen(text)});
    ptxas_answer failed = ptxas_read_log(memory, input.bytes, false, &module);
    REQUIRE(failed.verdict == PTXAS_UNABLE ? failed.why_unable != NULL
                                           : diagnostics_errors(failed.found) > 0);
    ptxas_read_log(memory, input.bytes, true, &module);
    kernel_demand demand = module.functions.at[1].demand;
    demand.block_size = 256;
    double share = occupancy_share(90, demand);
    REQUIRE(!(share < 0 || share > 1));
    return share > 0;
}
