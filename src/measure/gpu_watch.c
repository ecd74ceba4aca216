#include "measure/gpu_watch.h"

#include "base/globs.h"
#include "base/text.h"
#include "common/clock.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* A desktop keeps a GPU a little busy. */
#define BUSY_PERCENT 20.0
/* NVML averages utilisation over up to a second, which at first includes our own work. */
#define SETTLE_US 1.5e6
#define RECHECK_US 5e6
/* NVBench's threshold. */
#define SLOW_SHARE 0.75
enum { MOST_DROPS = 50, NAP_US = 10000 };

static void measure_load(gpu_watch *self)
{
    double began_us = myelin_now_us();
    pool *scratch = pool_new();
    while ((self->busy_percent = nvml_read(scratch, self->sensors).utilization) > BUSY_PERCENT &&
           myelin_now_us() < began_us + SETTLE_US)
        usleep(5 * NAP_US);
    pool_free(scratch);
    self->checked_us = myelin_now_us();
    self->waited_us += self->checked_us - began_us;
}

static const char *version_text(pool *memory, const char *word)
{
    long version = strtol(word, NULL, 10);
    return version > 0 ? pool_format(memory, "%ld.%ld", version / 1000, version % 1000 / 10) : NULL;
}

bool gpu_watch_claim(gpu_watch *self, const myelin_message *told, fault *error)
{
    pool *memory = self->memory;
    const char *uuid = pool_copy(memory, told->word[1]), *major = told->word[3],
               *minor = told->word[4];
    if (self->identity)
        return text_is(uuid, json_text(self->identity, "uuid")) ||
               FAIL(error,
                    "it uses the GPU %s, and this run is on %s; give each device a benchmark of "
                    "its own",
                    uuid, json_text(self->identity, "uuid"));
    double began_us = myelin_now_us();
    if (!gpu_lock(memory, uuid, error))
        return false;
    self->waited_us += myelin_now_us() - began_us;
    fault unknown;
    self->sensors = nvml_find(memory, uuid, &self->found, &unknown) ? &self->found : NULL;
    self->settings = nvml_read_settings(self->sensors);
    measure_load(self);

    const char *release = nvml_driver_version(memory);
    cJSON *identity = self->identity = json_own(memory, cJSON_CreateObject());
    json_put_text(identity, "uuid", uuid);
    json_put_text(identity, "name", told->word[2]);
    json_put_text(identity, "compute_capability", pool_format(memory, "%s.%s", major, minor));
    json_put_text(identity, "sm_arch", pool_format(memory, "sm_%s%s", major, minor));
    json_put_number(identity, "vram_total_mb", floor(strtod(told->word[5], NULL) / MIB));
    json_put_text(identity, "driver_version",
                  release ? release : version_text(memory, told->word[6]));
    json_put_text(identity, "runtime_version", version_text(memory, told->word[7]));
    return true;
}

bool gpu_watch_take_first(gpu_watch *self, fault *error)
{
    gpus found = {0};
    if (!cuda_list(self->memory, &found, error))
        return false;
    strings capability =
        text_split(self->memory, found.at->capability ? found.at->capability : "0.0", ".");
    myelin_message told = {{"device", found.at->uuid ? found.at->uuid : "", found.at->name,
                            capability.at[0], capability.at[1],
                            pool_format(self->memory, "%.0f", found.at->memory_bytes), "", ""}};
    return gpu_watch_claim(self, &told, error);
}

void gpu_watch_describe(const gpu_watch *self, cJSON *head)
{
    if (!self->identity)
        return;
    cJSON *device = json_put(head, "device", json_new_copy(self->identity)),
          *power = json_put_object(head, "power_clock");
    json_put_text(device, "toolchain_version", json_text(json_get(head, "toolchain"), "nvcc"));
    json_put_text(power, "persistence_mode", self->settings.persistence);
    json_put_number(power, "power_limit_w", self->settings.power_limit_w);
    json_put_number(power, "graphics_clock_mhz", self->settings.clock_mhz);
    json_put_number(power, "memory_clock_mhz", self->settings.memory_clock_mhz);
}

gpu_health gpu_health_start(void)
{
    return (gpu_health){
        .lowest_mhz = NAN, .memory_mhz = NAN, .highest_degrees = NAN, .most_others = NAN};
}

void gpu_watch_inspect(gpu_watch *self, gpu_health *health, size_t own)
{
    /* Counted, not matched by id: in a container NVML's process ids are the host's. A process that
     * only holds memory does no harm, so it is the load that decides. */
    double count = nvml_processes(self->sensors),
           others = count > (double)own ? count - (double)own : count * 0;
    bool stale = myelin_now_us() > self->checked_us + RECHECK_US;
    if (others > self->others || (stale && (others > 0 || self->busy_percent > BUSY_PERCENT)))
        measure_load(self);
    self->others = others;
    nvml_reading reading = nvml_read(self->memory, self->sensors);
    health->highest_degrees = fmax(health->highest_degrees, reading.degrees);
    health->memory_mhz = reading.memory_clock_mhz;
    health->most_others = fmax(health->most_others, others);
    health->dropped_in_turn = 0;
    if (!health->unfit && reading.fault)
        health->unfit = reading.fault;
    if (!health->unfit && self->busy_percent > BUSY_PERCENT)
        health->unfit = pool_format(
            self->memory, "the GPU is %g%% busy with another program's work", self->busy_percent);
}

bool gpu_watch_drops(const gpu_watch *self, gpu_health *health)
{
    nvml_reading reading = nvml_read_clock(self->memory, self->sensors);
    bool overheated = false;
    EACH (event, reading.events) {
        overheated |=
            any_glob_matches(STRINGS("*_thermal", "hardware_slowdown", "power_brake"), *event);
        if (!strings_have(health->events, *event))
            PUSH(self->memory, health->events, *event);
    }
    /* A clock that the user has set low is as it should be. An idle card shows a power cap too, so
     * that counts only through the clock. */
    double usual_mhz =
        isnan(self->settings.clock_mhz) ? self->settings.top_clock_mhz : self->settings.clock_mhz;
    bool slow = reading.clock_mhz < SLOW_SHARE * usual_mhz &&
                !strings_have(reading.events, "application_clocks");
    if ((overheated || slow) && !health->unfit && health->dropped_in_turn++ < MOST_DROPS) {
        health->dropped++;
        /* Heat needs a rest, whereas a clock that is still rising needs work. */
        if (overheated)
            usleep(NAP_US);
        return true;
    }
    if ((overheated || slow) && !health->unfit)
        health->unfit =
            pool_format(self->memory, "the GPU stayed throttled, at %g of %g MHz (%s)",
                        reading.clock_mhz, usual_mhz,
                        reading.events.count ? text_join(self->memory, reading.events, ", ")
                                             : "no reason given");
    health->lowest_mhz = fmin(health->lowest_mhz, reading.clock_mhz);
    return false;
}

void gpu_health_describe(const gpu_health *health, cJSON *described)
{
    json_put_text(described, "unfit", health->unfit);
    cJSON *seen = json_put_object(described, "gpu");
    json_put_number(seen, "lowest_clock_mhz", health->lowest_mhz);
    json_put_number(seen, "memory_clock_mhz", health->memory_mhz);
    json_put_number(seen, "highest_temperature", health->highest_degrees);
    json_put_number(seen, "other_processes", health->most_others);
    json_put(seen, "throttle_reasons", json_new_strings(health->events));
    json_put(seen, "dropped_samples", json_new_uint(health->dropped));
}
