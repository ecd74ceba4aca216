/* What nvdisasm, llvm-objdump and c++filt print. */
#include "support.h"

#include "gpu/kernels/amd_code.h"
#include "gpu/kernels/sass.h"
#include "gpu/kernels/title.h"

static bool check_facts(pool *memory, tally *functions)
{
    kernel_facts facts;
    size_t room = 100;
    if (!tally_facts(functions, memory, "k", &room, &facts))
        return false;
    REQUIRE(facts.all.read_only_loads <= facts.all.loads);
    REQUIRE(facts.looped.instructions <= facts.all.instructions);
    REQUIRE(facts.all.global_known <= facts.all.global_cost && facts.worst_shared_cost <= 32);
    return true;
}

bool fuzz(pool *memory, buffer input)
{
    sass_listing nvidia = sass_start(memory, names_of(memory, STRINGS("k")));
    amd_listing amd = amd_listing_start(memory);
    strings lines = text_split(memory, input.bytes, "\n");
    EACH (line, lines) {
        REQUIRE(*title_parse(memory, "k", *line)->name);
        sass_take_line(&nvidia, *line);
        amd_listing_take_line(&amd, *line);
    }
    bool has_nvidias = check_facts(memory, nvidia.functions);
    return check_facts(memory, amd.functions) || has_nvidias;
}
