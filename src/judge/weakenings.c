#include "judge/weakenings.h"

#include "contract/looser.h"
#include "util/text.h"

/* It has its reason with it, and expires by itself. */
static void add_accept_entry(pool *memory, weakenings *found, const char *subject,
                             const demands sides[SIDES], const char *name)
{
    accept_settings entry = case_settings_paired(sides[NEW].terms, sides[OLD].terms, name).accept;
    if (entry.relative.given)
        PUSH(memory, *found,
             (weakening){
                 subject,
                 pool_format(memory, "an `accept` entry allows %g%%", entry.relative.number * 100),
                 true, entry.reason.text});
}

weakenings weakenings_of_benchmark(pool *memory, const char *name, const demands sides[SIDES],
                                   strings skipped)
{
    const demands *old = &sides[OLD], *current = &sides[NEW];
    weakenings found = {0};
    strings changes = looser_top(memory, old->terms, current->terms);
    EACH (change, changes)
        PUSH(memory, found, (weakening){.subject = name, .change = *change});
    const names *present = names_of(memory, current->cases), *idle = names_of(memory, skipped),
                *renamed = cases_renamed(memory, current->terms, old->cases, current->cases);
    /* A shard leaves out cases on both sides. */
    selection kept = current->chosen;
    kept.narrow = (strings){0};
    kept.dealer = NULL;
    EACH (each, old->cases) {
        if (!selection_has(&old->chosen, *each))
            continue;
        const char *now = names_get(renamed, *each) ? names_get(renamed, *each) : *each,
                   *subject = pool_format(memory, "%s/%s", name, now),
                   *loss = !names_get(present, now)     ? "the case is gone"
                           : !selection_has(&kept, now) ? "a narrower filter leaves the case out"
                           : names_get(idle, now)       ? "the case now skips"
                                                        : NULL;
        if (loss) {
            PUSH(memory, found, (weakening){.subject = subject, .change = loss});
            continue;
        }
        changes = looser_case(memory, old->terms, *each, current->terms, now);
        EACH (change, changes)
            PUSH(memory, found, (weakening){.subject = subject, .change = *change});
        add_accept_entry(memory, &found, subject, sides, now);
    }
    return found;
}

static const char *group_of(pool *memory, const weakening *each)
{
    return pool_format(memory, "%s\n%s", each->change, each->reason ? each->reason : "");
}

weakenings weakenings_merge(pool *memory, weakenings found, const char *name, size_t cases)
{
    typedef struct {
        size_t count;
        bool is_listed;
    } group;
    names *groups = names_new(memory);
    EACH (each, found) {
        names_add(groups, group_of(memory, each), pool_alloc(memory, 1, sizeof(group)));
        ((group *)names_get(groups, group_of(memory, each)))->count++;
    }
    weakenings merged = {0};
    EACH (each, found) {
        group *own = names_get(groups, group_of(memory, each));
        weakening kept = *each;
        bool is_shared = cases > 1 && own->count == cases && !text_starts(each->change, "the case");
        if (is_shared)
            kept.subject = name;
        if (!is_shared || !own->is_listed)
            PUSH(memory, merged, kept);
        own->is_listed = true;
    }
    return merged;
}
