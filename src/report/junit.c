/* A suite for each result. Its first test is the result's own verdict, so a suite fails exactly
 * when CTest's test did. */
#include "report/formats.h"

#include "report/causes.h"
#include "report/escape.h"
#include "util/names.h"
#include "util/text.h"

#include <math.h>

/* The name and the message are not yet escaped. */
static void print_test(const report_target *to, const char *suite, const char *name, double time_us,
                       standing ending, const char *message)
{
    fprintf(to->out, "    <testcase classname=\"%s\" name=\"%s\" time=\"%.9f\">", suite,
            escape_xml(to->memory, name), fmax(time_us, 0) / 1e6);
    strings lines = text_split(to->memory, message, "\n");
    EACH (line, lines)
        *line = escape_xml(to->memory, *line);
    /* GitLab shows a failure's body, and other tools its message. */
    const char *brief = text_join(to->memory, lines, "; "),
               *body = text_join(to->memory, lines, "\n");
    if (ending == STANDING_FAILED)
        fprintf(to->out, "<failure message=\"%s\">%s</failure>", brief, body);
    else if (ending == STANDING_SKIPPED)
        fprintf(to->out, "<skipped message=\"%s\"/>", brief);
    else
        fprintf(to->out, "<system-out>%s</system-out>", brief);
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

/* With the function to blame, what the case printed, and how to repeat it. */
static const char *case_text(pool *memory, const report_row *row, const names *remarks)
{
    const remark *said = names_get(remarks, row->name);
    strings lines = {0};
    PUSH(memory, lines, row_text(memory, row));
    if (!said)
        return lines.at[0];
    PUSH(memory, lines, said->text);
    strings_append(memory, &lines, said->causes);
    strings_append(memory, &lines, said->details);
    case_commands commands = causes_commands(memory, said);
    EACH (each, commands)
        PUSH(memory, lines, pool_format(memory, "%s: %s", each->purpose, each->line));
    return text_join(memory, lines, "\n");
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
        EACH (each, self->weakenings)
            print_test(to, "weakenings", each->subject, 0, STANDING_WARNING,
                       report_weakening(memory, each));
        fputs("  </testsuite>\n", to->out);
    }
    EACH (part, self->parts) {
        size_t counts[STANDING_PASSED + 1] = {0};
        counts[part->standing]++;
        EACH (row, part->rows)
            counts[ending_of(part, row)]++;
        EACH (row, part->metrics)
            counts[metric_ending(part, row)]++;
        const char *suite = escape_xml(memory, report_title(memory, self, part)),
                   *problems = report_problems(memory, part);
        fprintf(to->out,
                "  <testsuite name=\"%s\" tests=\"%zu\" failures=\"%zu\" skipped=\"%zu\">\n", suite,
                part->rows.count + part->metrics.count + 1, counts[STANDING_FAILED],
                counts[STANDING_SKIPPED]);
        print_test(to, suite, "verdict", 0, part->standing,
                   pool_format(memory, "%s: %s", part->words, *problems ? problems : part->tally));
        names *remarks = names_new(memory);
        EACH (said, part->remarks)
            if (said->about && said->level == REMARK_PROBLEM)
                names_add(remarks, said->about->name, said);
        EACH (row, part->rows)
            print_test(to, suite, row->name, row->compared->side[NEW].median, ending_of(part, row),
                       case_text(memory, row, remarks));
        EACH (row, part->metrics)
            print_test(to, suite, row->name, 0, metric_ending(part, row),
                       pool_format(memory, "%s; %s is better", row_text(memory, row), row->last));
        fputs("  </testsuite>\n", to->out);
    }
    fputs("</testsuites>\n", to->out);
}
