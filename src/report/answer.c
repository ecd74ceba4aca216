#include "report/answer.h"

#include "report/rows.h"
#include "util/text.h"

#include <math.h>

/* Two builds of the same code can differ by this much. */
#define LEAST_CHANGE 0.01

typedef struct {
    size_t count;
    const char *title;
    const compared_case *largest;
} direction;

static void count_in(direction *self, const report_part *part, const compared_case *row)
{
    if (!self->count++ || fabs(row->relative_delta) > fabs(self->largest->relative_delta))
        *self = (direction){self->count, part->title, row};
}

static void describe(pool *memory, const char *word, direction found, strings *parts)
{
    if (found.count)
        PUSH(memory, *parts,
             pool_format(memory, "%s: %s/%s %s%s", word, found.title, found.largest->name,
                         row_change(memory, found.largest->relative_delta),
                         found.count > 1 ? pool_format(memory, " and %zu more", found.count - 1)
                                         : ""));
}

const char *report_answer(pool *memory, const report *self)
{
    direction slower = {0}, faster = {0};
    double low = INFINITY, high = -INFINITY;
    size_t cases = 0;
    EACH (part, self->parts) {
        if (!part->compared || !part->compared->paired)
            continue;
        EACH (row, part->compared->cases) {
            if (!verdict_is_class(row->verdict))
                continue;
            cases++;
            low = fmin(low, row->low);
            high = fmax(high, row->high);
            if (row->low > LEAST_CHANGE)
                count_in(&slower, part, row);
            else if (row->is_faster)
                count_in(&faster, part, row);
        }
    }
    strings parts = {0};
    describe(memory, "slower", slower, &parts);
    describe(memory, "faster", faster, &parts);
    if (parts.count || !cases)
        return cases ? text_join(memory, parts, "; ") : NULL;
    return pool_format(
        memory, "no clear change in %zu case%s%s", cases, plural(cases),
        isfinite(low) && isfinite(high)
            ? pool_format(memory, " (%s to %s)", row_change(memory, low), row_change(memory, high))
            : "");
}
