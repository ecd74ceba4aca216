/* A suite for each result. Its first test is the result's own verdict, so a suite fails exactly
 * when CTest's test did. */
#include "report/formats.h"

#include "report/escape.h"
#include "util/names.h"
#include "util/text.h"

#include <math.h>

typedef struct {
    const char *suite, *name;
    standing ending;
    double time_us;
    strings lines;
} test_case;

static void add_message(pool *memory, strings *lines, const char *text)
{
    strings_append(memory, lines, text_split(memory, text, "\r\n"));
}

static void add_remark(pool *memory, strings *lines, const remark *said)
{
    add_message(memory, lines, said->text);
    EACH (line, said->causes)
        add_message(memory, lines, *line);
    EACH (line, said->details)
        add_message(memory, lines, *line);
    EACH (each, said->paste) {
        PUSH(memory, *lines, pool_format(memory, "%s:", each->purpose));
        PUSH(memory, *lines, each->line);
    }
}

static void print_test(const report_target *to, test_case test)
{
    pool *memory = to->memory;
    fprintf(to->out, "    <testcase classname=\"%s\" name=\"%s\" time=\"%.9f\">",
            escape_xml(memory, test.suite), escape_xml(memory, test.name),
            fmax(test.time_us, 0) / 1e6);
    EACH (line, test.lines)
        *line = escape_xml(memory, *line);
    /* GitLab shows a failure's body, and other tools its message. */
    const char *brief = text_join(memory, test.lines, "; "),
               *body = text_join(memory, test.lines, "\n");
    if (test.ending == STANDING_FAILED)
        fprintf(to->out, "<failure message=\"%s\">%s</failure>", brief, body);
    else if (test.ending == STANDING_SKIPPED)
        fprintf(to->out, "<skipped message=\"%s\">%s</skipped>", brief, body);
    else
        fprintf(to->out, "<system-out>%s</system-out>", body);
    fputs("</testcase>\n", to->out);
}

static standing ending_of(const report_part *part, const report_row *row)
{
    if (row->compared->verdict == VERDICT_SKIPPED)
        return STANDING_SKIPPED;
    bool counts = row->compared->verdict == VERDICT_DID_NOT_RUN ||
                  (part->compared->enforced && row->standing == STANDING_FAILED);
    return counts ? STANDING_FAILED : STANDING_PASSED;
}

/* One that was not held to anything must not look like a test that passed. */
static standing metric_ending(const report_part *part, const report_row *row)
{
    return verdict_is_class(row->compared->verdict) ? ending_of(part, row) : STANDING_SKIPPED;
}

static const char *row_text(pool *memory, const report_row *row)
{
    return row->compared->reason
               ? pool_format(memory, "%s: %s", row->verdict, row->compared->reason)
               : pool_format(memory, "%s: %s -> %s (%s)", row->verdict, row->old, row->current,
                             row->change);
}

/* Its problems and whatever has a line to paste, or else its tally. */
static strings verdict_lines(pool *memory, const report_part *part)
{
    strings lines = {0};
    EACH (said, part->remarks)
        if (said->level < REMARK_WARNING || said->paste.count)
            add_remark(memory, &lines, said);
    if (!lines.count)
        PUSH(memory, lines, part->tally);
    lines.at[0] = pool_format(memory, "%s: %s", part->words, lines.at[0]);
    return lines;
}

static void print_suite(const report_target *to, const char *suite, const report_part *part)
{
    pool *memory = to->memory;
    size_t counts[STANDING_PASSED + 1] = {0};
    counts[part->standing]++;
    EACH (row, part->rows)
        counts[ending_of(part, row)]++;
    EACH (row, part->metrics)
        counts[metric_ending(part, row)]++;
    fprintf(to->out, "  <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" skipped=\"%zu\">\n",
            escape_xml(memory, suite), part->rows.count + part->metrics.count + 1,
            counts[STANDING_FAILED], counts[STANDING_SKIPPED]);
    print_test(to, (test_case){suite, "verdict", part->standing, 0, verdict_lines(memory, part)});
    names *problems = names_new(memory);
    EACH (said, part->remarks)
        if (said->case_name && said->level == REMARK_PROBLEM)
            names_add(problems, said->case_name, said);
    EACH (row, part->rows) {
        test_case test = {suite, row->name, ending_of(part, row),
                          .time_us = row->compared->side[NEW].median};
        add_message(memory, &test.lines, row_text(memory, row));
        const remark *said = names_get(problems, row->name);
        if (said)
            add_remark(memory, &test.lines, said);
        print_test(to, test);
    }
    EACH (row, part->metrics) {
        test_case test = {suite, row->name, .ending = metric_ending(part, row)};
        add_message(memory, &test.lines,
                    pool_format(memory, "%s; %s is better", row_text(memory, row), row->last));
        print_test(to, test);
    }
    fputs("  </testsuite>\n", to->out);
}

void report_junit(const report_target *to, const report *self)
{
    pool *memory = to->memory;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"myelin\">\n", to->out);
    if (self->weakenings.count) {
        /* In a strict run, it is the verdict of their result that fails. */
        fprintf(to->out,
                "  <testsuite name=\"weakenings\" tests=\"%zu\" failures=\"0\" skipped=\"0\">\n",
                self->weakenings.count);
        EACH (each, self->weakenings) {
            test_case test = {"weakenings", each->subject, .ending = STANDING_WARNING};
            add_message(memory, &test.lines, report_weakening(memory, each));
            print_test(to, test);
        }
        fputs("  </testsuite>\n", to->out);
    }
    EACH (part, self->parts)
        print_suite(to, report_title(memory, self, part), part);
    fputs("</testsuites>\n", to->out);
}
