#include "history/table.h"

#include "harness/common/number.h"
#include "util/csv.h"
#include "util/names.h"
#include "util/text.h"

#include <string.h>

enum { COMMIT, CASE, VALUE, DATE, MACHINE, BETTER, COLUMNS, REQUIRED = DATE };
enum { MOST_ROWS = 50000000, LONGEST_NUMBER = 64, MOST_TITLE_ROWS = 20 };

static const char *const column_names[] = {"commit", "case", "value", "date", "machine", "better"};

typedef struct {
    pool *memory;
    history *into;
    csv_reader csv;
    size_t width, column[COLUMNS]; /* SIZE_MAX for one that is absent */
    names *commits, *cases;        /* the second leads to a map of machines */
    size_t first_with[2];          /* the first line with a decimal point, and with a comma */
    size_t rows, blanks, first_blank;
} table;

static place here(const table *self)
{
    return (place){self->csv.path, self->csv.line, 0};
}

static bool names_columns(const table *self)
{
    size_t count = 0;
    EACH (text, self->csv.cells)
        for (size_t which = 0; which < REQUIRED; which++)
            count += !strcasecmp(*text, column_names[which]);
    return count > 1;
}

/* A title, a comment or Excel's "sep=;" may come first. */
static bool find_head(table *self, fault *error)
{
    for (size_t rows = 0; rows < MOST_TITLE_ROWS; rows++) {
        self->csv.separator = 0;
        if (!csv_next(&self->csv, error))
            return false;
        if (names_columns(self))
            return true;
        if (!self->csv.cells.count && !rows)
            return FAIL_IN(error, self->csv.path, "is empty");
    }
    return FAIL_IN(error, self->csv.path,
                   "has no first row that names the columns commit, case and value");
}

static bool read_head(table *self, fault *error)
{
    strings cells = self->csv.cells;
    self->width = cells.count;
    for (size_t which = 0; which < COLUMNS; which++) {
        self->column[which] = SIZE_MAX;
        for (size_t i = 0; i < cells.count; i++) {
            if (strcasecmp(cells.at[i], column_names[which]) != 0)
                continue;
            if (self->column[which] != SIZE_MAX)
                return FAIL_AT(error, here(self), "has two columns '%s'", column_names[which]);
            self->column[which] = i;
        }
        if (which < REQUIRED && self->column[which] == SIZE_MAX)
            return FAIL_AT(error, here(self),
                           "has no column '%s'; the first row has to name commit, case and value, "
                           "and it names %.300s",
                           column_names[which], text_some(self->memory, cells, 8));
    }
    return true;
}

static const char *cell(const table *self, size_t which)
{
    return self->column[which] < self->csv.cells.count ? self->csv.cells.at[self->column[which]]
                                                       : "";
}

/* Whether `mark` could part the thousands of `text`, whose whole part ends at `end`. */
static bool is_grouped(const char *text, const char *end, char mark)
{
    size_t lead = strspn(text, "0123456789");
    const char *at = text + lead;
    while (*at == mark && strspn(at + 1, "0123456789") == 3)
        at += 4;
    return lead >= 1 && lead <= 3 && *text != '0' && at == end && at > text + lead;
}

/* Some languages part the thousands with a space, or with a no-break one. */
static const char *without_spaces(const char *text, char joined[LONGEST_NUMBER + 1])
{
    if (strlen(text) > LONGEST_NUMBER || !strpbrk(text, " \xC2\xE2"))
        return text;
    char *out = joined;
    for (const char *at = text; *at; *out++ = *at++) {
        size_t gap = *at == ' '                        ? 1
                     : text_starts(at, "\xC2\xA0")     ? 2
                     : text_starts(at, "\xE2\x80\xAF") ? 3
                                                       : 0;
        at += at > text && strspn(at + gap, "0123456789") == 3 ? gap : 0;
    }
    *out = '\0';
    return joined;
}

/* A spreadsheet writes 1234.5 as its language does: also as 1,234.5 or 1234,5 or 1.234,5. */
static bool read_value(table *self, const char *text, double *value, fault *error)
{
    char joined[LONGEST_NUMBER + 1];
    text = without_spaces(text, joined);
    const char *point = strrchr(text, '.'), *comma = strrchr(text, ','), *end = strchr(text, '\0');
    const char *decimal = !comma || (point && point > comma) ? point : comma;
    bool is_repeated = decimal && strchr(text, *decimal) != decimal;
    char group = (char)(is_repeated ? *decimal : point && comma ? '.' + ',' - *decimal : 0);
    decimal = is_repeated ? NULL : decimal;
    if (decimal && !point && self->csv.separator != ';' && is_grouped(text, end, ','))
        return FAIL_AT(error, here(self),
                       "the comma in '%s' may part thousands or decimals; save the values without "
                       "a thousands separator, and with a decimal point",
                       text);
    char plain[LONGEST_NUMBER + 1], *out = plain;
    for (const char *at = text; *at && end - text <= LONGEST_NUMBER; at++)
        if (*at != group)
            *out++ = (char)(at == decimal ? '.' : *at);
    *out = '\0';
    if ((group && !is_grouped(text, decimal ? decimal : end, group)) ||
        !myelin_parse_real(plain, value))
        return FAIL_AT(error, here(self), "the value '%.80s' is not a number", text);
    if (*value < 0)
        return FAIL_AT(error, here(self), "the value '%s' is negative", text);
    if (decimal && !self->first_with[*decimal == ','])
        self->first_with[*decimal == ','] = self->csv.line;
    return !self->first_with[0] || !self->first_with[1] ||
           FAIL_AT(error, here(self),
                   "line %zu has a decimal point and line %zu a decimal comma, so one of them may "
                   "part thousands; save the values without a thousands separator",
                   self->first_with[0], self->first_with[1]);
}

