/* Puts a history into words. */
#include "report/trends.h"

#include "report/escape.h"
#include "report/rows.h"
#include "report/trend_plot.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>

/* Later series get a sparkline in place of a plot, which keeps the page small. */
enum { PLOTTED_SERIES = 300, SHOWN_FINDINGS = 6 };

/* A step or the drift. */
typedef struct {
    const trend_change *change;
    standing standing;
} trend_finding;

static int worst_first(const void *left, const void *right)
{
    const trend_finding *a = left, *b = right;
    double x = fabs(a->change->change), y = fabs(b->change->change);
    int order =
        a->standing != b->standing ? (int)a->standing - (int)b->standing : (x < y) - (x > y);
    return order ? order
                 : (a->change->after > b->change->after) - (a->change->after < b->change->after);
}

/* The command that confirms a slowdown, or null. In noise a step can be placed a few commits off,
 * so the range is wider than the step. */
static const char *bisect_command(pool *memory, const history *all, const trend *self,
                                  const trend_finding *found)
{
    size_t margin = self->points.at[found->change->after].is_paired ? 0 : 3,
           first = found->change->before, last = found->change->after + margin;
    const char *good = trend_commit(all, self, first > margin ? first - margin : 0)->id,
               *bad = trend_commit(all, self,
                                   last < self->points.count ? last : self->points.count - 1)
                          ->id;
    if (found->standing != STANDING_FAILED || !text_is(self->of.name, time_metric.name) ||
        !commit_is_hash(good) || !commit_is_hash(bad))
        return NULL;
    return pool_format(memory, "myelin bisect %.12s..%.12s --build build --filter %s", good, bad,
                       escape_shell(memory, self->case_name));
}

static remark remark_on(pool *memory, const history *all, const trend *self,
                        const trend_finding *found)
{
    const trend_change *change = found->change;
    const history_commit *commit = trend_commit(all, self, change->after);
    report_link before = commit_link(memory, all, trend_commit(all, self, change->before)),
                after = commit_link(memory, all, commit);
    bool is_drift = change == &self->drift;
    const char *size = !isinf(change->change) ? row_change(memory, change->change)
                       : change->change > 0   ? "up"
                                              : "down",
               *where = is_drift ? pool_format(memory, "from %s to %s", before.text, after.text)
                                 : pool_format(memory, "at %s", after.text);
    if (!is_drift && commit->date)
        where = pool_format(memory, "%s, %s", where, commit->date);
    if (!is_drift && commit->subject)
        where = pool_format(memory, "%s: %s", where, commit->subject);
    remark said = {REMARK_NOTE, pool_format(memory, "%s %s", is_drift ? "drift" : "step", size),
                   found->standing,
                   .text =
                       pool_format(memory, "%s to %s, %s", trend_value(memory, self, change->from),
                                   trend_value(memory, self, change->to), where)};
    if (is_drift && before.url)
        PUSH(memory, said.links, before);
    if (after.url)
        PUSH(memory, said.links, after);
    return said;
}

/* Worst first. */
static report_remarks findings_of(pool *memory, const history *all, const trend *self)
{
    LIST(trend_finding) found = {0};
    EACH (step, self->steps)
        PUSH(memory, found, (trend_finding){step, trend_change_standing(self, step)});
    if (self->drift.change != 0)
        PUSH(memory, found,
             (trend_finding){&self->drift, trend_change_standing(self, &self->drift)});
    report_remarks remarks = {0};
    if (!found.count)
        return remarks;
    qsort(found.at, found.count, sizeof *found.at, worst_first);
    EACH (each, found) {
        remark said = remark_on(memory, all, self, each);
        const char *command = each == found.at ? bisect_command(memory, all, self, each) : NULL;
        if (command)
            PUSH(memory, said.paste, (paste_line){"To confirm it", command});
        PUSH(memory, remarks, said);
    }
    return remarks;
}

static const char *summary_of(pool *memory, const trend *self)
{
    return pool_format(memory, "%s now, over %zu commit%s%s%s%s",
                       trend_value(memory, self, self->fitted.at[self->fitted.count - 1].value),
                       self->points.count, plural(self->points.count), self->machine ? " on " : "",
                       self->machine ? self->machine : "",
                       self->configuration ? pool_format(memory, " (%s)", self->configuration)
                                           : "");
}

static standing standing_of(const trend *self)
{
    return self->harm > 0   ? STANDING_FAILED
           : self->harm < 0 ? STANDING_PASSED
                            : STANDING_NOT_COMPARED;
}

static report_document document_of(pool *memory, const history *self)
{
    report_document made = {standing_of(self->trends.at[0]), "myelin history",
                            .overview = {"Series", "Trend", "Changes", "Level"}};
    size_t worse = 0;
    EACH (each, self->trends) {
        report_section shown = {standing_of(*each),
                                (*each)->name,
                                .summary = summary_of(memory, *each),
                                .figure = trend_figure(memory, self, *each),
                                .remarks = findings_of(memory, self, *each),
                                .most_remarks = SHOWN_FINDINGS};
        if (made.sections.count >= PLOTTED_SERIES)
            shown.figure.draw = NULL;
        PUSH(memory, made.sections, shown);
        worse += (*each)->harm > 0;
    }
    made.headline =
        pool_format(memory, "%zu of %zu series got worse, over %zu commit%s", worse,
                    self->trends.count, self->commits.count, plural(self->commits.count));
    EACH (warning, self->warnings)
        PUSH(memory, made.remarks, (remark){REMARK_WARNING, .text = *warning});
    return made;
}

void trends_text(const report_target *to, const history *self)
{
    report_document shown = document_of(to->memory, self);
    render_text(to, &shown);
}

void trends_markdown(const report_target *to, const history *self)
{
    report_document shown = document_of(to->memory, self);
    render_markdown(to, &shown);
}

void trends_html(const report_target *to, const history *self)
{
    report_document shown = document_of(to->memory, self);
    render_html(to, &shown);
}

#define FORMAT_ROW(name) {#name, trends_##name},
static const struct {
    const char *name;
    trends_format *render;
} formats[] = {TRENDS_FORMATS(FORMAT_ROW)};

strings trends_format_names(pool *memory)
{
    strings all = {0};
    for (size_t i = 0; i < COUNT(formats); i++)
        PUSH(memory, all, formats[i].name);
    return all;
}

trends_format *trends_format_named(pool *memory, const char *name, fault *error)
{
    size_t index = 0;
    return format_choose(memory, trends_format_names(memory), name, &index, error)
               ? formats[index].render
               : NULL;
}
