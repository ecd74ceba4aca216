/* A document for a pull request or a job summary. It stays within their size, and counts what it
 * leaves out. */
#include "report/document.h"

#include "report/escape.h"
#include "util/names.h"
#include "util/text.h"

#include <string.h>

/* A comment on GitHub may have 65,536 characters, and a job summary 1 MiB. */
enum { BYTE_LIMIT = 60000, LEAST_SHARE = 2000, URGENT_SHARE = BYTE_LIMIT / 4 };
enum { LEFT_OUT_BYTES = 80 }; /* for the line that counts what did not fit */
enum { MOST_DETAILS = 40, OPEN_REMARKS = 3, SKETCH_WIDTH = 20 };

static const char *const signs[] = {"\xE2\x9D\x8C", "\xE2\x9A\xA0\xEF\xB8\x8F", "\xE2\x9E\x96",
                                    "\xE2\x9E\x96", "\xE2\x9C\x85"};

typedef struct {
    pool *memory;
    FILE *out;
    size_t used, allowed;
    names *sayers;                /* the titles of the sections that have a remark, by its text */
    LIST(const remark *) repeats; /* the warnings and notes that several sections have */
} page;

static bool fits(page *self, const char *text)
{
    bool room = self->used + strlen(text) <= self->allowed;
    if (room)
        self->used += (size_t)fprintf(self->out, "%s", text);
    return room;
}

static void say_left_out(page *self, size_t count, const char *noun)
{
    if (count)
        self->used +=
            (size_t)fprintf(self->out, "\n%s %s left out; the HTML report has %s.\n",
                            escape_markdown(self->memory, more_of(self->memory, count, noun)),
                            count == 1 ? "is" : "are", count == 1 ? "it" : "them");
}

static const char *link_to(pool *memory, const char *text, const char *url)
{
    return pool_format(memory, "[%s](%s)", text, url);
}

static const char *message(pool *memory, const char *text)
{
    return escape_lines(memory, text, escape_markdown, "<br>");
}

static const char *labelled(pool *memory, const remark *said)
{
    return pool_format(memory, "**%s:** %s", escape_markdown(memory, remark_label(said)),
                       marked_up(memory, (markup){escape_markdown, link_to}, said));
}

/* Details and lines to paste are indented blocks, as no line can end one as it could end a fence.
 */
static const char *remark_text(pool *memory, const remark *said)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    fprintf(out, "- %s\n%s", labelled(memory, said), said->details.count ? "\n" : "");
    for (size_t i = 0; i < said->details.count && i < MOST_DETAILS; i++)
        fprintf(out, "      %s\n",
                escape_lines(memory, said->details.at[i], escape_plain, "\n      "));
    if (said->details.count > MOST_DETAILS)
        fprintf(out, "      and %zu more lines\n", said->details.count - MOST_DETAILS);
    if (said->details.count)
        fputc('\n', out);
    EACH (line, said->causes)
        fprintf(out, "  - why: %s\n", message(memory, *line));
    EACH (each, said->paste)
        fprintf(out, "%s  %s:\n\n      %s\n\n", each == said->paste.at ? "\n" : "",
                escape_markdown(memory, each->purpose), escape_plain(memory, each->line));
    return text_close(memory, &builder);
}

static bool remark_fits(page *self, const char *before, const remark *said)
{
    pool *scratch = pool_new();
    bool room = fits(self, pool_format(scratch, "%s%s", before, remark_text(scratch, said)));
    pool_free(scratch);
    return room;
}

static const char *line_of(pool *memory, strings cells)
{
    return pool_format(memory, "| %s |\n", text_join(memory, cells, " | "));
}

static const char *head_text(pool *memory, const report_table *table)
{
    strings heads = {0}, rules = {0};
    if (table->rows.at[0].verdict)
        PUSH(memory, heads, "Verdict");
    PUSH(memory, heads, escape_markdown(memory, capitalized(memory, table->noun)));
    while (rules.count < heads.count)
        PUSH(memory, rules, "---");
    for (const table_column *column = table->columns; column->head; column++) {
        PUSH(memory, heads, escape_markdown(memory, capitalized(memory, column->head)));
        PUSH(memory, rules, column->kind == COLUMN_WORDS ? "---" : "--:");
    }
    return pool_format(memory, "\n%s|%s|\n", line_of(memory, heads), text_join(memory, rules, "|"));
}

