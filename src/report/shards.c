#include "report/shards.h"

#include "report/gather.h"
#include "results/run_folder.h"
#include "util/paths.h"
#include "util/text.h"

void report_check_shards(pool *memory, report *self, size_t expected)
{
    bool is_there[MOST_SHARDS + 1] = {0};
    strings unnumbered = {0};
    for (size_t i = 0; !expected && self->folders.count > 1 && i < self->folders.count; i++)
        expected = run_folder_shard(memory, self->folders.at[i]).count;
    for (size_t i = 0; expected && i < self->folders.count; i++) {
        const char *folder = self->folders.at[i];
        shard which = run_folder_shard(memory, folder);
        if (which.count && which.count != expected)
            report_add_absence(memory, self, folder,
                               pool_format(memory, "it is one of %zu shards, and not of %zu",
                                           which.count, expected),
                               false);
        /* A test that never started has left no sign, but the report is written last. */
        if (!file_exists(path_join(memory, folder, "report.md")))
            report_add_absence(memory, self, folder, "its ctest did not finish", false);
        is_there[which.number] = true;
        if (!which.count)
            PUSH(memory, unnumbered, run_folder_id(memory, folder));
    }
    strings_sort_unique(&unnumbered);
    /* Shards of cases that were run by hand have no folders, and have been checked as they were
     * merged. */
    EACH (part, self->parts)
        expected = !self->folders.count && part->is_merged ? 0 : expected;
    for (size_t number = 1, spare = unnumbered.count; number <= expected; number++) {
        if (!is_there[number] && spare)
            spare--;
        else if (!is_there[number])
            report_add_absence(memory, self,
                               unnumbered.count
                                   ? pool_format(memory, "one of %zu shards", expected)
                                   : pool_format(memory, "shard %zu/%zu", number, expected),
                               "it never reported, so some tests may not have run", false);
    }
    report_sort(self);
}