static uint32_t commit_of(table *self)
{
    const char *id = cell(self, COMMIT), *date = cell(self, DATE);
    const uint32_t *known = names_get(self->commits, id);
    if (known)
        return *known;
    uint32_t *index = pool_alloc(self->memory, 1, sizeof *index);
    *index = (uint32_t)self->into->commits.count;
    PUSH(self->memory, self->into->commits,
         (history_commit){pool_copy(self->memory, id), *date ? pool_copy(self->memory, date) : NULL,
                          NULL});
    names_add(self->commits, self->into->commits.at[*index].id, index);
    return *index;
}

static trend *trend_of(table *self)
{
    pool *memory = self->memory;
    const char *name = cell(self, CASE), *machine = cell(self, MACHINE);
    names *machines = names_get(self->cases, name);
    if (!machines)
        names_add(self->cases, pool_copy(memory, name), machines = names_new(memory));
    trend *found = names_get(machines, machine);
    if (found)
        return found;
    found = pool_alloc(memory, 1, sizeof *found);
    name = pool_copy(memory, name);
    *found =
        (trend){.name = name,
                .case_name = name,
                .machine = *machine ? pool_copy(memory, machine) : NULL,
                .of = {"value", .higher_is_better = !strcasecmp(cell(self, BETTER), "higher")}};
    names_add(machines, *machine ? found->machine : "", found);
    PUSH(memory, self->into->trends, found);
    return found;
}

/* Files that were joined end to end have their first row again. */
static bool is_head(const table *self)
{
    return !strcasecmp(cell(self, VALUE), "value") && !strcasecmp(cell(self, CASE), "case");
}

static bool read_row(table *self, fault *error)
{
    strings cells = self->csv.cells;
    while (cells.count > self->width && !*cells.at[cells.count - 1])
        cells.count--;
    if (cells.count > self->width || cells.count <= self->column[VALUE])
        return FAIL_AT(error, here(self), "has %zu cells, and the first row has %zu%s", cells.count,
                       self->width,
                       cells.count > self->width ? "; put quotes around a cell that has a comma"
                                                 : "; is the file cut short?");
    if (is_head(self))
        return true;
    for (size_t which = COMMIT; which <= CASE; which++)
        if (!*cell(self, which))
            return FAIL_AT(error, here(self), "has no %s", column_names[which]);
    if (!*cell(self, VALUE)) {
        self->first_blank = self->blanks++ ? self->first_blank : self->csv.line;
        return true;
    }
    double value = 0;
    if (!read_value(self, cell(self, VALUE), &value, error))
        return false;
    trend *of = trend_of(self);
    PUSH(self->memory, of->points, (trend_point){value, commit_of(self), false});
    if (++self->rows > MOST_ROWS)
        return FAIL_LIMIT(error, here(self), "has more rows than the limit of %d", MOST_ROWS);
    return self->into->trends.count <= EXPANSION_LIMIT ||
           FAIL_LIMIT(error, here(self), "has more cases than the limit of %d", EXPANSION_LIMIT);
}

static bool is_iso_date(const char *text)
{
    return text && strspn(text, "0123456789") == 4 && text[4] == '-' && strlen(text) >= 10 &&
           text[7] == '-';
}

/* Read backwards, every slowdown would show as a gain. */
static bool check_order(const table *self, fault *error)
{
    EACH (each, self->into->trends) {
        size_t rising = 0, falling = 0;
        for (size_t i = 1; i < (*each)->points.count; i++) {
            const char *before = self->into->commits.at[(*each)->points.at[i - 1].commit].date,
                       *after = self->into->commits.at[(*each)->points.at[i].commit].date;
            int order = is_iso_date(before) && is_iso_date(after) ? strcmp(after, before) : 0;
            rising += order > 0;
            falling += order < 0;
        }
        if (falling > rising && falling > 1)
            return FAIL_IN(error, self->csv.path,
                           "the dates of '%.200s' run backwards; sort the rows oldest first",
                           (*each)->name);
    }
    return true;
}

bool history_from_table(pool *memory, const char *path, history *into, fault *error)
{
    table self = {memory, into, .commits = names_new(memory), .cases = names_new(memory)};
    if (!csv_open(memory, path, &self.csv, error) || !find_head(&self, error) ||
        !read_head(&self, error))
        return false;
    do {
        if (!csv_next(&self.csv, error) || (self.csv.cells.count && !read_row(&self, error)))
            return false;
    } while (self.csv.cells.count);
    if (self.blanks)
        PUSH(memory, into->warnings,
             pool_format(memory, "%s:%zu: has no value, and is passed over; %zu row%s like that",
                         path, self.first_blank, self.blanks, self.blanks > 1 ? "s are" : " is"));
    return self.rows ? check_order(&self, error) : FAIL_IN(error, path, "has no values");
}
