#include "report/trend_plot.h"

#include "harness/common/number.h"
#include "report/escape.h"
#include "report/rows.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

/* A series that moves by less than this is drawn flat. */
#define LEAST_RANGE 0.05

/* These keep the page small: past them, points share a place, and then have no links. */
enum { MOST_DOTS = 1000, MOST_LINKED_DOTS = 100 };
enum { PLOT_WIDTH = 1000, PLOT_HEIGHT = 140, MARGIN = 10 };

typedef struct {
    const history *all;
    const trend *of;
    double low, high;
} plot;

const char *trend_value(pool *memory, const trend *self, double value)
{
    if (text_is(self->of.unit, time_metric.unit))
        return pool_copy(memory, myelin_time_label(value).text);
    return self->of.exact || text_is(self->of.unit, "B") || fabs(value) >= 1e4
               ? row_amount(memory, self->of.unit, fabs(value) < 1e3 ? value : round(value))
               : pool_format(memory, "%.4g", value);
}

standing trend_change_standing(const trend *self, const trend_change *found)
{
    return (found->change > 0) == self->of.higher_is_better ? STANDING_PASSED : STANDING_FAILED;
}

const history_commit *trend_commit(const history *all, const trend *self, size_t point)
{
    return &all->commits.at[self->points.at[point].commit];
}

bool commit_is_hash(const char *id)
{
    return strlen(id) >= 7 && !id[strspn(id, "0123456789abcdefABCDEF")];
}

report_link commit_link(pool *memory, const history *all, const history_commit *commit)
{
    if (!commit_is_hash(commit->id))
        return (report_link){commit->id, NULL};
    return (report_link){pool_format(memory, "%.12s", commit->id),
                         all->commit_url ? pool_format(memory, "%s%s", all->commit_url, commit->id)
                                         : NULL};
}

