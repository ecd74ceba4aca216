/* Object files and archives, as they are read to learn what a change reaches. */
#include "support.h"

#include "object/changes.h"

static bool load(pool *memory, linked_code *side)
{
    fault why;
    *side = (linked_code){.pieces = {.memory = memory, .by_key = names_new(memory)},
                          .exported = names_new(memory)};
    return pieces_read(&side->pieces, "in.o", "in.o", &why);
}

bool fuzz(pool *memory, buffer input)
{
    fuzz_file("in.o", input);
    linked_code old, now;
    if (!load(memory, &old))
        return false;
    /* A file does not differ from itself. */
    marks found = {.by_symbol = names_new(memory)};
    fault why;
    REQUIRE(load(memory, &now) && changes_mark(memory, &now, &old, &found, &why));
    REQUIRE(!found.all.count);
    return old.pieces.all.count > 0;
}
