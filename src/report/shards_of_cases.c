#include "report/shards_of_cases.h"

#include "contract/shard.h"
#include "judge/overall.h"
#include "report/benchmark.h"
#include "report/gather.h"
#include "util/text.h"

#include <math.h>

typedef struct {
    size_t count;
    const report_part **parts; /* by number, from 1 */
    const report_part *first;
} group;

typedef LIST(group) groups;

/* A matrix may have the same shard for several machines. Each goes with the first group that lacks
 * it. */
static void join(pool *memory, groups *all, const report_part *part, shard own)
{
    EACH (each, *all)
        if (text_is(each->first->title, part->title) && each->count == own.count &&
            !each->parts[own.number]) {
            each->parts[own.number] = part;
            return;
        }
    PUSH(memory, *all,
         (group){own.count, pool_alloc(memory, own.count + 1, sizeof(report_part *)), part});
    all->at[all->count - 1].parts[own.number] = part;
}

static void add_new_texts(pool *memory, strings *into, strings more)
{
    EACH (text, more)
        if (!strings_have(*into, *text))
            PUSH(memory, *into, *text);
}

/* A function is not covered only if no shard has run it. */
static uncovered_functions in_both(pool *memory, uncovered_functions one, uncovered_functions other)
{
    names *known = names_new(memory);
    uncovered_functions kept = {0};
    EACH (each, other)
        names_add(known, each->name, each);
    EACH (each, one)
        if (names_get(known, each->name))
            PUSH(memory, kept, *each);
    return kept;
}

static void add_shard(pool *memory, comparison *whole_run, const comparison *more)
{
    EACH (row, more->cases)
        PUSH(memory, whole_run->cases, *row);
    EACH (row, more->metrics)
        PUSH(memory, whole_run->metrics, *row);
    EACH (row, more->limits)
        PUSH(memory, whole_run->limits, *row);
    EACH (row, more->rejections) {
        bool is_known = false;
        for (size_t i = 0; !row->case_name && i < whole_run->rejections.count; i++)
            is_known |= whole_run->rejections.at[i].reason == row->reason &&
                        !whole_run->rejections.at[i].case_name;
        if (!is_known)
            PUSH(memory, whole_run->rejections, *row);
    }
    doubts_append(memory, &whole_run->doubts, more->doubts);
    add_new_texts(memory, &whole_run->warnings, more->warnings);
    add_new_texts(memory, &whole_run->notes, more->notes);
    whole_run->uncovered = in_both(memory, whole_run->uncovered, more->uncovered);
    whole_run->enforced |= more->enforced;
    whole_run->strict |= more->strict;
    whole_run->fail_on_noisy |= more->fail_on_noisy;
    whole_run->overall.budget = fmin(whole_run->overall.budget, more->overall.budget);
}

static void add_group(pool *memory, const group *one, report *into)
{
    const comparison *first = one->first->compared;
    comparison *merged = pool_alloc(memory, 1, sizeof *merged);
    *merged = (comparison){.benchmark = first->benchmark,
                           .machine = first->machine,
                           .baseline = first->baseline,
                           .git = {first->git[OLD], first->git[NEW]},
                           .baseline_age_days = first->baseline_age_days,
                           .budget = first->budget,
                           .paired = first->paired,
                           .changes = first->changes,
                           .overall = first->overall,
                           .filtered_out = first->filtered_out,
                           .uncovered = first->uncovered};
    for (size_t number = 1; number <= one->count; number++) {
        const comparison *own = one->parts[number] ? one->parts[number]->compared : NULL;
        const char *title =
            pool_format(memory, "%s, shard %zu/%zu", first->benchmark, number, one->count);
        if (own &&
            (own->dealt_cases != first->dealt_cases ||
             !text_is(json_text(own->git[NEW], "commit"), json_text(first->git[NEW], "commit"))))
            report_add_absence(memory, into, title,
                               "it is of another commit, or had other cases to deal out", false);
        else if (own)
            add_shard(memory, merged, own);
        else if ((double)number <= first->dealt_cases)
            report_add_absence(memory, into, title,
                               "it never reported, so some cases may not have run", false);
    }
    merged->overall = overall_of(merged->cases, merged->overall.budget);
    overall_add_doubt(memory, merged);
    report_part made = report_benchmark(memory, merged);
    made.is_merged = true;
    PUSH(memory, into->parts, made);
}

void report_merge_shards(pool *memory, report *self, bool is_whole)
{
    report merged = {0};
    groups all = {0};
    size_t shards = 0;
    EACH (part, self->parts) {
        shard own;
        if (part->compared && part->compared->case_shard &&
            shard_parse(part->compared->case_shard, &own)) {
            join(memory, &all, part, own);
            shards++;
        } else {
            PUSH(memory, merged.parts, *part);
        }
    }
    if (!is_whole && shards == all.count && self->folders.count < 2)
        return;
    EACH (each, all)
        add_group(memory, each, &merged);
    self->parts = merged.parts;
    report_sort(self);
}
