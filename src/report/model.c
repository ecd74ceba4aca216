#include "report/model.h"

#include "util/names.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

void report_settle(report_part *part, outcome decided, outcome effect)
{
    static const standing standings[OUTCOMES] = {[OUTCOME_ERROR] = STANDING_FAILED,
                                                 [OUTCOME_FAILED] = STANDING_FAILED,
                                                 [OUTCOME_UNPROVEN] = STANDING_FAILED,
                                                 [OUTCOME_UNDECIDED] = STANDING_WARNING,
                                                 [OUTCOME_NOT_COMPARED] = STANDING_NOT_COMPARED,
                                                 [OUTCOME_SKIPPED] = STANDING_SKIPPED,
                                                 [OUTCOME_PASSED] = STANDING_PASSED};
    part->outcome = decided;
    part->effect = effect;
    part->standing = standings[effect];
}

static int by_standing(const void *left, const void *right)
{
    const report_part *a = left, *b = right;
    int order = (int)a->standing - (int)b->standing;
    if (!order)
        order = strcmp(a->machine ? a->machine : "", b->machine ? b->machine : "");
    return order ? order : strcmp(a->title, b->title);
}

void report_sort(report *self)
{
    if (self->parts.count)
        qsort(self->parts.at, self->parts.count, sizeof *self->parts.at, by_standing);
}

static size_t count_parts(const report *self, standing which)
{
    size_t count = 0;
    EACH (part, self->parts)
        count += part->standing == which;
    return count;
}

static size_t count_unaccepted(const report *self)
{
    size_t count = 0;
    EACH (each, self->weakenings)
        count += !each->accepted;
    return count;
}

standing report_standing(const report *self)
{
    return count_parts(self, STANDING_FAILED)                              ? STANDING_FAILED
           : count_parts(self, STANDING_WARNING) || count_unaccepted(self) ? STANDING_WARNING
           : count_parts(self, STANDING_NOT_COMPARED)                      ? STANDING_NOT_COMPARED
           : count_parts(self, STANDING_PASSED)                            ? STANDING_PASSED
                                                                           : STANDING_SKIPPED;
}

static const char *headline_of(pool *memory, const report *self)
{
    static const char *const words[] = {"failed", "to look at", "not compared", "skipped",
                                        "passed"};
    strings counts = {0};
    size_t weakened = count_unaccepted(self);
    if (weakened)
        PUSH(memory, counts, pool_format(memory, "%zu weakening%s", weakened, plural(weakened)));
    size_t tally[STANDING_PASSED + 1] = {0}, unproven = 0;
    EACH (part, self->parts)
        ++*(part->outcome == OUTCOME_UNPROVEN ? &unproven : &tally[part->standing]);
    for (standing which = STANDING_FAILED; which <= STANDING_PASSED; which++) {
        if (tally[which])
            PUSH(memory, counts, pool_format(memory, "%zu %s", tally[which], words[which]));
        if (which == STANDING_FAILED && unproven)
            PUSH(memory, counts, pool_format(memory, "%zu unproven", unproven));
    }
    const char *counted = counts.count ? text_join(memory, counts, ", ") : "nothing ran";
    return self->answer ? pool_format(memory, "%s; %s", self->answer, counted) : counted;
}

const char *report_title(pool *memory, const report *self, const report_part *part)
{
    bool machines = false, origins = false;
    EACH (other, self->parts) {
        machines |= part->machine && other->machine && !text_is(part->machine, other->machine);
        origins |= part->origin && !text_is(part->origin, other->origin);
    }
    const char *title =
        machines ? pool_format(memory, "%s on %s", part->title, part->machine) : part->title;
    return origins ? pool_format(memory, "%s [%s]", title, part->origin) : title;
}

void report_add_weakenings(pool *memory, report *self, weakenings found)
{
    names *known = names_new(memory);
    if (found.count)
        EACH (each, self->weakenings)
            names_add(known, report_weakening(memory, each), "");
    EACH (each, found)
        if (!names_get(known, report_weakening(memory, each)))
            PUSH(memory, self->weakenings, *each);
}

const char *report_weakening(pool *memory, const weakening *found)
{
    return pool_format(memory, "%s: %s (%saccepted%s%s)", found->subject, found->change,
                       found->accepted ? "" : "not ", found->reason ? ": " : "",
                       found->reason ? found->reason : "");
}

static report_section weakenings_section(pool *memory, weakenings found)
{
    report_section made = {STANDING_WARNING, "This change weakens the gate", .is_urgent = true};
    EACH (each, found)
        PUSH(memory, made.remarks,
             (remark){REMARK_PROBLEM, "weakened", STANDING_WARNING,
                      .text = report_weakening(memory, each)});
    return made;
}

report_document report_as_document(pool *memory, const report *self)
{
    report_document made = {report_standing(self), "myelin", .headline = headline_of(memory, self),
                            .headline_leads = self->answer != NULL};
    if (self->weakenings.count)
        PUSH(memory, made.sections, weakenings_section(memory, self->weakenings));
    EACH (part, self->parts)
        PUSH(memory, made.sections,
             (report_section){.standing = part->standing,
                              .title = report_title(memory, self, part),
                              .short_title = part->title,
                              .words = part->words,
                              .summary = *part->tally ? part->tally : NULL,
                              .machine = part->machine,
                              .lead = part->lead,
                              .figure = part->figure,
                              .tables = part->tables,
                              .remarks = part->remarks});
    return made;
}
