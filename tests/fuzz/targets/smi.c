#include "support.h"

#include "gpu/platform/smi.h"

#include <math.h>

bool fuzz(pool *memory, buffer input)
{
    bool taken = false;
    for (int instance = -1; instance <= 1; instance += 2) {
        fault error;
        double used = NAN;
        bool read = smi_read_used(memory, input.bytes, 0, instance, &used, &error);
        REQUIRE(read ? isfinite(used) : text_starts(error.text, "nvidia-smi"));
        taken |= read;
    }
    return taken;
}
