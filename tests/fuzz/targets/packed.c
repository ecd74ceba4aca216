/* Wheels, and the bundles of HIP programs. */
#include "support.h"

#include "gpu/kernels/bundle.h"
#include "gpu/kernels/wheel.h"
#include "util/contents.h"

static bool is_within(buffer part, buffer whole)
{
    return part.bytes >= whole.bytes &&
           part.size <= (size_t)(whole.bytes + whole.size - part.bytes);
}

bool fuzz(pool *memory, buffer input)
{
    bundled_codes codes = {0};
    wheel_members members = {0};
    fault error;
    bool is_taken = bundles_find(memory, input, &codes) && codes.count;
    EACH (each, codes)
        REQUIRE(is_within(each->bytes, input));
    if (!wheel_list(memory, input, &members, &error))
        return is_taken;
    EACH (each, members) {
        REQUIRE(is_within(each->packed, input) && file_remove("member", &error));
        is_taken |= wheel_extract(each, "member", &error);
        REQUIRE((uint64_t)contents_state("member").size <= each->size);
    }
    return is_taken;
}
