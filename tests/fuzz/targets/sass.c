/* What nvdisasm, cuobjdump and c++filt print. */
#include "support.h"

#include "gpu/kernels/listing.h"
#include "gpu/kernels/title.h"

bool fuzz(pool *memory, buffer input)
{
    listing *read = listing_new(memory);
    strings lines = text_split(memory, input.bytes, "\n");
    EACH (line, lines) {
        listing_take_attribute(read, *line);
        REQUIRE(*title_parse(memory, "k", *line)->name);
    }
    EACH (line, lines)
        listing_take_code(read, *line);
    kernel_facts facts;
    if (!listing_facts(read, "k", &facts))
        return false;
    REQUIRE(facts.doubles <= facts.instructions && facts.read_only_loads <= facts.loads);
    return true;
}