/* The lowest and the highest value that are worth drawing; spikes lie beyond. */
static void find_range(plot *drawn)
{
    const trend *self = drawn->of;
    pool *scratch = pool_new();
    size_t stride = self->points.count / 200 + 1, count = (self->points.count - 1) / stride + 1;
    double *values = pool_alloc(scratch, count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = self->points.at[i * stride].value;
    myelin_summary spread = myelin_summarize(values, count); /* which sorts them */
    size_t spikes = count / 25;
    drawn->low = values[spikes];
    drawn->high = values[count - 1 - spikes];
    EACH (corner, self->fitted) {
        drawn->low = fmin(drawn->low, corner->value);
        drawn->high = fmax(drawn->high, corner->value);
    }
    double lacking = fmax(LEAST_RANGE * fabs(spread.median) - (drawn->high - drawn->low), 0);
    drawn->low -= lacking / 2;
    drawn->high += lacking / 2;
    pool_free(scratch);
}

/* Where a value lies in such a range, from 0 to 1. */
static double trend_height(double value, double low, double high)
{
    return fmin(1, fmax(0, high > low ? (value - low) / (high - low) : 0.5));
}

/* Eight heights of block. */
static const char *sketch(pool *memory, const void *subject, size_t width)
{
    const plot *drawn = subject;
    const trend *self = drawn->of;
    size_t count = self->points.count;
    width = count < width ? count : width;
    double *values = pool_alloc(memory, count / width + 1, sizeof *values);
    char *line = pool_alloc(memory, 3 * width + 1, 1);
    for (size_t slot = 0; slot < width; slot++) {
        size_t first = slot * count / width, end = (slot + 1) * count / width;
        for (size_t i = first; i < end; i++)
            values[i - first] = self->points.at[i].value;
        double height = trend_height(myelin_median(values, end - first), drawn->low, drawn->high);
        /* U+2581 to U+2588. A flat line lies in the middle of one of them. */
        snprintf(line + 3 * slot, 4, "\xE2\x96%c", 0x81 + (int)(height * 7.01));
    }
    return line;
}

static double x_of(const plot *self, size_t point)
{
    return ((double)point + 0.5) * PLOT_WIDTH / (double)self->of->points.count;
}

static double y_of(const plot *self, double value)
{
    double room = (self->high - self->low) * MARGIN / PLOT_HEIGHT;
    return PLOT_HEIGHT * (1 - trend_height(value, self->low - room, self->high + room));
}

static const char *href_of(pool *memory, report_link link)
{
    return link.url ? pool_format(memory, " href=\"%s\"", escape_url(memory, link.url)) : "";
}

/* Pointing at a place names its commit, and a click opens that. */
static void print_spot(const report_target *to, const plot *self, size_t point)
{
    pool *memory = to->memory;
    const history_commit *commit = trend_commit(self->all, self->of, point);
    report_link link = commit_link(memory, self->all, commit);
    double width = (double)PLOT_WIDTH / (double)self->of->points.count;
    fprintf(to->out,
            "<a%s tabindex=\"-1\"><rect class=\"spot\" x=\"%.1f\" width=\"%.1f\" height=\"%d\">"
            "<title>%s at %s %s</title></rect></a>",
            href_of(memory, link), x_of(self, point) - width / 2, width, PLOT_HEIGHT,
            trend_value(memory, self->of, self->of->points.at[point].value),
            escape_xml(memory, link.text),
            escape_xml(memory, commit->subject ? commit->subject : ""));
}

static void print_end(const report_target *to, const plot *self, size_t point)
{
    const history_commit *commit = trend_commit(self->all, self->of, point);
    report_link link = commit_link(to->memory, self->all, commit);
    fprintf(to->out, "<span><a%s><code>%s</code></a> %s</span>", href_of(to->memory, link),
            escape_xml(to->memory, link.text),
            escape_xml(to->memory, commit->date ? commit->date : ""));
}

static void print_marks(FILE *out, const plot *self)
{
    const trend_change *drift = &self->of->drift;
    if (drift->change != 0)
        fprintf(out, "<rect class=\"mark %s\" x=\"%.1f\" width=\"%.1f\" height=\"%d\"/>",
                html_tones[trend_change_standing(self->of, drift)], x_of(self, drift->before),
                x_of(self, drift->after) - x_of(self, drift->before), PLOT_HEIGHT);
    EACH (step, self->of->steps)
        fprintf(out, "<path class=\"edge %s\" d=\"M%.1f 0V%d\"/>",
                html_tones[trend_change_standing(self->of, step)], x_of(self, step->after),
                PLOT_HEIGHT);
}

static void draw(const report_target *to, const void *subject)
{
    const plot *self = subject;
    const trend *of = self->of;
    pool *memory = to->memory;
    FILE *out = to->out;
    size_t count = of->points.count;
    fprintf(out,
            "<div class=\"trend\"><div class=\"scale\"><span>%s</span><span>%s</span></div>"
            "<svg role=\"img\" aria-label=\"The value at each commit\" viewBox=\"0 0 %d %d\" "
            "preserveAspectRatio=\"none\">",
            trend_value(memory, of, self->high), trend_value(memory, of, self->low), PLOT_WIDTH,
            PLOT_HEIGHT);
    print_marks(out, self);
    fputs("<path class=\"dots\" d=\"", out);
    for (size_t i = 0; i < count; i += (count - 1) / MOST_DOTS + 1)
        fprintf(out, "M%ld %ldh0", lround(x_of(self, i)),
                lround(y_of(self, of->points.at[i].value)));
    fputs("\"/><path class=\"fit\" d=\"", out);
    EACH (corner, of->fitted)
        fprintf(out, "%c%.1f %.1f", corner == of->fitted.at ? 'M' : 'L', x_of(self, corner->point),
                y_of(self, corner->value));
    fputs("\"/>", out);
    for (size_t i = 0; count <= MOST_LINKED_DOTS && i < count; i++)
        print_spot(to, self, i);
    fputs("</svg><div class=\"ends\">", out);
    print_end(to, self, 0);
    print_end(to, self, count - 1);
    fputs("</div></div>\n", out);
}

report_figure trend_figure(pool *memory, const history *all, const trend *self)
{
    plot *made = pool_alloc(memory, 1, sizeof *made);
    *made = (plot){all, self, 0, 0};
    find_range(made);
    return (report_figure){draw, sketch, made};
}
