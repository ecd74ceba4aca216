#include "report/formats.h"

#include "report/causes.h"
#include "report/escape.h"
#include "util/names.h"
#include "util/text.h"

#include <string.h>

/* A comment on GitHub may have 65,536 characters, and a job summary 1 MiB. */
enum { BYTE_LIMIT = 60000, LEAST_SHARE = 2000, MOST_DETAILS = 40, OPEN_REMARKS = 3 };

static const char *const signs[] = {"\xE2\x9D\x8C", "\xE2\x9A\xA0\xEF\xB8\x8F", "\xE2\x9E\x96",
                                    "\xE2\x9E\x96", "\xE2\x9C\x85"};

typedef struct {
    const report_target *to;
    size_t used, allowed;
    names *sayers;                /* the titles of the parts that have a remark, by its text */
    LIST(const remark *) repeats; /* the warnings and notes that several parts have */
} page;

static bool fits(page *self, const char *text)
{
    bool room = self->used + strlen(text) <= self->allowed;
    if (room)
        self->used += (size_t)fprintf(self->to->out, "%s", text);
    return room;
}

/* An indented block, because no line of it can end it as it could end a fence. */
static void print_block(pool *memory, FILE *out, strings lines)
{
    fputc('\n', out);
    for (size_t i = 0; i < lines.count && i < MOST_DETAILS; i++)
        fprintf(out, "      %s\n", escape_plain(memory, lines.at[i]));
    if (lines.count > MOST_DETAILS)
        fprintf(out, "      and %zu more lines\n", lines.count - MOST_DETAILS);
    fputc('\n', out);
}

static const char *remark_text(pool *memory, const remark *said)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    fprintf(out, "- **%s:** %s\n", remark_label(said->level), escape_markdown(memory, said->text));
    if (said->details.count)
        print_block(memory, out, said->details);
    EACH (line, said->causes)
        fprintf(out, "  - why: %s\n", escape_markdown(memory, *line));
    case_commands commands = causes_commands(memory, said);
    EACH (each, commands) {
        fprintf(out, "%s  %s:\n", each == commands.at ? "\n" : "", each->purpose);
        print_block(memory, out, STRINGS(each->line));
    }
    return text_close(memory, &builder);
}

static const char *row_text(pool *memory, const report_row *row, bool with_last)
{
    const char *bold = row->standing == STANDING_FAILED ? "**" : "";
    return pool_format(memory, "| %s%s%s | %s | %s | %s | %s |%s\n", bold, row->verdict, bold,
                       escape_markdown(memory, row->name), row->old, row->current, row->change,
                       with_last ? pool_format(memory, " %s |", row->last) : "");
}

/* `last` heads the last column, or is null for none. Returns how many rows did not fit. */
static size_t print_table(page *self, report_rows rows, const char *before, const char *first,
                          const char *last)
{
    pool *memory = self->to->memory;
    size_t left_out = 0;
    bool has_head =
        rows.count &&
        fits(self,
             pool_format(
                 memory,
                 "%s| Verdict | %s | Baseline | Current | Change |%s\n|---|---|--:|--:|--:|%s\n",
                 before, first, last ? pool_format(memory, " %s |", last) : "",
                 last ? "--:|" : ""));
    EACH (row, rows)
        left_out += left_out || !has_head || !fits(self, row_text(memory, row, last != NULL));
    return left_out;
}

static bool can_repeat(const remark *said)
{
    return said->level != REMARK_PROBLEM && !said->details.count && !said->causes.count &&
           !(said->about && said->about->repeat_command);
}

static void find_repeats(page *self, const report *all)
{
    pool *memory = self->to->memory;
    self->sayers = names_new(memory);
    EACH (part, all->parts) {
        EACH (said, part->remarks) {
            if (!can_repeat(said))
                continue;
            names_add(self->sayers, said->text, pool_alloc(memory, 1, sizeof(strings)));
            strings *titles = names_get(self->sayers, said->text);
            PUSH(memory, *titles, part->title);
            if (titles->count == 2)
                PUSH(memory, self->repeats, said);
        }
    }
}

static bool is_repeated(const page *self, const remark *said)
{
    return can_repeat(said) && ((const strings *)names_get(self->sayers, said->text))->count > 1;
}

/* Problems are all shown. Of the warnings, and then of the notes, the first few are, and the others
 * are folded away. Returns how many did not fit. */
