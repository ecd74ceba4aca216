/* The values that a body reports about its work. */
#include "harness/entry.h"

#include "common/wire.h"
#include "harness/memory.h"

#include <math.h>
#include <string.h>

void myelin_counter_(myelin_entry *entry, const char *name, double value)
{
    if (!name || !*name || strlen(name) > MYELIN_WIRE_TEXT) {
        myelin_fail_(entry, "myelin_counter() needs a name of 1 to %d bytes", MYELIN_WIRE_TEXT);
        return;
    }
    size_t index = 0;
    while (index < entry->counter_count && strcmp(entry->counters[index].name, name) != 0)
        index++;
    if (index == MYELIN_MOST_COUNTERS) {
        myelin_fail_(entry, "the body sets more counters than the limit of %d",
                     MYELIN_MOST_COUNTERS);
        return;
    }
    if (index == entry->counter_count) {
        entry->counters = myelin_resize(entry->counters, (index + 1) * sizeof *entry->counters);
        entry->counters[entry->counter_count++].name = myelin_copy(name);
    }
    entry->counters[index].value = value;
}

void myelin_entry_check_counters(myelin_entry *entry)
{
    for (size_t i = 0; i < entry->counter_count && entry->outcome == MYELIN_OK; i++)
        if (!isfinite(entry->counters[i].value))
            myelin_fail_(entry, "the counter '%s' is %g, and must be a finite number",
                         entry->counters[i].name, entry->counters[i].value);
}
