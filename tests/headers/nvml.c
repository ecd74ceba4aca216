#include "gpu/platform/nvml_api.h"
#include "same.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <nvml.h>

/* Older headers lack some of the calls. */
#if NVML_API_VERSION >= 13
SAME_VALUE(NVML_VERSIONED(nvml_memory, 2), nvmlMemory_v2);
SAME_MEMBER(nvml_memory, total, nvmlMemory_v2_t, total);
SAME_MEMBER(nvml_memory, used, nvmlMemory_v2_t, used);
SAME_VALUE(NVML_VERSIONED(nvml_temperature, 1), nvmlTemperature_v1);
SAME_MEMBER(nvml_temperature, sensor, nvmlTemperature_t, sensorType);
SAME_MEMBER(nvml_temperature, degrees, nvmlTemperature_t, temperature);
SAME_SIZE(nvml_utilization, nvmlUtilization_t);
SAME_MEMBER(nvml_utilization, gpu, nvmlUtilization_t, gpu);
SAME_VALUE(NVML_CODE_MORE, NVML_ERROR_INSUFFICIENT_SIZE);
SAME_VALUE(NVML_CODE_GPU_LOST, NVML_ERROR_GPU_IS_LOST);
SAME_VALUE(NVML_CODE_RESET_REQUIRED, NVML_ERROR_RESET_REQUIRED);
SAME_VALUE(NVML_GRAPHICS_CLOCK, NVML_CLOCK_GRAPHICS);
SAME_VALUE(NVML_MEMORY_CLOCK, NVML_CLOCK_MEM);
SAME_VALUE(NVML_DIE_SENSOR, NVML_TEMPERATURE_GPU);

#define nvml_memory nvmlMemory_v2_t
#define nvml_temperature nvmlTemperature_t
#define nvml_utilization nvmlUtilization_t
NVML_CORE_SYMBOLS(SAME_FUNCTION)
NVML_QUERY_SYMBOLS(SAME_FUNCTION)
#endif

int main(void)
{
    return NVML_API_VERSION >= 13 ? 0 : 77;
}
