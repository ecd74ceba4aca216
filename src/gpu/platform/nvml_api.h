/* The part of NVML's interface that myelin calls. */
#pragma once

#include "harness/common/symbols.h"

typedef struct nvmlDevice_st *nvml_handle;

typedef struct {
    unsigned version;
    unsigned long long total, reserved, free, used;
} nvml_memory;

typedef struct {
    unsigned gpu, memory;
} nvml_utilization;

typedef struct {
    unsigned version, sensor;
    int degrees;
} nvml_temperature;

#define NVML_VERSIONED(type, number) ((unsigned)sizeof(type) | (unsigned)(number) << 24)

struct nvmlProcessInfo_v2_st;

enum { NVML_CODE_MORE = 7, NVML_CODE_GPU_LOST = 15, NVML_CODE_RESET_REQUIRED = 16 };
enum { NVML_UNCORRECTED = 1, NVML_SINCE_RESET = 0 };
enum { NVML_GRAPHICS_CLOCK = 0, NVML_MEMORY_CLOCK = 2, NVML_DIE_SENSOR = 0 };

/* clang-format off */
#define NVML_CORE_SYMBOLS(X) \
    X(unsigned, init, nvmlInit_v2, (void)) \
    X(const char *, error_text, nvmlErrorString, (unsigned)) \
    X(unsigned, by_index, nvmlDeviceGetHandleByIndex_v2, (unsigned, nvml_handle *)) \
    X(unsigned, by_uuid, nvmlDeviceGetHandleByUUID, (const char *, nvml_handle *)) \
    X(unsigned, uuid, nvmlDeviceGetUUID, (nvml_handle, char *, unsigned))

/* A driver may lack any of these, being too old for one or having dropped its predecessor. */
#define NVML_QUERY_SYMBOLS(X) \
    X(unsigned, driver, nvmlSystemGetDriverVersion, (char *, unsigned)) \
    X(unsigned, parent, nvmlDeviceGetDeviceHandleFromMigDeviceHandle, (nvml_handle, nvml_handle *)) \
    X(unsigned, instance, nvmlDeviceGetGpuInstanceId, (nvml_handle, unsigned *)) \
    X(unsigned, memory, nvmlDeviceGetMemoryInfo_v2, (nvml_handle, nvml_memory *)) \
    X(unsigned, temperature, nvmlDeviceGetTemperatureV, (nvml_handle, nvml_temperature *)) \
    X(unsigned, old_temperature, nvmlDeviceGetTemperature, (nvml_handle, unsigned, unsigned *)) \
    X(unsigned, utilization, nvmlDeviceGetUtilizationRates, (nvml_handle, nvml_utilization *)) \
    X(unsigned, clock, nvmlDeviceGetClockInfo, (nvml_handle, unsigned, unsigned *)) \
    X(unsigned, set_clock, nvmlDeviceGetApplicationsClock, (nvml_handle, unsigned, unsigned *)) \
    X(unsigned, top_clock, nvmlDeviceGetMaxClockInfo, (nvml_handle, unsigned, unsigned *)) \
    X(unsigned, power_limit, nvmlDeviceGetPowerManagementLimit, (nvml_handle, unsigned *)) \
    X(unsigned, persistence, nvmlDeviceGetPersistenceMode, (nvml_handle, unsigned *)) \
    X(unsigned, processes, nvmlDeviceGetComputeRunningProcesses_v3, (nvml_handle, unsigned *, struct nvmlProcessInfo_v2_st *)) \
    X(unsigned, memory_errors, nvmlDeviceGetTotalEccErrors, (nvml_handle, unsigned, unsigned, unsigned long long *)) \
    X(unsigned, power, nvmlDeviceGetPowerUsage, (nvml_handle, unsigned *)) \
    X(unsigned, events, nvmlDeviceGetCurrentClocksEventReasons, (nvml_handle, unsigned long long *)) \
    X(unsigned, old_events, nvmlDeviceGetCurrentClocksThrottleReasons, (nvml_handle, unsigned long long *))
/* clang-format on */
