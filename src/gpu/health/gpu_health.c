#include "gpu/health/gpu_health.h"

#include "harness/common/clock.h"
#include "util/text.h"

#include <math.h>
#include <unistd.h>

/* Ample for a clock to rise, or to prove itself locked. */
#define PATIENCE_US 1.5e6
enum { MOST_DROPS = 50, FIRST_PAUSE_US = 10000, PAUSE_GROWTH_US = 1000 };

gpu_health gpu_health_start(void)
{
    return (gpu_health){.seen = {NAN, NAN, NAN, NAN, 0, {0}}, .trusted_lock_mhz = NAN};
}

void gpu_health_inspect(gpu_health *self, gpu_watch *watch, size_t own)
{
    self->seen.most_others = fmax(self->seen.most_others, gpu_watch_count_others(watch, own));
    nvml_reading reading = nvml_read(watch->memory, watch->sensors);
    self->seen.highest_degrees = fmax(self->seen.highest_degrees, reading.degrees);
    self->seen.memory_mhz = reading.memory_clock_mhz;
    self->dropped_in_turn = 0;
    if (!self->unfit)
        self->unfit = reading.fault;
}

clock_state gpu_health_read_clock(gpu_health *self, gpu_watch *watch)
{
    nvml_reading reading = nvml_read_clock(watch->memory, watch->sensors);
    EACH (event, reading.events)
        if (!strings_have(self->seen.events, *event))
            PUSH(watch->memory, self->seen.events, *event);
    clock_state state = gpu_clock_note(&watch->clock, &reading, myelin_now_us());
    if (state <= CLOCK_LOCKED)
        self->seen.lowest_mhz = fmin(self->seen.lowest_mhz, reading.clock_mhz);
    else
        self->last_slow = reading;
    return state;
}

void gpu_health_blame_clock(gpu_health *self, const gpu_watch *watch)
{
    strings events = self->last_slow.events;
    self->seen.lowest_mhz = fmin(self->seen.lowest_mhz, self->last_slow.clock_mhz);
    self->unfit =
        pool_format(watch->memory, "the GPU stayed throttled, at %g of %g MHz (%s)",
                    self->last_slow.clock_mhz, gpu_clock_usual(&watch->clock),
                    events.count ? text_join(watch->memory, events, ", ") : "no reason given");
}

bool gpu_health_drops(gpu_health *self, gpu_watch *watch, double began_us)
{
    clock_state state = gpu_health_read_clock(self, watch);
    if (state == CLOCK_LOCKED)
        self->trusted_lock_mhz = fmin(self->trusted_lock_mhz, gpu_clock_lock(&watch->clock));
    if (state <= CLOCK_LOCKED || gpu_health_unfit(self, watch))
        return false;
    /* Heat and power need a pause, whereas a clock that is still rising needs work. */
    bool pauses = state != CLOCK_UNEXPLAINED;
    if (self->dropped_in_turn >= MOST_DROPS &&
        (pauses || myelin_now_us() > began_us + PATIENCE_US)) {
        gpu_health_blame_clock(self, watch);
        return false;
    }
    if (pauses)
        usleep((useconds_t)(FIRST_PAUSE_US + PAUSE_GROWTH_US * self->dropped_in_turn));
    self->dropped_in_turn += self->dropped_in_turn < MOST_DROPS;
    self->seen.dropped++;
    return true;
}

const char *gpu_health_unfit(const gpu_health *self, const gpu_watch *watch)
{
    if (self->unfit)
        return self->unfit;
    if (watch->load.neighbour_percent > 0)
        return pool_format(watch->memory, "the GPU is %g%% busy with another program's work",
                           watch->load.neighbour_percent);
    if (self->trusted_lock_mhz < watch->clock.highest_mhz)
        return pool_format(watch->memory,
                           "the GPU's clock seemed locked at %g MHz, and then rose to %g",
                           self->trusted_lock_mhz, watch->clock.highest_mhz);
    return NULL;
}
