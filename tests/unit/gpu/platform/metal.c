#include "support.h"

#include "gpu/platform/gpu.h"

#include <dlfcn.h>

SUITE(metal);

Test(metal, lists_the_devices_of_a_stand_in_runtime)
{
    const char *fake = FAKES_DIR "/apple/Metal";
    gpus found = {0};
    assert_ok(metal_list(mem, fake, fake, &found, &err));
    cr_assert_eq(found.count, 2);
    cr_assert(text_is(found.at[0].name, "Stand-in M3") && found.at[0].unified_memory &&
              found.at[0].memory_bytes == 24 * 0x1p30);
    cr_assert(found.at[1].index == 1 && !found.at[1].unified_memory &&
              isnan(found.at[1].memory_bytes));
    cr_assert_eq(*(int *)dlsym(dlopen(fake, RTLD_NOW), "releases"), 1);
    assert_refused(metal_list(mem, fake, "libc.so.6", &found, &err), "lacks sel_registerName");
}
