#include "gpu/platform/vulkan_api.h"
#include "same.h"

#include <vulkan/vulkan_core.h>

SAME_VALUE(VULKAN_APPLICATION_INFO, VK_STRUCTURE_TYPE_APPLICATION_INFO);
SAME_VALUE(VULKAN_INSTANCE_INFO, VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
SAME_VALUE(VULKAN_PROPERTIES, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2);
SAME_VALUE(VULKAN_ID_PROPERTIES, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES);
SAME_VALUE(VULKAN_DRIVER_PROPERTIES, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
SAME_VALUE(VULKAN_1_1, VK_API_VERSION_1_1);
SAME_VALUE(VULKAN_1_2, VK_API_VERSION_1_2);
SAME_VALUE(VULKAN_INTEGRATED, VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU);
SAME_VALUE(VULKAN_CPU, VK_PHYSICAL_DEVICE_TYPE_CPU);
SAME_VALUE(VULKAN_DEVICE_LOCAL, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT);
SAME_SIZE(vulkan_application_info, VkApplicationInfo);
SAME_MEMBER(vulkan_application_info, api, VkApplicationInfo, apiVersion);
SAME_SIZE(vulkan_instance_info, VkInstanceCreateInfo);
SAME_VALUE(offsetof(vulkan_instance_info, application),
           offsetof(VkInstanceCreateInfo, pApplicationInfo));
SAME_SIZE(vulkan_properties, VkPhysicalDeviceProperties2);
SAME_MEMBER(vulkan_properties, api, VkPhysicalDeviceProperties2, properties.apiVersion);
SAME_MEMBER(vulkan_properties, kind, VkPhysicalDeviceProperties2, properties.deviceType);
SAME_MEMBER(vulkan_properties, name, VkPhysicalDeviceProperties2, properties.deviceName);
SAME_SIZE(vulkan_id_properties, VkPhysicalDeviceIDProperties);
SAME_MEMBER(vulkan_id_properties, uuid, VkPhysicalDeviceIDProperties, deviceUUID);
SAME_SIZE(vulkan_driver_properties, VkPhysicalDeviceDriverProperties);
SAME_MEMBER(vulkan_driver_properties, info, VkPhysicalDeviceDriverProperties, driverInfo);
SAME_SIZE(vulkan_memory, VkPhysicalDeviceMemoryProperties);
SAME_MEMBER(vulkan_memory, heap_count, VkPhysicalDeviceMemoryProperties, memoryHeapCount);
SAME_MEMBER(vulkan_memory, heaps[1].flags, VkPhysicalDeviceMemoryProperties, memoryHeaps[1].flags);

#define vulkan_instance_info VkInstanceCreateInfo
#define vulkan_properties VkPhysicalDeviceProperties2
#define vulkan_memory VkPhysicalDeviceMemoryProperties
VULKAN_SYMBOLS(SAME_FUNCTION)

int main(void)
{
    return 0;
}
