/* The JSON beside a kernel in Triton's cache, and after a form feed the kernel's own code. */
#include "support.h"

#include "gpu/kernels/triton.h"

bool fuzz(pool *memory, buffer input)
{
    size_t split = strcspn(input.bytes, "\f");
    fuzz_file("k.json", (buffer){input.bytes, split});
    fuzz_file("k.ttir", (buffer){input.bytes + split, input.size - split});
    shipped_kernel kernel = {.capability = 90, .shared_bytes = 1024};
    fault error;
    if (!triton_describe(memory, "k.cubin", &kernel, &error))
        return check_refusal(&error, "k.json");
    REQUIRE(kernel.variant && kernel.most_threads > 0 && kernel.shared_bytes >= 1024);
    return true;
}
