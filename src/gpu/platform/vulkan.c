#include "gpu/platform/gpu.h"

#include "gpu/platform/vulkan_api.h"
#include "harness/common/cuda_driver.h"

#include <math.h>

typedef struct {
    VULKAN_SYMBOLS(MYELIN_SYMBOL_MEMBER)
} vulkan;

enum { MOST_DEVICES = 64 };

static gpu describe(pool *memory, const vulkan *api, vulkan_device device, int index)
{
    vulkan_properties basic = {.type = VULKAN_PROPERTIES};
    vulkan_id_properties identity = {.type = VULKAN_ID_PROPERTIES};
    vulkan_driver_properties driver = {.type = VULKAN_DRIVER_PROPERTIES};
    /* A device may be asked only for the structures that its version has. */
    api->properties(device, &basic);
    basic.next = basic.api >= VULKAN_1_1 ? &identity : NULL;
    identity.next = basic.api >= VULKAN_1_2 ? &driver : NULL;
    api->properties(device, &basic);

    gpu found = {.kind = "vulkan",
                 .index = index,
                 .name = pool_format(memory, "%.256s", basic.name),
                 .memory_bytes = NAN,
                 .unified_memory = basic.kind == VULKAN_INTEGRATED || basic.kind == VULKAN_CPU,
                 .software = basic.kind == VULKAN_CPU};
    if (basic.api >= VULKAN_1_1)
        found.uuid = pool_copy(memory, myelin_uuid_of(identity.uuid).text);
    if (*driver.name)
        found.driver = pool_format(memory, "%.256s %.256s", driver.name, driver.info);
    vulkan_memory heaps = {0};
    api->memory(device, &heaps);
    for (size_t i = 0; i < heaps.heap_count && i < COUNT(heaps.heaps); i++)
        if (heaps.heaps[i].flags & VULKAN_DEVICE_LOCAL)
            found.memory_bytes = fmax(found.memory_bytes, (double)heaps.heaps[i].size);
    return found;
}

bool vulkan_list(pool *memory, gpus *found, fault *why)
{
    static const char *const names[] = {"libvulkan.so.1", "libvulkan.so", NULL};
    static const char *const symbols[] = {VULKAN_SYMBOLS(MYELIN_SYMBOL_NAME) NULL};
    vulkan api;
    myelin_reason cause;
    void *library = myelin_open_library(names, &cause);
    if (!library || !myelin_load_symbols(library, symbols, &api, &cause))
        return FAIL(why, "%s", cause.text);

    vulkan_application_info application = {
        .type = VULKAN_APPLICATION_INFO, .name = "myelin", .api = VULKAN_1_2};
    vulkan_instance_info info = {.type = VULKAN_INSTANCE_INFO, .application = &application};
    vulkan_instance instance = NULL;
    int result = api.create(&info, NULL, &instance);
    if (result < 0)
        return FAIL(why, "vkCreateInstance failed with %d: no usable driver is installed", result);
    vulkan_device devices[MOST_DEVICES];
    uint32_t count = MOST_DEVICES;
    result = api.enumerate(instance, &count, devices);
    for (uint32_t i = 0; result >= 0 && i < count; i++)
        PUSH(memory, *found, describe(memory, &api, devices[i], (int)i));
    api.destroy(instance, NULL);
    if (result < 0)
        return FAIL(why, "vkEnumeratePhysicalDevices failed with %d: no driver found its device",
                    result);
    return count || FAIL(why, "the drivers list no device");
}
