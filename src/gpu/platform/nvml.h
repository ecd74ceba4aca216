/* GPU telemetry. CUDA and NVML number devices differently, so they are joined by UUID. */
#pragma once

#include "gpu/platform/gpu.h"

typedef struct {
    struct nvmlDevice_st *handle;
    struct nvmlDevice_st *board; /* the whole GPU, which has a MIG instance's sensors */
    const char *uuid;            /* without a prefix */
    const char *board_uuid;      /* with one, as nvidia-smi takes it */
    int instance;                /* the GPU instance of a MIG device, else -1 */
} nvml_device;

/* `choice` is an index or a UUID, or null for the first device. Indices are CUDA's, so they follow
 * CUDA_VISIBLE_DEVICES; only where libcuda is not installed are they NVML's. */
bool nvml_find(pool *memory, const char *choice, nvml_device *device, fault *why);

/* A value that the device does not report is NaN. */
typedef struct {
    double used_mib, total_mib, degrees, utilization, clock_mhz, memory_clock_mhz, watts;
    bool events_known;
    strings events;    /* why the clocks are held down */
    const char *fault; /* null unless the GPU is lost or needs a reset */
} nvml_reading;

/* With a null `device`, nothing is known. */
nvml_reading nvml_read(pool *memory, const nvml_device *device);

/* Only `clock_mhz` and the events: cheap enough to ask after every sample. */
nvml_reading nvml_read_clock(pool *memory, const nvml_device *device);

/* How the device is set up. One query that fails leaves only its own value unknown. */
typedef struct {
    const char *persistence;
    double power_limit_w, clock_mhz, memory_clock_mhz, top_clock_mhz;
} nvml_settings;

nvml_settings nvml_read_settings(const nvml_device *device);

/* The number of processes that have a compute context on it, or NaN. */
double nvml_processes(const nvml_device *device);

/* Null when unknown. */
const char *nvml_driver_version(pool *memory);

/* The uncorrectable ECC errors since the driver was loaded. NaN for a GPU with no ECC. */
double nvml_memory_errors(const nvml_device *device);