static const char *row_text(pool *memory, const report_table *table, const table_row *row)
{
    strings cells = {0};
    if (row->verdict)
        PUSH(memory, cells,
             pool_format(memory, row->standing == STANDING_FAILED ? "**%s**" : "%s",
                         escape_markdown(memory, row->verdict)));
    PUSH(memory, cells, escape_markdown(memory, row->name));
    for (size_t i = 0; table->columns[i].head; i++)
        PUSH(memory, cells, escape_markdown(memory, table_cell(memory, row, i)));
    return line_of(memory, cells);
}

/* A table with no verdicts only informs, so it is kept as short as a remark's details. */
static void print_table(page *self, const report_table *whole)
{
    report_table kept = table_without_folded(self->memory, whole);
    const report_table *table = &kept;
    size_t shown = 0;
    self->allowed -= LEFT_OUT_BYTES;
    if (table->rows.count && fits(self, head_text(self->memory, table)))
        while (shown < table->rows.count && (table->rows.at[0].verdict || shown < MOST_DETAILS) &&
               fits(self, row_text(self->memory, table, &table->rows.at[shown])))
            shown++;
    say_left_out(self, table->rows.count - shown + table->more, table->noun);
}

static bool can_repeat(const remark *said)
{
    return said->level >= REMARK_WARNING && !said->details.count && !said->causes.count &&
           !said->paste.count;
}

static void find_repeats(page *self, const report_section *section)
{
    EACH (said, section->remarks) {
        if (!can_repeat(said))
            continue;
        names_add(self->sayers, said->text, pool_alloc(self->memory, 1, sizeof(strings)));
        strings *titles = names_get(self->sayers, said->text);
        PUSH(self->memory, *titles, section->short_title ? section->short_title : section->title);
        if (titles->count == 2)
            PUSH(self->memory, self->repeats, said);
    }
}

static bool is_repeated(const page *self, const remark *said)
{
    const strings *titles = names_get(self->sayers, said->text);
    return can_repeat(said) && titles && titles->count > 1;
}

/* Problems are all shown. Of the warnings, and then of the notes, the first few are, and the others
 * are folded away. */
static void print_remarks(page *self, report_remarks remarks)
{
    pool *memory = self->memory;
    LIST(const remark *) folded = {0};
    size_t left_out = 0, shown = 0;
    for (remark_level level = REMARK_PROBLEM; level <= REMARK_NOTE; level++) {
        size_t count = 0;
        EACH (said, remarks) {
            if (said->level != level || is_repeated(self, said))
                continue;
            if (level >= REMARK_WARNING && ++count > OPEN_REMARKS)
                PUSH(memory, folded, said);
            else if (remark_fits(self, shown ? "" : "\n", said))
                shown++;
            else
                left_out++;
        }
    }
    if (folded.count && fits(self, pool_format(memory, "\n<details><summary>%zu more</summary>\n\n",
                                               folded.count))) {
        EACH (said, folded)
            left_out += !remark_fits(self, "", *said);
        self->used += (size_t)fprintf(self->out, "\n</details>\n");
    } else {
        left_out += folded.count;
    }
    say_left_out(self, left_out, "remark");
}

static const char *heading_text(pool *memory, const report_section *section)
{
    const char *title = section->words
                            ? pool_format(memory, "%s: %s", section->title, section->words)
                            : section->title;
    return pool_format(memory, section->summary ? "\n## %s %s\n\n%s\n" : "\n## %s %s\n",
                       signs[section->standing], escape_markdown(memory, title),
                       message(memory, section->summary ? section->summary : ""));
}

/* The tables come first. They leave the remarks what those need of half the share, and each leaves
 * a third of its room to the tables after it. */
