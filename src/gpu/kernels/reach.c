#include "gpu/kernels/reach.h"

#include "util/text.h"

enum { LATER = 9990 };

static const int gpus[] = {50, 52, 53, 60, 61,  62,  70,  72,  75,  80,  86,
                           87, 88, 89, 90, 100, 103, 107, 110, 120, 121, LATER};

/* Machine code runs on its own generation from its chip on, and so does PTX for a family. Plain PTX
 * runs on all later GPUs too, and either kind on one chip alone if its target ends in "a". */
static gpu_set reach_of_target(const char *name, bool is_ptx)
{
    ptx_target target = {0};
    gpu_set found = 0;
    if (!ptx_target_parse(name, &target))
        return 0;
    /* CUDA 13 has renamed that chip. */
    target.number = target.number == 101 ? 110 : target.number;
    for (size_t i = 0; i < COUNT(gpus); i++)
        if (target.suffix == 'a'
                ? gpus[i] == target.number
                : gpus[i] >= target.number &&
                      (gpus[i] / 10 == target.number / 10 || (is_ptx && !target.suffix)))
            found |= (gpu_set)1 << i;
    return found;
}

gpu_set reach_of(const shipped_kernel *kernel)
{
    gpu_set found = reach_of_target(kernel->arch, false);
    EACH (target, kernel->ptx_targets)
        found |= reach_of_target(*target, true);
    return found;
}

gpu_set reach_wanted(architectures wanted)
{
    gpu_set found = wanted.count ? 0 : ~(gpu_set)0;
    for (size_t i = 0; i < COUNT(gpus); i++)
        EACH (each, wanted)
            found |= (gpu_set)(each->number == gpus[i]) << i;
    return found;
}

const char *reach_text(pool *memory, gpu_set set)
{
    strings named = {0};
    for (size_t i = 0; i < COUNT(gpus); i++)
        if (set >> i & 1)
            PUSH(memory, named,
                 gpus[i] == LATER ? "later GPUs" : pool_format(memory, "sm_%d", gpus[i]));
    if (named.count < 2)
        return text_join(memory, named, "");
    named.count--;
    return pool_format(memory, "%s and %s", text_join(memory, named, ", "), named.at[named.count]);
}
