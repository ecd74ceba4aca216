/* PTX, which is loaded and run. Its kernel is named k, and every parameter points at one
 * allocation. */
#include "support.h"

#include "emulator/body.h"
#include "emulator/cost.h"
#include "emulator/launches.h"
#include "emulator/traffic.h"

enum { SPAN = 1 << 16, DATA = 4096, EFFORT = 20000 };

bool fuzz(pool *memory, buffer input)
{
    static struct caches *caches;
    static uint32_t stamps;
    caches = caches ? caches : caches_new(pool_new());
    device gpu = {{memory, pool_alloc(memory, SPAN, 1), UINT64_C(1) << 32, SPAN},
                  gpu_model_for(86),
                  caches,
                  .stamps = stamps,
                  .budget = EFFORT,
                  .block_limit = EFFORT};
    const allocation *data = heap_allocate(&gpu.memory, DATA, MEMORY_DEVICE);
    module *code = module_new(memory, &gpu.memory);
    fault error;
    kernel_code *kernel =
        module_add(code, input.bytes, &error) ? kernel_load(code, "k", &error) : NULL;
    if (!kernel) {
        REQUIRE(*error.text);
        return false;
    }
    uint64_t *arguments = pool_alloc(memory, kernel->parameter_size / 8 + 1, 8);
    for (size_t i = 0; i <= kernel->parameter_size / 8; i++)
        arguments[i] = data->address;
    launch asked = {kernel, {6, 1, 1}, {20, 2, 1}, 256, (uint8_t *)arguments, 1, true};
    launch_result ran = launcher_run(launcher_new(memory, &gpu), memory, &asked);
    stamps = gpu.stamps;
    REQUIRE(ran.ending ? *ran.why
                       : ran.used.predicted_us >= 2 && ran.used.counts[COUNT_INSTRUCTIONS] >= 12);
    /* Nothing lies before the first allocation. */
    for (const uint8_t *byte = gpu.memory.bytes; byte < gpu.memory.bytes + 512; byte++)
        REQUIRE(!*byte);
    return !ran.ending;
}
