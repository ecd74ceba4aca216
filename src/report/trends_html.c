#include "report/trends.h"

#include "report/escape.h"
#include "report/page.h"
#include "util/text.h"

#include <math.h>

/* Plots keep the page small: past these, a series gets a sparkline, and points share a place. */
enum { MOST_PLOTS = 300, MOST_DOTS = 1000, MOST_LINKED_DOTS = 100, OPEN_FINDINGS = 6 };
enum { PLOT_WIDTH = 1000, PLOT_HEIGHT = 140, MARGIN = 10 };

static const char style[] =
    "a{color:var(--new)}code{font-size:13px}"
    ".trend{display:grid;grid-template-columns:auto 1fr;gap:0 8px;margin:8px 0;"
    "color:var(--mute);font-size:12px}"
    ".trend svg{height:140px;overflow:visible;border:solid var(--line);border-width:0 0 1px 1px}"
    ".trend path{fill:none;vector-effect:non-scaling-stroke;stroke-linecap:round}"
    ".scale,.ends{display:flex;justify-content:space-between;gap:12px}"
    ".scale{flex-direction:column;text-align:right;white-space:nowrap}.ends{grid-column:2}"
    ".dots{stroke:var(--new);stroke-width:4;opacity:.6}.fit{stroke:var(--ink);stroke-width:1.5}"
    ".mark{fill:var(--tone);opacity:.14}.edge{stroke:var(--tone);stroke-dasharray:3 4}"
    ".spot{fill:var(--new);opacity:0}.spot:hover{opacity:.2}";

typedef struct {
    const report_target *to;
    const history *all;
    const trend *of;
    double low, high;
} plot;

static double x_of(const plot *self, size_t point)
{
    return ((double)point + 0.5) * PLOT_WIDTH / (double)self->of->points.count;
}

static double y_of(const plot *self, double value)
{
    double room = (self->high - self->low) * MARGIN / PLOT_HEIGHT;
    return PLOT_HEIGHT * (1 - trend_height(value, self->low - room, self->high + room));
}

static const char *commit_html(pool *memory, const history *all, const history_commit *commit)
{
    const char *link = commit_link(memory, all, commit),
               *name = pool_format(memory, "<code>%s</code>",
                                   escape_xml(memory, commit_brief(memory, commit->id)));
    return link ? pool_format(memory, "<a href=\"%s\">%s</a>", link, name) : name;
}

static const char *text_or_none(pool *memory, const char *text)
{
    return escape_xml(memory, text ? text : "");
}

/* Pointing at a place names its commit, and a click opens that. */
static void print_spot(const plot *self, size_t point)
{
    pool *memory = self->to->memory;
    const history_commit *commit = trend_commit(self->all, self->of, point);
    const char *link = commit_link(memory, self->all, commit);
    double width = (double)PLOT_WIDTH / (double)self->of->points.count;
    fprintf(self->to->out,
            "<a%s><rect class=\"spot\" x=\"%.1f\" width=\"%.1f\" height=\"%d\"><title>%s at %s "
            "%s</title></rect></a>",
            link ? pool_format(memory, " href=\"%s\" tabindex=\"-1\"", link) : "",
            x_of(self, point) - width / 2, width, PLOT_HEIGHT,
            trend_value(memory, self->of, self->of->points.at[point].value),
            escape_xml(memory, commit_brief(memory, commit->id)),
            text_or_none(memory, commit->subject));
}

static void print_marks(const plot *self, trend_findings found)
{
    EACH (each, found) {
        double from = x_of(self, each->change->before), to = x_of(self, each->change->after);
        if (each->is_drift)
            fprintf(self->to->out,
                    "<rect class=\"mark %s\" x=\"%.1f\" width=\"%.1f\" height=\"%d\"/>",
                    page_tones[each->standing], from, to - from, PLOT_HEIGHT);
        else
            fprintf(self->to->out, "<path class=\"edge %s\" d=\"M%.1f 0V%d\"/>",
                    page_tones[each->standing], to, PLOT_HEIGHT);
    }
}

