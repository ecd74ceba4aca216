#include "gpu/health/gpu_watch.h"

#include "harness/common/clock.h"
#include "harness/common/cuda_driver.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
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

#define RECHECK_US 5e6

double gpu_watch_now_us(const gpu_watch *self)
{
    return myelin_now_us() - self->overhead_us;
}

double gpu_watch_leave_out(gpu_watch *self, double began_us)
{
    double took_us = gpu_watch_now_us(self) - began_us;
    self->overhead_us += took_us;
    return took_us;
}

typedef enum {
    LOAD_AT_START,
    LOAD_IN_TURN,        /* the runner's processes hold contexts */
    LOAD_BETWEEN_ROUNDS, /* they hold none */
    LOAD_AT_END,
} load_moment;

/* Finds out whether another program is working on the GPU, and may wait for the reading to settle.
 * The list of processes can't tell: in a container the driver leaves out those of other PID
 * namespaces, and one that only holds memory does no harm. So it is the load that decides, read
 * while the runner's own processes are idle. */
static void settle_load(gpu_load *self, const nvml_device *sensors, load_moment when)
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

static void check_load(gpu_watch *self, load_moment when)
{
    if (!self->sensors)
        return;
    double began_us = gpu_watch_now_us(self);
    settle_load(&self->load, self->sensors, when);
    gpu_watch_leave_out(self, began_us);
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
    double began_us = gpu_watch_now_us(self);
    if (!gpu_lock(memory, uuid, error))
        return false;
    fault unknown;
    self->sensors = nvml_find(memory, uuid, &self->found, &unknown) ? &self->found : NULL;
    self->settings = nvml_read_settings(self->sensors);
    double khz = strtod(told->word[8], NULL);
    self->clock = gpu_clock_start(khz > 0 ? khz / 1e3 : NAN, &self->settings);
    gpu_watch_leave_out(self, began_us);
    check_load(self, LOAD_AT_START);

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

/* Both sides of a paired run take the same devices, and a lock can be taken only once. */
static gpu_watch *further_watch(gpu_watch *self, const char *uuid)
{
    EACH (each, self->further)
        if (text_is(json_text((*each)->identity, "uuid"), uuid))
            return *each;
    gpu_watch *made = pool_alloc(self->memory, 1, sizeof *made);
    made->memory = self->memory;
    PUSH(self->memory, self->further, made);
    return made;
}

static bool claim_described(gpu_watch *self, const myelin_cuda_device *device, fault *error)
{
    pool *memory = self->memory;
    myelin_message told = {
        {"device", device->uuid.text, device->name, pool_format(memory, "%d", device->major),
         pool_format(memory, "%d", device->minor), pool_format(memory, "%zu", device->memory_bytes),
         "", "", pool_format(memory, "%d", device->clock_khz)}};
    return gpu_watch_claim(self, &told, error);
}

static int by_uuid(const void *a, const void *b)
{
    return strcmp(((const myelin_cuda_device *)a)->uuid.text,
                  ((const myelin_cuda_device *)b)->uuid.text);
}

bool gpu_watch_take(gpu_watch *self, const int *ordinals, size_t count, fault *error)
{
    myelin_reason why;
    const myelin_cuda *driver = myelin_cuda_open(&why);
    myelin_cuda_device *devices = pool_alloc(self->memory, count, sizeof *devices);
    for (size_t i = 0; i < count; i++) {
        int device = 0;
        if (!driver ||
            !myelin_cuda_ok(driver, driver->device(&device, ordinals[i]), "cuDeviceGet", &why))
            return FAIL(error, "%s", why.text);
        devices[i] = myelin_cuda_describe(driver, device);
    }
    /* Every run locks in the same order, or two could each wait for a device that the other has. */
    myelin_uuid own = devices[0].uuid;
    qsort(devices, count, sizeof *devices, by_uuid);
    double began_us = gpu_watch_now_us(self);
    for (size_t i = 0; i < count; i++) {
        const char *uuid = devices[i].uuid.text;
        if (!claim_described(text_is(uuid, own.text) ? self : further_watch(self, uuid),
                             &devices[i], error))
            return false;
    }
    gpu_watch_leave_out(self, began_us);
    return true;
}

double gpu_watch_count_others(gpu_watch *self, size_t own)
{
    /* Counted, not matched by id: in a container NVML's process ids can be the host's. */
    double count = nvml_processes(self->sensors),
           others = count > (double)own ? count - (double)own : count * 0;
    if (others > self->others || myelin_now_us() > self->load.checked_us + RECHECK_US)
        check_load(self, LOAD_IN_TURN);
    return self->others = others;
}

double gpu_watch_end_round(gpu_watch *self)
{
    check_load(self, LOAD_BETWEEN_ROUNDS);
    double shared_us = self->shared_us;
    self->shared_us = 0;
    return shared_us;
}

void gpu_watch_end(gpu_watch *self)
{
    check_load(self, LOAD_AT_END);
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
    if (!isnan(gpu_clock_lock(&self->clock)))
        json_put_number(power, "locked_clock_mhz", gpu_clock_lock(&self->clock));
}
