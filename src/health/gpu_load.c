#include "health/gpu_load.h"

#include "common/clock.h"

#include <unistd.h>

/* A desktop keeps a GPU a little busy. */
#define BUSY_PERCENT 20.0
/* NVML averages the load over up to a second, which at first includes our own work. */
#define SETTLE_US 1.5e6
/* A driver that has just started scrubs ECC memory, which reads as load. */
#define SCRUB_US 10e6
/* Far less than the smallest context. Memory is counted for hidden processes too. */
#define VACANT_MIB 32.0
enum { NAP_US = 10000 };

void gpu_load_check(gpu_load *self, const nvml_device *sensors, load_moment when)
{
    if (self->neighbour_percent > 0)
        return;
    /* One process at the start may be ours, if the body made its context before it claimed one. */
    bool may_scrub = when == LOAD_AT_START && !(nvml_processes(sensors) > 1);
    double end_us = myelin_now_us() + (may_scrub ? SCRUB_US : SETTLE_US);
    pool *scratch = pool_new();
    for (;; usleep(NAP_US)) {
        nvml_reading reading = nvml_read(scratch, sensors);
        if (!(reading.utilization > BUSY_PERCENT)) {
            self->stuck = false;
            break;
        }
        bool vacant = reading.used_mib < VACANT_MIB && nvml_processes(sensors) == 0;
        /* Between rounds, waiting for our own load to fade would only cost time. */
        if (self->stuck ? vacant || when == LOAD_IN_TURN : vacant && when == LOAD_BETWEEN_ROUNDS)
            break;
        if (myelin_now_us() > end_us) {
            self->stuck = vacant && when == LOAD_AT_START;
            self->neighbour_percent = self->stuck ? 0 : reading.utilization;
            break;
        }
    }
    pool_free(scratch);
    self->checked_us = myelin_now_us();
}
