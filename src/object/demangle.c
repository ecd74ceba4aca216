#include "object/demangle.h"

#include "harness/common/clock.h"
#include "os/child.h"
#include "util/text.h"

#include <string.h>

/* Of one run's arguments. */
enum { COMMAND_BYTES = 100000 };

static bool demangle_batch(pool *memory, strings batch, double timeout_us, names *signatures,
                           fault *error)
{
    child_plan plan = {0};
    strings_append(memory, &plan.command, STRINGS("c++filt", "--no-recurse-limit"));
    strings_append(memory, &plan.command, batch);
    child_result result;
    if (!child_run(memory, &plan, timeout_us, &result, error))
        return false;
    if (result.status)
        return FAIL(error, "c++filt %s", child_ending(memory, result.status));
    strings lines = text_split(memory, result.output.bytes, "\n");
    if (lines.count != batch.count)
        return FAIL(error, "c++filt printed %zu lines for %zu symbols", lines.count, batch.count);
    for (size_t i = 0; i < batch.count; i++)
        names_add(signatures, batch.at[i], lines.at[i]);
    return true;
}

bool demangle(pool *memory, strings symbols, double timeout_us, names *signatures, fault *error)
{
    double deadline_us = myelin_now_us() + timeout_us;
    strings mangled = {0};
    EACH (symbol, symbols)
        if (text_starts(*symbol, "_Z") && !strchr(*symbol, '\n'))
            PUSH(memory, mangled, *symbol);
    strings_sort_unique(&mangled);
    for (size_t first = 0, end = 0; first < mangled.count; first = end) {
        for (size_t bytes = 0; end < mangled.count && bytes < COMMAND_BYTES; end++)
            bytes += strlen(mangled.at[end]);
        if (!demangle_batch(memory, (strings){mangled.at + first, end - first, 0},
                            deadline_us - myelin_now_us(), signatures, error))
            return false;
    }
    return true;
}
