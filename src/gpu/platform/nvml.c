#include "gpu/platform/nvml.h"

#include "gpu/platform/nvml_api.h"
#include "harness/common/number.h"
#include "util/files.h"

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

static struct {
    NVML_CORE_SYMBOLS(MYELIN_SYMBOL_MEMBER)
} core;

static struct {
    NVML_QUERY_SYMBOLS(MYELIN_SYMBOL_MEMBER)
} query;

/* The stub library prints a banner on standard output, where it would break a JSON document. */
static bool init_quietly(fault *why)
{
    fflush(stdout);
    int saved = dup(STDOUT_FILENO), sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(sink, STDOUT_FILENO);
    unsigned result = core.init();
    bool started =
        !result || FAIL(why, "nvmlInit failed with %u: %s", result, core.error_text(result));
    fflush(stdout);
    dup2(saved, STDOUT_FILENO);
    close(saved);
    close(sink);
    return started;
}

static bool nvml_open(fault *why)
{
    static const char *const names[] = {"libnvidia-ml.so.1", "libnvidia-ml.so", NULL};
    static const char *const core_symbols[] = {NVML_CORE_SYMBOLS(MYELIN_SYMBOL_NAME) NULL};
    static const char *const query_symbols[] = {NVML_QUERY_SYMBOLS(MYELIN_SYMBOL_NAME) NULL};
    static bool ready;
    if (ready)
        return true;
    myelin_reason cause;
    void *library = myelin_open_library(names, &cause);
    if (!library || !myelin_load_symbols(library, core_symbols, &core, &cause))
        return FAIL(why, "NVML: %s", cause.text);
    myelin_load_symbols(library, query_symbols, &query, &cause);
    return ready = init_quietly(why);
}

const char *nvml_driver_version(pool *memory)
{
    fault why;
    char version[96] = "";
    return nvml_open(&why) && query.driver && !query.driver(version, sizeof version - 1)
               ? pool_copy(memory, version)
               : NULL;
}

static const char *uuid_of(pool *memory, nvml_handle handle)
{
    char uuid[96] = "";
    return core.uuid(handle, uuid, sizeof uuid - 1) ? NULL : pool_copy(memory, uuid);
}

static bool find_uuid(pool *memory, const char *uuid, nvml_device *device, fault *why)
{
    *device = (nvml_device){.uuid = uuid, .instance = -1};
    unsigned result = core.by_uuid(pool_format(memory, "GPU-%s", uuid), &device->handle),
             instance = 0;
    device->board = device->handle;
    if (result && !core.by_uuid(pool_format(memory, "MIG-%s", uuid), &device->handle)) {
        if (!query.parent || query.parent(device->handle, &device->board))
            device->board = device->handle;
        if (query.instance && !query.instance(device->handle, &instance))
            device->instance = (int)instance;
    } else if (result) {
        return FAIL(why, "NVML has no GPU %s: %s", uuid, core.error_text(result));
    }
    device->board_uuid = uuid_of(memory, device->board);
    return true;
}

bool nvml_find(pool *memory, const char *choice, nvml_device *device, fault *why)
{
    uint64_t index = 0;
    if (!nvml_open(why))
        return false;
    if (choice && !myelin_parse_uint(choice, &index))
        return find_uuid(memory, gpu_bare_uuid(choice), device, why);
    const char *uuid = NULL;
    nvml_handle handle = NULL;
    gpus visible = {0};
    if (cuda_is_installed()) {
        if (!cuda_list(memory, &visible, why))
            return false;
        const gpu *chosen = gpu_choose(visible, choice);
        uuid = chosen ? chosen->uuid : NULL;
    } else if (index <= INT32_MAX && !core.by_index((unsigned)index, &handle)) {
        uuid = uuid_of(memory, handle);
    }
    return uuid ? find_uuid(memory, gpu_bare_uuid(uuid), device, why)
                : FAIL(why, "there is no GPU %s", choice ? choice : "0");
}

static bool answered(nvml_reading *reading, unsigned result)
{
    if (result == NVML_CODE_GPU_LOST || result == NVML_CODE_RESET_REQUIRED)
        reading->fault =
            result == NVML_CODE_GPU_LOST ? "the GPU is lost" : "the GPU requires a reset";
    return !result;
}

