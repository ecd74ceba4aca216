/* myelin's manifests, and myelin-accelerator's older table. */
#include "support.h"

bool fuzz(pool *memory, buffer input)
{
    return check_measurements(memory, input);
}