static void print_section(page *self, const report_section *section, size_t share)
{
    pool *memory = self->memory;
    size_t end = self->used + share, kept = 0;
    for (size_t i = 0; i < section->remarks.count && kept < share / 2; i++)
        kept += strlen(remark_text(memory, &section->remarks.at[i])) + LEAST_SHARE / 100;
    size_t tables_end = end - (kept < share / 2 ? kept : share / 2);
    self->allowed = end;
    if (section->lead)
        fits(self, pool_format(memory, "\n**%s**\n", message(memory, section->lead)));
    EACH (table, section->tables) {
        bool is_last = table == &section->tables.at[section->tables.count - 1];
        self->allowed = is_last ? tables_end : (self->used + 2 * tables_end) / 3;
        if (!table->is_html_only)
            print_table(self, table);
    }
    self->allowed = end;
    print_remarks(self, section->remarks);
}

static void print_repeats(page *self)
{
    pool *memory = self->memory;
    size_t left_out = 0;
    self->allowed = BYTE_LIMIT + LEAST_SHARE;
    fputs("\n## Said more than once\n\n", self->out);
    EACH (said, self->repeats) {
        remark joined = **said;
        strings titles = *(const strings *)names_get(self->sayers, joined.text);
        strings_sort_unique(&titles);
        joined.text = pool_format(memory, "%s (%s)", joined.text, text_some(memory, titles, 5));
        left_out += !remark_fits(self, "", &joined);
    }
    say_left_out(self, left_out, "remark");
}

static void print_sections(page *self, const report_document *all)
{
    EACH (section, all->sections)
        find_repeats(self, section);
    size_t left = all->sections.count;
    EACH (section, all->sections) {
        self->allowed = BYTE_LIMIT - (section->is_urgent ? URGENT_SHARE : LEAST_SHARE);
        if (!fits(self, heading_text(self->memory, section)))
            break;
        size_t share = (BYTE_LIMIT - self->used) / left--;
        print_section(self, section,
                      section->is_urgent    ? URGENT_SHARE
                      : share > LEAST_SHARE ? share
                                            : LEAST_SHARE);
    }
    say_left_out(self, left, "result");
    if (self->repeats.count && !left)
        print_repeats(self);
}

static const char *overview_row(pool *memory, const report_section *section)
{
    const report_figure *figure = &section->figure;
    strings said = {0};
    EACH (each, section->remarks)
        PUSH(memory, said, labelled(memory, each));
    const char *sketch =
        figure->sketch ? figure->sketch(memory, figure->subject, SKETCH_WIDTH) : "";
    return line_of(
        memory,
        STRINGS(escape_markdown(memory, section->title), escape_markdown(memory, sketch),
                said.count ? text_some(memory, said,
                                       section->most_remarks ? section->most_remarks : said.count)
                           : "none",
                escape_markdown(memory, section->summary ? section->summary : "")));
}

static void print_overview(page *self, const report_document *all)
{
    pool *memory = self->memory;
    strings heads = {0};
    for (size_t i = 0; i < COUNT(all->overview); i++)
        PUSH(memory, heads, escape_markdown(memory, all->overview[i]));
    self->allowed = BYTE_LIMIT;
    fits(self, pool_format(memory, "\n%s|---|---|---|---|\n", line_of(memory, heads)));
    size_t shown = 0;
    while (shown < all->sections.count &&
           fits(self, overview_row(memory, &all->sections.at[shown])))
        shown++;
    say_left_out(self, all->sections.count - shown, "row");
}

void render_markdown(const report_target *to, const report_document *self)
{
    pool *memory = to->memory;
    bool is_overview = self->overview[0];
    page sheet = {memory, to->out, .allowed = URGENT_SHARE, .sayers = names_new(memory)};
    fits(&sheet, pool_format(memory, "# %s%s%s: %s\n", is_overview ? "" : signs[self->standing],
                             is_overview ? "" : " ", escape_markdown(memory, self->title),
                             escape_markdown(memory, self->headline)));
    print_remarks(&sheet, self->remarks);
    if (is_overview)
        print_overview(&sheet, self);
    else
        print_sections(&sheet, self);
}
