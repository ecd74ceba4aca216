/* Stands in for both Metal and the Objective-C runtime, with two devices. The second is from an
 * old system, and like a real object it aborts on a message that it does not know. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    uintptr_t bytes;
} device;

static device devices[] = {{"Stand-in M3", (uintptr_t)24 << 30}, {"Stand-in Radeon", 0}};
static char array;
int releases;

void *MTLCopyAllDevices(void)
{
    return &array;
}

const char *sel_registerName(const char *name)
{
    return name;
}

uintptr_t objc_msgSend(void *receiver, const char *selector, uintptr_t argument)
{
    const device *asked = receiver;
    if (receiver == &array && strcmp(selector, "count") == 0)
        return 2;
    if (receiver == &array && strcmp(selector, "objectAtIndex:") == 0)
        return (uintptr_t)&devices[argument];
    if (receiver == &array && strcmp(selector, "release") == 0)
        return (uintptr_t)++releases;
    if (receiver == &array)
        abort();
    if (strcmp(selector, "name") == 0)
        return (uintptr_t)asked;
    if (strcmp(selector, "UTF8String") == 0)
        return (uintptr_t)asked->name;
    if (strcmp(selector, "respondsToSelector:") == 0)
        return asked->bytes != 0;
    if (asked->bytes && strcmp(selector, "recommendedMaxWorkingSetSize") == 0)
        return asked->bytes;
    if (asked->bytes && strcmp(selector, "hasUnifiedMemory") == 0)
        return 1;
    abort();
}
