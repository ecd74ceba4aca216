#include "support.h"

#include "gpu/health/gpu_health.h"

#include <math.h>

SUITE(gpu_clock);

static gpu_clock h100(double set_mhz)
{
    return gpu_clock_start(1980, &(nvml_settings){.clock_mhz = set_mhz, .top_clock_mhz = 1980});
}

/* Ten readings, a tenth of a second apart. Returns what the last one showed. */
static clock_state hold(gpu_clock *clock, double *now_us, double mhz, strings events)
{
    clock_state state = CLOCK_SOUND;
    for (int i = 0; i < 10; i++)
        state = gpu_clock_note(clock, &(nvml_reading){.clock_mhz = mhz, .events = events},
                               *now_us += 1e5);
    return state;
}

static const strings none;

Test(gpu_clock, a_low_clock_is_a_lock_only_once_it_has_lasted)
{
    gpu_clock clock = h100(NAN);
    double now_us = 0;
    for (int i = 0; i < 100; i++)
        cr_assert_eq(gpu_clock_note(&clock, &(nvml_reading){.clock_mhz = 1410}, now_us++),
                     CLOCK_UNEXPLAINED);
    cr_assert_eq(hold(&clock, &now_us, 1410, none), CLOCK_LOCKED);
    cr_assert_eq(hold(&clock, &now_us, 1300, STRINGS("power_cap")), CLOCK_LOCKED);
    cr_assert_eq(hold(&clock, &now_us, 900, STRINGS("power_cap")), CLOCK_CAPPED);
    cr_assert_eq(hold(&clock, &now_us, 1410, STRINGS("software_thermal")), CLOCK_HOT);
    cr_assert_eq(gpu_clock_lock(&clock), 1410);
}

Test(gpu_clock, a_clock_that_falls_or_climbs_or_rests_is_no_lock)
{
    gpu_clock fallen = h100(NAN), climbing = fallen, resting = fallen, capped = fallen;
    double now_us = 0;
    hold(&fallen, &now_us, 1980, none);
    cr_assert_eq(hold(&fallen, &now_us, 1410, none), CLOCK_UNEXPLAINED);
    hold(&climbing, &now_us, 1500, none);
    hold(&climbing, &now_us, 1600, none);
    cr_assert_eq(hold(&resting, &now_us, 345, STRINGS("idle")), CLOCK_UNEXPLAINED);
    cr_assert_eq(hold(&capped, &now_us, 1600, STRINGS("power_cap")), CLOCK_SOUND);
    cr_assert(isnan(gpu_clock_lock(&fallen)) && isnan(gpu_clock_lock(&climbing)) &&
              isnan(gpu_clock_lock(&resting)) && isnan(gpu_clock_lock(&capped)));
}

Test(gpu_clock, an_application_clock_and_an_unknown_one_are_sound)
{
    gpu_clock set = h100(1200), unknown = h100(NAN);
    double now_us = 0;
    cr_assert_eq(hold(&set, &now_us, 1200, none), CLOCK_SOUND);
    cr_assert_eq(hold(&unknown, &now_us, NAN, none), CLOCK_SOUND);
    cr_assert(isnan(gpu_clock_lock(&set)) && isnan(gpu_clock_lock(&unknown)));
}

Test(gpu_clock, samples_taken_on_a_lock_that_was_none_are_unfit)
{
    gpu_watch watch = {.memory = mem, .clock = h100(NAN)};
    gpu_health health = gpu_health_start();
    double now_us = 0;
    hold(&watch.clock, &now_us, 900, none);
    health.trusted_lock_mhz = gpu_clock_lock(&watch.clock);
    cr_assert_null(gpu_health_unfit(&health, &watch));
    hold(&watch.clock, &now_us, 1980, none);
    cr_assert_str_eq(gpu_health_unfit(&health, &watch),
                     "the GPU's clock seemed locked at 900 MHz, and then rose to 1980");
}
