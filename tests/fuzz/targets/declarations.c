/* myelin.yaml. */
#include "support.h"

#include "judge/accept.h"

bool fuzz(pool *memory, buffer input)
{
    fault error;
    declared_change change = {.has_base = true};
    const declarations *read = &change.sides[NEW];
    if (!declarations_load(memory, fuzz_file(DECLARATIONS_FILE, input), &change.sides[NEW], &error))
        return check_refusal(&error, DECLARATIONS_FILE);
    EACH (glob, read->shared)
        REQUIRE(**glob != '/' && declarations_cover(memory, read->shared, *glob));
    EACH (glob, read->own)
        REQUIRE(**glob != '/' && !declarations_cover(memory, read->shared, *glob));

    /* Each entry counts in the change that adds it. */
    acceptances counting = accept_in_force(memory, &change);
    EACH (entry, read->accept)
        REQUIRE(*entry->reason && accept_covers(memory, counting, entry->subject, entry->kind));

    /* Once that is merged, the file loosens nothing, and only what is for always counts. */
    change.sides[OLD] = *read;
    REQUIRE(!accept_own_weakenings(memory, &change).count);
    counting = accept_in_force(memory, &change);
    EACH (entry, counting)
        REQUIRE(entry->always);
    return true;
}
