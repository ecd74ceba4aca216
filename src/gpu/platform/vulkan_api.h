/* The part of Vulkan 1.1 that myelin calls. What it never reads is declared as padding. */
#pragma once

#include "harness/common/symbols.h"

#include <stdint.h>

typedef struct VkInstance_T *vulkan_instance;
typedef struct VkPhysicalDevice_T *vulkan_device;
struct VkAllocationCallbacks;

enum {
    VULKAN_APPLICATION_INFO = 0,
    VULKAN_INSTANCE_INFO = 1,
    VULKAN_PROPERTIES = 1000059001,
    VULKAN_ID_PROPERTIES = 1000071004,
    VULKAN_DRIVER_PROPERTIES = 1000196000,
    VULKAN_1_1 = 1 << 22 | 1 << 12,
    VULKAN_1_2 = 1 << 22 | 2 << 12,
    VULKAN_INTEGRATED = 1,
    VULKAN_CPU = 4,
    VULKAN_DEVICE_LOCAL = 1,
};

typedef struct {
    uint32_t type;
    const void *next;
    const char *name;
    uint32_t version;
    const char *engine;
    uint32_t engine_version, api;
} vulkan_application_info;

typedef struct {
    uint32_t type;
    const void *next;
    uint32_t flags;
    const vulkan_application_info *application;
    uint64_t padding[4];
} vulkan_instance_info;

typedef struct {
    uint32_t type;
    void *next;
    uint32_t api, driver, vendor, id, kind;
    char name[256];
    uint8_t padding[548];
} vulkan_properties;

typedef struct {
    uint32_t type;
    void *next;
    uint8_t uuid[16];
    uint8_t padding[32];
} vulkan_id_properties;

typedef struct {
    uint32_t type;
    void *next;
    uint32_t id;
    char name[256], info[256];
    uint8_t padding[4];
} vulkan_driver_properties;

typedef struct {
    uint8_t padding[260];
    uint32_t heap_count;
    struct {
        uint64_t size;
        uint32_t flags;
    } heaps[16];
} vulkan_memory;

/* clang-format off */
#define VULKAN_SYMBOLS(X) \
    X(int, create, vkCreateInstance, (const vulkan_instance_info *, const struct VkAllocationCallbacks *, vulkan_instance *)) \
    X(void, destroy, vkDestroyInstance, (vulkan_instance, const struct VkAllocationCallbacks *)) \
    X(int, enumerate, vkEnumeratePhysicalDevices, (vulkan_instance, uint32_t *, vulkan_device *)) \
    X(void, properties, vkGetPhysicalDeviceProperties2, (vulkan_device, vulkan_properties *)) \
    X(void, memory, vkGetPhysicalDeviceMemoryProperties, (vulkan_device, vulkan_memory *))
/* clang-format on */
