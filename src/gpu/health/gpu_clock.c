#include "gpu/health/gpu_clock.h"

#include "util/globs.h"
#include "util/text.h"

#include <math.h>

/* Longer than a card under load takes to leave its idle clock. */
#define HOLD_US 500e3
enum { FEWEST_READINGS = 4 };

/* CUDA's clock rate is the one to expect: a GeForce card's highest clock is far above it. */
gpu_clock gpu_clock_start(double cuda_mhz, const nvml_settings *settings)
{
    return (gpu_clock){.rated_mhz = fmin(cuda_mhz, settings->top_clock_mhz),
                       .set_mhz = settings->clock_mhz};
}

double gpu_clock_usual(const gpu_clock *self)
{
    return fmin(self->rated_mhz, self->set_mhz);
}

double gpu_clock_lock(const gpu_clock *self)
{
    bool steady = self->unlimited_at_highest >= FEWEST_READINGS &&
                  4 * self->unlimited_at_highest >= 3 * self->unlimited;
    return steady && self->highest_mhz < self->rated_mhz && self->highest_mhz != self->set_mhz
               ? self->highest_mhz
               : NAN;
}

static bool is_hot(strings events)
{
    EACH (event, events)
        if (any_glob_matches(STRINGS("*_thermal", "hardware_slowdown", "power_brake"), *event))
            return true;
    return false;
}

clock_state gpu_clock_note(gpu_clock *self, const nvml_reading *reading, double now_us)
{
    double mhz = reading->clock_mhz;
    bool hot = is_hot(reading->events), capped = strings_have(reading->events, "power_cap");
    /* A locked card is called idle too whenever it has no work, but it keeps its clock. */
    bool resting = strings_have(reading->events, "idle") && mhz < self->rated_mhz / 2;
    if (mhz > self->highest_mhz) {
        self->highest_mhz = mhz;
        self->highest_since_us = now_us;
        self->unlimited_at_highest = 0;
    }
    if (!hot && !capped && !resting) {
        self->unlimited++;
        self->unlimited_at_highest += mhz == self->highest_mhz;
    }
    if (hot)
        return CLOCK_HOT;
    /* An idle card can show a power cap, so that counts only through the clock. */
    if (!(mhz < GPU_SLOW_SHARE * gpu_clock_usual(self)) ||
        strings_have(reading->events, "application_clocks"))
        return CLOCK_SOUND;
    if (mhz >= GPU_SLOW_SHARE * gpu_clock_lock(self) && now_us >= self->highest_since_us + HOLD_US)
        return CLOCK_LOCKED;
    return capped ? CLOCK_CAPPED : CLOCK_UNEXPLAINED;
}
