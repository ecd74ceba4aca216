#include "gpu/kernels/vendor.h"

#include "gpu/kernels/amd.h"
#include "gpu/kernels/amd_chips.h"
#include "gpu/kernels/amd_code.h"
#include "gpu/kernels/listing.h"
#include "gpu/kernels/nvidia.h"
#include "util/text.h"

#include <math.h>

const vendor vendors[VENDORS] = {
    {"gfx", amd_takes, amd_lacks, amd_read, amd_study, amd_occupancy},
    {"", NULL, nvidia_lacks, nvidia_read, listing_study, nvidia_occupancy},
};

const vendor *vendor_of_file(const char *path)
{
    const vendor *each = vendors;
    while (each->takes && !each->takes(path))
        each++;
    return each;
}

static const vendor *vendor_of(const shipped_kernel *kernel)
{
    const vendor *each = vendors;
    while (!text_starts(kernel->arch, each->prefix))
        each++;
    return each;
}

const char *vendors_lack(const workbench *bench)
{
    const char *lack = "";
    for (size_t i = 0; i < VENDORS && lack; i++)
        lack = vendors[i].lacks(bench);
    return lack;
}

bool kernels_study(workbench *bench, shipped_kernels wanted, fault *error)
{
    static const kernel_facts pending; /* so that one that is wanted twice is taken once */
    shipped_kernels own[VENDORS] = {{0}};
    EACH (each, wanted) {
        if ((*each)->facts || !(*each)->home)
            continue;
        (*each)->facts = &pending;
        PUSH(bench->memory, own[vendor_of(*each) - vendors], *each);
    }
    for (size_t i = 0; i < VENDORS; i++)
        if (!vendors[i].study(bench, own[i], error))
            return false;
    return true;
}

double kernel_occupancy(const shipped_kernel *self, double block_size, double dynamic_shared_bytes)
{
    return vendor_of(self)->occupancy(self, block_size,
                                      kernel_own_shared(self) + fmax(dynamic_shared_bytes, 0));
}
