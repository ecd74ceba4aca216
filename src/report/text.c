/* A document for a terminal or a log. Only lines to paste are wider than WIDTH. */
#include "report/document.h"

#include "report/escape.h"
#include "util/text.h"
#include "util/utf8.h"

#include <string.h>

enum { WIDTH = 100, GAP = 2, VERDICT_WIDTH = 11, NUMBER_WIDTH = 9, SKETCH_WIDTH = 48 };

static const char *paint(const report_target *to, standing which)
{
    static const char *const colours[] = {"\033[1;31m", "\033[1;33m", "\033[2m", "\033[2m",
                                          "\033[32m"};
    return to->colour ? colours[which] : "";
}

static const char *unpaint(const report_target *to)
{
    return to->colour ? "\033[0m" : "";
}

/* Characters from U+1100 on may be double width; taking them so can only shorten a line. */
static int width_of(const char *character)
{
    return (unsigned char)*character >= 0xE1 ? 2 : 1;
}

/* How many columns the text takes, once it is escaped. */
static int columns(pool *memory, const char *text)
{
    int count = 0;
    for (text = escape_plain(memory, text); *text; text += utf8_length(text))
        count += width_of(text);
    return count;
}

/* How many bytes fit in `room` columns, ending before a space if there is one. */
static size_t fitting(const char *text, int room)
{
    size_t length = 0, space = 0;
    for (int used = 0; text[length] && (used += width_of(text + length)) <= room;) {
        length += utf8_length(text + length);
        if (text[length] == ' ')
            space = length;
    }
    return text[length] && space ? space : length;
}

/* A line that starts with "::" is a command to GitHub's runner. */
static const char *guard(const char *line)
{
    return text_starts(line + strspn(line, " "), "::") ? "\\" : "";
}

/* Prints one line and a newline. `used` columns of it are already written. */
static void wrap(const report_target *to, int used, int indent, const char *text)
{
    text = escape_plain(to->memory, text);
    do {
        used += fprintf(to->out, "%s", guard(text));
        size_t length = fitting(text, WIDTH - used);
        fprintf(to->out, "%.*s\n", (int)length, text);
        text += length + (text[length] == ' ');
        if (*text)
            used = fprintf(to->out, "%*s", indent, "");
    } while (*text);
}

/* Later lines of a message stand behind a bar, so that none can pass for a line of the report. */
static void print_message(const report_target *to, int used, int indent, const char *text)
{
    strings lines = text_split(to->memory, text, "\r\n");
    wrap(to, used, indent, lines.count ? lines.at[0] : "");
    for (size_t i = 1; i < lines.count; i++)
        wrap(to, fprintf(to->out, "    | "), 8, lines.at[i]);
}

typedef struct {
    const table_column *columns;
    int margin, name, cells[MOST_COLUMNS]; /* widths; the first is of all before the name */
} table_layout;

static table_layout lay_out(pool *memory, const report_table *table)
{
    bool has_verdicts = table->rows.at[0].verdict;
    table_layout widths = {table->columns, GAP + (has_verdicts ? VERDICT_WIDTH + GAP : 0),
                           .name = columns(memory, table->noun)};
    int room = WIDTH - widths.margin;
    for (size_t i = 0; table->columns[i].head; i++) {
        int widest = columns(memory, table->columns[i].head);
        if (has_verdicts && widest < NUMBER_WIDTH)
            widest = NUMBER_WIDTH;
        EACH (row, table->rows) {
            int needed = columns(memory, table_cell(memory, row, i));
            widest = needed > widest ? needed : widest;
        }
        widths.cells[i] = widest;
        room -= widest + GAP;
    }
    EACH (row, table->rows) {
        int needed = columns(memory, row->name);
        if (needed > widths.name && needed <= room)
            widths.name = needed;
    }
    return widths;
}

/* A name that is too long for its column gets lines of its own. */
static void print_row(const report_target *to, const table_layout *widths, const table_row *row)
{
    pool *memory = to->memory;
    fprintf(to->out, "%*s", GAP, "");
    if (row->verdict)
        fprintf(to->out, "%s%-*s%s%*s", paint(to, row->standing), VERDICT_WIDTH,
                escape_plain(memory, row->verdict), unpaint(to), GAP, "");
    int spaces = widths->name - columns(memory, row->name);
    if (spaces < 0) {
        wrap(to, widths->margin, widths->margin, row->name);
        spaces = widths->margin + widths->name;
    } else {
        const char *name = escape_plain(memory, row->name);
        spaces -= fprintf(to->out, "%s", row->verdict ? "" : guard(name));
        fputs(name, to->out);
    }
    for (size_t i = 0; widths->columns[i].head; i++) {
        const char *cell = table_cell(memory, row, i), *shown = escape_plain(memory, cell);
        int padding = widths->cells[i] - columns(memory, cell),
            after = widths->columns[i].kind == COLUMN_WORDS ? padding : 0;
        spaces += GAP + padding - after;
        if (*cell)
            fprintf(to->out, "%*s%s%s", spaces, "", guard(shown), shown);
        spaces = (*cell ? 0 : spaces) + after;
    }
    fputc('\n', to->out);
}

