#include "report/document.h"

#include "report/escape.h"
#include "util/text.h"

#include <ctype.h>
#include <string.h>

static const struct {
    const char *label;
    standing tone;
} levels[] = {[REMARK_PROBLEM] = {"problem", STANDING_FAILED},
              [REMARK_DOUBT] = {"doubt", STANDING_WARNING},
              [REMARK_WARNING] = {"warning", STANDING_WARNING},
              [REMARK_NOTE] = {"note", STANDING_NOT_COMPARED}};

const char *remark_label(const remark *said)
{
    return said->label ? said->label : levels[said->level].label;
}

standing remark_tone(const remark *said)
{
    return said->label ? said->tone : levels[said->level].tone;
}

const char *table_cell(pool *memory, const table_row *row, size_t column)
{
    const char *now = row->cells[column], *old = row->old ? row->old[column] : NULL;
    if (!old || !*old || text_is(old, now))
        return now;
    return *now ? pool_format(memory, "%s>%s", old, now) : old;
}

const char *capitalized(pool *memory, const char *text)
{
    char *copy = pool_copy(memory, text);
    *copy = (char)toupper((unsigned char)*copy);
    return copy;
}

const char *marked_up(pool *memory, markup as, const remark *said)
{
    strings lines = text_split(memory, said->text, "\r\n");
    size_t next = 0;
    EACH (line, lines) {
        const char *done = "", *rest = *line;
        for (; next < said->links.count; next++) {
            report_link link = said->links.at[next];
            const char *start = strstr(rest, link.text);
            if (!start)
                break;
            const char *before = pool_slice(memory, rest, (size_t)(start - rest));
            done = pool_format(
                memory, "%s%s%s", done, as.escape(memory, before),
                as.link(memory, as.escape(memory, link.text), escape_url(memory, link.url)));
            rest = start + strlen(link.text);
        }
        *line = pool_format(memory, "%s%s", done, as.escape(memory, rest));
    }
    return text_join(memory, lines, "<br>");
}

report_table table_without_folded(pool *memory, const report_table *table)
{
    report_table kept = *table;
    kept.rows = (__typeof__(kept.rows)){0};
    EACH (row, table->rows) {
        if (row->is_folded)
            kept.more++;
        else
            PUSH(memory, kept.rows, *row);
    }
    return kept;
}

const char *more_of(pool *memory, size_t count, const char *noun)
{
    return pool_format(memory, "%zu more %s%s", count,
                       count != 1 && text_is(noun, "family") ? "familie" : noun, plural(count));
}
