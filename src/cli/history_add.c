#include "cli/commands.h"

#include "cli/console.h"
#include "history/intake.h"
#include "history/remote.h"

int command_history_add(pool *memory, const options *given, fault *error)
{
    if (!given->operands.count && !given->push)
        return TROUBLE(error, "usage: myelin history add RESULT... [--push REMOTE]");
    history_store store;
    intake taken = {.store = &store, .revision = given->commit};
    size_t fresh = 0;
    if (!store_open(memory, ".", &store, error) || !intake_read(&taken, given->operands, error))
        return EXIT_TROUBLE;
    EACH (remark_text, taken.remarks)
        console_say("%s", *remark_text);
    if (given->operands.count && !taken.runs)
        return TROUBLE(error, "there is no measurement to add in %s",
                       text_some(memory, given->operands, 5));
    if (taken.runs && !store_add(&store, taken.files, &fresh, error))
        return EXIT_TROUBLE;
    if (taken.runs)
        printf("added %zu result%s to " HISTORY_REF "%s\n", fresh, plural(fresh),
               fresh < taken.runs
                   ? pool_format(memory, "; %zu had been added before", taken.runs - fresh)
                   : "");
    if (given->push && !remote_push(&store, given->push, error))
        return EXIT_TROUBLE;
    if (given->push)
        puts("the remote has all of this clone's history");
    return EXIT_PASSED;
}
