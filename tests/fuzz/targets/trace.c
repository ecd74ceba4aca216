#include "support.h"

#include "gpu/gates/layers.h"
#include "gpu/ptx/kernel_name.h"

bool fuzz(pool *memory, buffer input)
{
    fault error;
    layers found = {0};
    if (!layers_of_trace(memory, fuzz_file("t.json", input), STRINGS("Block_*", "idle"), &found,
                         &error))
        return check_refusal(&error, "t.json");
    EACH (each, found) {
        REQUIRE(each->kernels.count <= each->count || each->count > 0);
        EACH (kernel, each->kernels) {
            REQUIRE(!(kernel->occupancy < 0 || kernel->occupancy > 1));
            kernel_plain_name(memory, kernel->name);
        }
    }
    return true;
}