static void print_plot(plot *self, trend_findings found)
{
    pool *memory = self->to->memory;
    FILE *out = self->to->out;
    const trend *of = self->of;
    size_t count = of->points.count;
    trend_range(of, &self->low, &self->high);
    fprintf(out,
            "<div class=\"trend\"><div class=\"scale\"><span>%s</span><span>%s</span></div>"
            "<svg role=\"img\" aria-label=\"The value at each commit\" viewBox=\"0 0 %d %d\" "
            "preserveAspectRatio=\"none\">",
            trend_value(memory, of, self->high), trend_value(memory, of, self->low), PLOT_WIDTH,
            PLOT_HEIGHT);
    print_marks(self, found);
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
        print_spot(self, i);
    fputs("</svg><div class=\"ends\">", out);
    const history_commit *ends[] = {trend_commit(self->all, of, 0),
                                    trend_commit(self->all, of, count - 1)};
    for (size_t i = 0; i < COUNT(ends); i++)
        fprintf(out, "<span>%s %s</span>", commit_html(memory, self->all, ends[i]),
                text_or_none(memory, ends[i]->date));
    fputs("</div></div>\n", out);
}

static void print_finding(const report_target *to, const history *all, const trend_finding *found)
{
    pool *memory = to->memory;
    fprintf(to->out, "<p class=\"%s\"><b>%s %s</b> (%s) ", page_tones[found->standing],
            found->is_drift ? "Drift" : "Step", found->size, found->values);
    if (found->is_drift)
        fprintf(to->out, "from %s to %s</p>\n", commit_html(memory, all, found->before),
                commit_html(memory, all, found->after));
    else
        fprintf(to->out, "at %s %s <span class=\"sub\">%s</span></p>\n",
                commit_html(memory, all, found->after), text_or_none(memory, found->after->subject),
                text_or_none(memory, found->after->date));
}

static void print_trend(const report_target *to, const history *all, const trend *self,
                        bool has_plot)
{
    pool *memory = to->memory;
    trend_findings found = trend_findings_of(memory, all, self);
    fprintf(to->out, "<section class=\"%s\"><h2>%s</h2><p class=\"sub\">%s</p>\n",
            page_tones[trend_standing(self)], escape_xml(memory, self->name),
            escape_xml(memory, trend_summary(memory, self)));
    if (has_plot)
        print_plot(&(plot){to, all, self, 0, 0}, found);
    else
        fprintf(to->out, "<p>%s</p>\n", trend_sparkline(memory, self, 20));
    for (size_t i = 0; i < found.count; i++) {
        if (i == OPEN_FINDINGS)
            fprintf(to->out, "<details><summary>%zu more</summary>\n", found.count - i);
        print_finding(to, all, &found.at[i]);
    }
    if (found.count > OPEN_FINDINGS)
        fputs("</details>\n", to->out);
    const char *advice = found.count ? trend_advice(memory, all, self, found.at) : NULL;
    if (advice)
        fprintf(to->out, "<small>To confirm it:</small><pre>%s</pre>\n",
                escape_xml(memory, advice));
    fputs("</section>\n", to->out);
}

void trends_html(const report_target *to, const history *self)
{
    page_begin(to, "myelin history", trend_standing(self->trends.at[0]),
               trends_headline(to->memory, self), style);
    EACH (warning, self->warnings)
        fprintf(to->out, "<p class=\"warn\"><b>warning:</b> %s</p>\n",
                escape_xml(to->memory, *warning));
    for (size_t i = 0; i < self->trends.count; i++) {
        report_target own = {pool_new(), to->out, false};
        print_trend(&own, self, self->trends.at[i], i < MOST_PLOTS);
        pool_free(own.memory);
    }
    page_end(to);
}
