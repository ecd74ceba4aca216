#include "gpu/platform/monitor.h"

#include "os/host.h"

#include <math.h>

bool monitor_start(pool *memory, const char *choice, monitor *self, fault *error)
{
    *self = (monitor){.cores = cpu_usable(memory).cores};
    self->has_gpu = nvml_find(memory, choice, &self->device, error);
    if (!self->has_gpu)
        self->no_gpu = pool_copy(memory, error->text);
    self->last = cpu_times_now();
    self->cpu_percent = 100 * self->last.busy / self->last.total;
    return self->has_gpu || !choice;
}

const cJSON *monitor_tick(pool *memory, monitor *self)
{
    /* The kernel counts in steps of 10 ms, so a shorter interval repeats the last figure. */
    cpu_times now = cpu_times_now();
    if (now.total > self->last.total) {
        self->cpu_percent =
            fmin(100, fmax(0, 100 * (now.busy - self->last.busy) / (now.total - self->last.total)));
        self->last = now;
    }
    cJSON *tick = json_own(memory, cJSON_CreateObject());
    json_put_text(tick, "timestamp", host_timestamp(memory));
    json_put_number(tick, "cpu_util", round(self->cpu_percent * 10) / 10);
    json_put_number(tick, "cpu_cores", self->cores);

    nvml_reading reading = nvml_read(memory, self->has_gpu ? &self->device : NULL);
    json_put_text(tick, "gpu_uuid", self->has_gpu ? self->device.uuid : NULL);
    json_put_number(tick, "gpu_mem", reading.used_mib);
    json_put_number(tick, "gpu_mem_total", reading.total_mib);
    json_put_number(tick, "gpu_temp", reading.degrees);
    json_put_number(tick, "gpu_util", reading.utilization);
    json_put_number(tick, "gpu_clock_mhz", reading.clock_mhz);
    json_put_number(tick, "gpu_mem_clock_mhz", reading.memory_clock_mhz);
    json_put_number(tick, "gpu_power_w", reading.watts);
    json_put(tick, "gpu_throttle_reasons",
             reading.events_known ? json_new_strings(reading.events) : cJSON_CreateNull());
    json_put_text(tick, "gpu_fault", reading.fault);
    return tick;
}
