/* What a report for people shows: sections of tables, remarks and figures. Each subject builds one
 * document, and text.c, markdown.c and html.c render any document. All text in it is raw, and may
 * be a user's: only a renderer escapes it. */
#pragma once

#include "util/fault.h"

#include <stdio.h>

typedef struct {
    pool *memory;
    FILE *out;
    bool colour;
} report_target;

/* Worst first. */
typedef enum {
    STANDING_FAILED,
    STANDING_WARNING,
    STANDING_NOT_COMPARED,
    STANDING_SKIPPED,
    STANDING_PASSED
} standing;

/* Prints a picture of `subject` as HTML, or nothing if there is nothing to draw. */
typedef void figure_drawer(const report_target *to, const void *subject);

/* Either function may be null. The sketch is one line of at most `width` characters. */
typedef struct {
    figure_drawer *draw;
    const char *(*sketch)(pool *memory, const void *subject, size_t width);
    const void *subject;
} report_figure;

/* Worst first. Markdown never folds away a level that comes before REMARK_WARNING. */
typedef enum { REMARK_PROBLEM, REMARK_DOUBT, REMARK_WARNING, REMARK_NOTE } remark_level;

/* A line for the reader to copy, such as a command. No format wraps it or marks it up. */
typedef struct {
    const char *purpose, *line; /* the first is like "To repeat it" */
} paste_line;

typedef struct {
    const char *text, *url;
} report_link;

typedef struct {
    remark_level level;
    const char *label;       /* replaces the level's name; may be null */
    standing tone;           /* the colour of that label */
    const char *text;        /* may have several lines */
    LIST(report_link) links; /* of words in the text, in their order */
    strings causes;          /* of a case's change, a sentence each */
    strings details;         /* lines to show as they are */
    LIST(paste_line) paste;
    report_figure figure;
    place at;              /* what it is about, where that is known */
    const char *case_name; /* may be null */
} remark;

typedef LIST(remark) report_remarks;

enum { MOST_COLUMNS = 7, MOST_PLOTS = 2 };

typedef struct {
    const char *head; /* in lower case, unless it is a unit; null past the last column */
    enum { COLUMN_NUMBER, COLUMN_WORDS, COLUMN_OLD_AND_NEW } kind;
} table_column;

typedef struct {
    const char *head;
    figure_drawer *draw;
} table_plot;

typedef struct {
    standing standing;
    const char *verdict; /* null in every row of a table, or in none */
    const char *name;
    const char *note; /* what HTML says under the name; may be null */
    const char *cells[MOST_COLUMNS];
    const char *const *old; /* by column, for those that have old and new; "" if a side has none */
    const void *subject;    /* of its plots */
    bool is_folded;         /* only HTML has room for it */
} table_row;

typedef struct {
    const char *noun; /* what a row is of, such as "case" */
    table_column columns[MOST_COLUMNS + 1];
    table_plot plots[MOST_PLOTS]; /* all or none; they need verdicts and three columns or more */
    LIST(table_row) rows;
    size_t more;       /* how many rows the document leaves out */
    bool is_html_only; /* as it is too long for a log or a comment */
} report_table;

typedef LIST(report_table) report_tables;

/* Any text but the title may be null. */
typedef struct {
    standing standing;
    const char *title, *short_title;
    const char *words;   /* its verdict */
    const char *summary; /* "1 fail, 5 pass" */
    const char *machine;
    const char *lead; /* the one sentence to read */
    report_figure figure;
    report_tables tables;
    report_remarks remarks;
    size_t most_remarks; /* that text and Markdown's overview show; 0 for all */
    bool is_urgent;      /* HTML folds none of it, and Markdown gives it more room */
} report_section;

typedef struct {
    standing standing;
    const char *title, *headline; /* "myelin" and "1 failed, 2 passed"; text needs neither */
    bool headline_leads;          /* text has it first, and not last */
    LIST(report_section) sections;
    report_remarks remarks; /* about the whole */
    /* If set, Markdown has one table, with a row for each section. These head its title, figure,
     * remarks and summary. */
    const char *overview[4];
} report_document;

void render_text(const report_target *to, const report_document *self);
void render_markdown(const report_target *to, const report_document *self);
void render_html(const report_target *to, const report_document *self);

/* A table by itself, for the terminal. */
void render_text_table(const report_target *to, const report_table *table);

/* The rest is for the renderers. */

/* The class for each standing. */
extern const char *const html_tones[];

NEVER_NULL const char *remark_label(const remark *said);
standing remark_tone(const remark *said);

/* With its folded rows counted among those that are left out. */
report_table table_without_folded(pool *memory, const report_table *table);

/* "1 more case", or "2 more families". */
NEVER_NULL const char *more_of(pool *memory, size_t count, const char *noun);

/* One cell as text. If old and new differ it is "8>16". */
NEVER_NULL const char *table_cell(pool *memory, const table_row *row, size_t column);

NEVER_NULL const char *capitalized(pool *memory, const char *text);

typedef struct {
    const char *(*escape)(pool *memory, const char *text);
    const char *(*link)(pool *memory, const char *escaped_text, const char *escaped_url);
} markup;

/* A remark's text in HTML or Markdown, with its links, and with <br> between its lines. */
NEVER_NULL const char *marked_up(pool *memory, markup as, const remark *said);
