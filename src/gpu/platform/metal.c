/* Metal is an Objective-C interface, reached here through the language's C runtime. */
#include "gpu/platform/gpu.h"

#include "harness/common/symbols.h"

#include <math.h>
#include <stdint.h>

/* objc_msgSend has no one type: it must be called as the method that it stands for. */
/* clang-format off */
#define OBJC_SYMBOLS(X) \
    X(void *, selector, sel_registerName, (const char *)) \
    X(void *, object, objc_msgSend, (void *, void *)) \
    X(void *, element, objc_msgSend, (void *, void *, unsigned long)) \
    X(unsigned long, number, objc_msgSend, (void *, void *)) \
    X(signed char, truth, objc_msgSend, (void *, void *)) \
    X(signed char, responds, objc_msgSend, (void *, void *, void *)) \
    X(void, perform, objc_msgSend, (void *, void *))
/* clang-format on */

typedef struct {
    OBJC_SYMBOLS(MYELIN_SYMBOL_MEMBER)
} objc;

/* Sending a message that an older system lacks would end the process. */
static void *if_known(const objc *send, void *device, const char *method)
{
    void *selector = send->selector(method);
    return send->responds(device, send->selector("respondsToSelector:"), selector) ? selector
                                                                                   : NULL;
}

static gpu describe(pool *memory, const objc *send, void *device, int index)
{
    const char *name =
        send->object(send->object(device, send->selector("name")), send->selector("UTF8String"));
    void *size = if_known(send, device, "recommendedMaxWorkingSetSize"),
         *unified = if_known(send, device, "hasUnifiedMemory");
    return (gpu){.kind = "metal",
                 .index = index,
                 .name = pool_copy(memory, name ? name : "unknown"),
                 .memory_bytes = size ? (double)send->number(device, size) : NAN,
                 .unified_memory = unified && send->truth(device, unified)};
}

bool metal_list(pool *memory, const char *framework, const char *runtime, gpus *found, fault *why)
{
    static const char *const symbols[] = {OBJC_SYMBOLS(MYELIN_SYMBOL_NAME) NULL};
    myelin_reason cause;
    void *metal = myelin_open_library((const char *const[]){framework, NULL}, &cause);
    if (!metal)
        return FAIL(why, "there is no Metal framework; it is part of macOS");
    void *language = myelin_open_library((const char *const[]){runtime, NULL}, &cause);
    void *(*copy_devices)(void) = NULL;
    objc send;
    if (!language || !myelin_load_symbols(language, symbols, &send, &cause) ||
        !myelin_load_symbols(metal, (const char *const[]){"MTLCopyAllDevices", NULL}, &copy_devices,
                             &cause))
        return FAIL(why, "%s", cause.text);

    void *devices = copy_devices();
    unsigned long count = send.number(devices, send.selector("count"));
    for (unsigned long i = 0; i < count; i++)
        PUSH(memory, *found,
             describe(memory, &send, send.element(devices, send.selector("objectAtIndex:"), i),
                      (int)i));
    send.perform(devices, send.selector("release"));
    return count || FAIL(why, "Metal lists no device");
}