#define ASK(reading, function, ...)                                                                \
    (query.function && answered(reading, query.function(__VA_ARGS__)))

static void read_events(pool *memory, nvml_handle board, nvml_reading *reading)
{
    static const char *const by_bit[] = {
        "idle",       "application_clocks", "power_cap",        "hardware_slowdown",
        "sync_boost", "software_thermal",   "hardware_thermal", "power_brake",
        "display",    "board_limit",        "reliability"};
    unsigned long long bits = 0;
    reading->events_known =
        ASK(reading, events, board, &bits) || ASK(reading, old_events, board, &bits);
    for (size_t bit = 0; reading->events_known && bit < 64; bit++)
        if (bits >> bit & 1)
            PUSH(memory, reading->events,
                 bit < COUNT(by_bit) ? by_bit[bit] : pool_format(memory, "bit_%zu", bit));
}

nvml_reading nvml_read_clock(pool *memory, const nvml_device *device)
{
    nvml_reading reading = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, false, {0}, NULL};
    unsigned mhz = 0;
    if (device && ASK(&reading, clock, device->board, NVML_GRAPHICS_CLOCK, &mhz))
        reading.clock_mhz = mhz;
    if (device)
        read_events(memory, device->board, &reading);
    return reading;
}

nvml_settings nvml_read_settings(const nvml_device *device)
{
    nvml_settings settings = {NULL, NAN, NAN, NAN, NAN};
    nvml_reading unused;
    unsigned value = 0;
    if (!device)
        return settings;
    if (ASK(&unused, persistence, device->board, &value))
        settings.persistence = value ? "Enabled" : "Disabled";
    if (ASK(&unused, power_limit, device->board, &value))
        settings.power_limit_w = value / 1e3;
    if (ASK(&unused, set_clock, device->board, NVML_GRAPHICS_CLOCK, &value))
        settings.clock_mhz = value;
    if (ASK(&unused, set_clock, device->board, NVML_MEMORY_CLOCK, &value))
        settings.memory_clock_mhz = value;
    if (ASK(&unused, top_clock, device->board, NVML_GRAPHICS_CLOCK, &value))
        settings.top_clock_mhz = value;
    return settings;
}

double nvml_processes(const nvml_device *device)
{
    /* Given no room, it says how much it needs. */
    unsigned count = 0,
             result = device && query.processes ? query.processes(device->handle, &count, NULL) : 1;
    return !result || result == NVML_CODE_MORE ? (double)count : NAN;
}

double nvml_memory_errors(const nvml_device *device)
{
    nvml_reading unused;
    unsigned long long count = 0;
    return ASK(&unused, memory_errors, device->board, NVML_UNCORRECTED, NVML_SINCE_RESET, &count)
               ? (double)count
               : NAN;
}

nvml_reading nvml_read(pool *memory, const nvml_device *device)
{
    nvml_reading reading = nvml_read_clock(memory, device);
    if (!device)
        return reading;
    nvml_handle board = device->board;
    /* The first version of this call counts reserved memory as used, which nvidia-smi does not. */
    nvml_memory bytes = {.version = NVML_VERSIONED(nvml_memory, 2)};
    if (ASK(&reading, memory, device->handle, &bytes)) {
        reading.used_mib = (double)bytes.used / MIB;
        reading.total_mib = (double)bytes.total / MIB;
    }
    nvml_temperature heat = {NVML_VERSIONED(nvml_temperature, 1), NVML_DIE_SENSOR, 0};
    nvml_utilization busy = {0};
    unsigned value = 0;
    if (ASK(&reading, temperature, board, &heat))
        reading.degrees = heat.degrees;
    else if (ASK(&reading, old_temperature, board, NVML_DIE_SENSOR, &value))
        reading.degrees = value;
    if (ASK(&reading, utilization, device->handle, &busy))
        reading.utilization = busy.gpu;
    if (ASK(&reading, clock, board, NVML_MEMORY_CLOCK, &value))
        reading.memory_clock_mhz = value;
    if (ASK(&reading, power, board, &value))
        reading.watts = value / 1e3;
    return reading;
}
