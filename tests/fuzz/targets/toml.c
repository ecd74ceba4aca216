#include "support.h"

#include "gpu/platform/profile.h"

#include <math.h>

bool fuzz(pool *memory, buffer input)
{
    fault error;
    const profile *read = profile_load(memory, fuzz_file("h.toml", input), &error);
    if (!read)
        return check_refusal(&error, "h.toml");
    /* A ceiling is divided by these, and an infinite one would let anything pass. */
    REQUIRE(isnormal(profile_scale(read)) && isnormal(read->budget_gbps * 1e3));
    check_printing(memory, profile_to_json(memory, read));
    char *text = pool_copy(memory, profile_to_toml(memory, read));
    REQUIRE(profile_load(memory, fuzz_file("again.toml", (buffer){text, strlen(text)}), &error));
    return true;
}