void render_text_table(const report_target *to, const report_table *whole)
{
    report_table kept = table_without_folded(to->memory, whole);
    const report_table *table = &kept;
    if (table->rows.count) {
        table_layout widths = lay_out(to->memory, table);
        table_row head = {.verdict = table->rows.at[0].verdict ? "verdict" : NULL,
                          .name = table->noun};
        for (size_t i = 0; table->columns[i].head; i++)
            head.cells[i] = table->columns[i].head;
        print_row(&(report_target){to->memory, to->out, false}, &widths, &head);
        EACH (row, table->rows)
            print_row(to, &widths, row);
    }
    if (table->more)
        fprintf(to->out, table->rows.count ? "  and %zu more\n" : "  --format html lists all %zu\n",
                table->more);
}

static void print_remark(const report_target *to, const remark *said, int margin)
{
    pool *memory = to->memory;
    const char *label = remark_label(said);
    fprintf(to->out, "%*s%s%s:%s ", margin, "", paint(to, remark_tone(said)),
            escape_plain(memory, label), unpaint(to));
    print_message(to, margin + columns(memory, label) + 2, 4, said->text);
    EACH (line, said->causes)
        print_message(to, fprintf(to->out, "    why: "), 9, *line);
    EACH (line, said->details)
        print_message(to, fprintf(to->out, "    | "), 8, *line);
    EACH (each, said->paste) {
        const char *line = escape_plain(memory, each->line);
        print_message(to, fprintf(to->out, "    "), 4, pool_format(memory, "%s:", each->purpose));
        fprintf(to->out, "      %s%s\n", guard(line), line);
    }
}

static void print_section(const report_target *to, const report_section *self)
{
    const char *heading = self->title;
    if (self->words)
        heading = pool_format(to->memory, self->summary ? "%s: %s (%s)" : "%s: %s", heading,
                              self->words, self->summary);
    fputs(paint(to, self->standing), to->out);
    wrap(to, 0, self->words ? 2 : 4, heading);
    fputs(unpaint(to), to->out);
    if (self->figure.sketch)
        wrap(to, fprintf(to->out, "  "), 4,
             self->figure.sketch(to->memory, self->figure.subject, SKETCH_WIDTH));
    if (self->summary && !self->words)
        print_message(to, fprintf(to->out, "  "), 4, self->summary);
    if (self->lead)
        print_message(to, fprintf(to->out, "  "), 4, self->lead);
    EACH (table, self->tables)
        if (!table->is_html_only)
            render_text_table(to, table);
    size_t most = self->most_remarks ? self->most_remarks : self->remarks.count;
    for (size_t i = 0; i < self->remarks.count && i < most; i++)
        print_remark(to, &self->remarks.at[i], 2);
    if (self->remarks.count > most)
        fprintf(to->out, "  and %zu more, which --format html lists\n", self->remarks.count - most);
}

void render_text(const report_target *to, const report_document *self)
{
    size_t verdicts = 0;
    if (self->headline_leads)
        fprintf(to->out, "%s%s%s\n\n", paint(to, self->standing),
                escape_plain(to->memory, self->headline), unpaint(to));
    EACH (each, self->sections) {
        report_target own = {pool_new(), to->out, to->colour};
        if (each != self->sections.at)
            fputc('\n', to->out);
        print_section(&own, each);
        verdicts += each->words != NULL;
        pool_free(own.memory);
    }
    /* The headline of a single verdict would only repeat it. */
    bool has_headline = self->headline && verdicts != 1 && !self->headline_leads;
    if (self->sections.count && (has_headline || self->remarks.count))
        fputc('\n', to->out);
    EACH (said, self->remarks)
        print_remark(to, said, 0);
    if (has_headline)
        fprintf(to->out, "%s%s: %s%s\n", paint(to, self->standing),
                escape_plain(to->memory, self->title), escape_plain(to->memory, self->headline),
                unpaint(to));
}
