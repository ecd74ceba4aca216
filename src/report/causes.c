#include "report/causes.h"

#include "report/plots.h"
#include "report/rows.h"
#include "util/text.h"
#include "util/utf8.h"

#include <string.h>

enum { MOST_CAUSES = 3, LONGEST_NAME = 160, LONGEST_PARAMETERS = 40 };

static const char *without_long_parameters(pool *memory, const char *name)
{
    const char *end = strrchr(name, ')'), *start = end;
    for (int depth = 1; end && depth && start > name;) {
        start--;
        depth += (*start == ')') - (*start == '(');
    }
    return end && start > name && end - start > LONGEST_PARAMETERS
               ? pool_format(memory, "%.*s(...%s", (int)(start - name), name, end)
               : name;
}

/* A C++ template's name can run to pages. */
static const char *shortened(pool *memory, const char *name)
{
    size_t length = 0;
    name = without_long_parameters(memory, name);
    while (name[length] && length < LONGEST_NAME)
        length += utf8_length(name + length) ? utf8_length(name + length) : 1;
    return name[length] ? pool_format(memory, "%.*s...", (int)length, name) : name;
}

static const char *code_words(pool *memory, const explained_function *found)
{
    if (found->code_changed == ANSWER_YES)
        return "; its code changed";
    if (found->changed_data)
        return pool_format(memory, "; it reads %s, whose value changed",
                           shortened(memory, found->changed_data));
    return found->code_changed == ANSWER_NO ? "; same code, so look at its input and its callers"
                                            : "";
}

static const char *sentence_for(pool *memory, const explained_function *found, double old_us)
{
    return pool_format(
        memory, "%s%s: %s (%s)%s%s%s", shortened(memory, found->name),
        found->file ? pool_format(memory, " at %s:%.0f", found->file, found->line) : "",
        row_time_change(memory, found->delta_us), row_change(memory, found->delta_us / old_us),
        found->through ? ", mostly in " : "",
        found->through ? shortened(memory, found->through) : "", code_words(memory, found));
}

static const explained_function *guilty_in(const compared_case *row)
{
    const explanation *found = row->explanation;
    return found && found->functions.count && found->functions.at[0].delta_us > 0
               ? found->functions.at
               : NULL;
}

void causes_add(pool *memory, remark *said, const compared_case *row)
{
    const explanation *found = row->explanation;
    if (!found)
        return;
    said->figure = (report_figure){plot_flame, .subject = row};
    for (size_t i = 0; i < found->functions.count && i < MOST_CAUSES; i++)
        PUSH(memory, said->causes,
             sentence_for(memory, &found->functions.at[i], row->side[OLD].median));
    if (!found->functions.count && found->samples > 0)
        PUSH(memory, said->causes, "no function's change stands clear of chance");
    if (found->remark)
        PUSH(memory, said->causes, found->remark);
    const explained_function *guilty = guilty_in(row);
    if (guilty && guilty->code_changed == ANSWER_YES && guilty->file && guilty->line >= 1 &&
        guilty->line < INT32_MAX)
        said->at = (place){guilty->file, (size_t)guilty->line, 0};
}

const char *causes_lead(pool *memory, report_rows rows)
{
    strings guilty = {0};
    EACH (row, rows) {
        const explained_function *found = guilty_in(row->compared);
        const char *name = found ? shortened(memory, found->name) : NULL;
        if (name && row->standing == STANDING_FAILED && !strings_have(guilty, name))
            PUSH(memory, guilty, name);
    }
    return guilty.count
               ? pool_format(memory, "The time went to %s.", text_some(memory, guilty, MOST_CAUSES))
               : NULL;
}