static size_t print_remarks(page *self, const report_part *part)
{
    pool *memory = self->to->memory;
    LIST(const remark *) folded = {0};
    size_t left_out = 0, shown = 0;
    for (remark_level level = REMARK_PROBLEM; level <= REMARK_NOTE; level++) {
        size_t count = 0;
        EACH (said, part->remarks) {
            if (said->level != level || is_repeated(self, said))
                continue;
            if (level != REMARK_PROBLEM && ++count > OPEN_REMARKS)
                PUSH(memory, folded, said);
            else
                left_out += !fits(self, pool_format(memory, "%s%s", shown++ ? "" : "\n",
                                                    remark_text(memory, said)));
        }
    }
    if (!folded.count ||
        !fits(self,
              pool_format(memory, "\n<details><summary>%zu more</summary>\n\n", folded.count)))
        return left_out + folded.count;
    EACH (said, folded)
        left_out += !fits(self, remark_text(memory, *said));
    self->used += (size_t)fprintf(self->to->out, "\n</details>\n");
    return left_out;
}

/* The tables come first, and leave the remarks what they need of half the share. */
static void print_part(page *self, const report_part *part, size_t share)
{
    pool *memory = self->to->memory;
    size_t end = self->used + share, kept = 0, rows = 0;
    for (size_t i = 0; i < part->remarks.count && kept < share / 2; i++)
        kept += strlen(remark_text(memory, &part->remarks.at[i])) + LEAST_SHARE / 100;
    size_t tables_end = end - (kept < share / 2 ? kept : share / 2);
    self->allowed = end;
    if (part->lead)
        fits(self, pool_format(memory, "**%s**\n\n", escape_markdown(memory, part->lead)));
    self->allowed = part->metrics.count ? (self->used + tables_end) / 2 : tables_end;
    rows += print_table(self, part->rows, "", "Case", part->has_intervals ? "Interval" : NULL);
    self->allowed = tables_end;
    rows += print_table(self, part->metrics, "\n", "Metric", "Better");
    self->allowed = end;
    size_t remarks = print_remarks(self, part);
    if (remarks || rows)
        self->used += (size_t)fprintf(
            self->to->out,
            "\n%zu more case%s and %zu more remark%s are left out; the HTML report has them.\n",
            rows, plural(rows), remarks, plural(remarks));
}

static void print_repeats(page *self)
{
    pool *memory = self->to->memory;
    size_t left_out = 0;
    self->allowed = BYTE_LIMIT + LEAST_SHARE;
    fputs("\n## Said more than once\n\n", self->to->out);
    EACH (said, self->repeats) {
        remark joined = **said;
        strings titles = *(const strings *)names_get(self->sayers, joined.text);
        strings_sort_unique(&titles);
        joined.text = pool_format(memory, "%s (%s)", joined.text, text_some(memory, titles, 5));
        left_out += !fits(self, remark_text(memory, &joined));
    }
    if (left_out)
        fprintf(self->to->out, "\n%zu more are left out; the HTML report has them.\n", left_out);
}

static void print_weakenings(page *self, weakenings found)
{
    pool *memory = self->to->memory;
    size_t left_out = 0;
    self->allowed = BYTE_LIMIT / 4;
    fits(self,
         pool_format(memory, "\n## %s This change weakens the gate\n\n", signs[STANDING_WARNING]));
    EACH (each, found)
        left_out +=
            !fits(self, pool_format(memory, "- %s\n",
                                    escape_markdown(memory, report_weakening(memory, each))));
    if (left_out)
        self->used += (size_t)fprintf(
            self->to->out, "\n%zu more are left out; the HTML report has them.\n", left_out);
}

void report_markdown(const report_target *to, const report *self)
{
    pool *memory = to->memory;
    page sheet = {.to = to,
                  .used =
                      (size_t)fprintf(to->out, "# %s myelin: %s\n", signs[report_standing(self)],
                                      report_headline(memory, self))};
    find_repeats(&sheet, self);
    if (self->weakenings.count)
        print_weakenings(&sheet, self->weakenings);
    for (size_t i = 0; i < self->parts.count; i++) {
        const report_part *part = &self->parts.at[i];
        sheet.allowed = BYTE_LIMIT - LEAST_SHARE;
        if (!fits(&sheet, pool_format(memory, "\n## %s %s: %s\n\n%s%s", signs[part->standing],
                                      escape_markdown(memory, report_title(memory, self, part)),
                                      part->words, escape_markdown(memory, part->tally),
                                      *part->tally ? "\n\n" : ""))) {
            fprintf(to->out, "\n%zu more results are left out; the HTML report has them.\n",
                    self->parts.count - i);
            return;
        }
        size_t share = (BYTE_LIMIT - sheet.used) / (self->parts.count - i);
        print_part(&sheet, part, share > LEAST_SHARE ? share : LEAST_SHARE);
    }
    if (sheet.repeats.count)
        print_repeats(&sheet);
}
