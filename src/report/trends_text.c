/* A history as text and as Markdown. */
#include "report/trends.h"

#include "report/escape.h"
#include "report/terminal.h"
#include "util/text.h"

#include <string.h>

enum { SPARKS = 48, MARKDOWN_SPARKS = 20, SHOWN_FINDINGS = 6, MARKDOWN_LIMIT = 60000 };

static const char *about(pool *memory, const history_commit *commit)
{
    return pool_format(memory, "%s%s%s%s", commit->date ? ", " : "",
                       commit->date ? commit->date : "", commit->subject ? ": " : "",
                       commit->subject ? commit->subject : "");
}

static void print_finding(const report_target *to, const trend_finding *found)
{
    pool *memory = to->memory;
    const char *before = commit_brief(memory, found->before->id),
               *after = commit_brief(memory, found->after->id);
    fprintf(to->out, "  %s%-5s %7s%s ", paint(to, found->standing),
            found->is_drift ? "drift" : "step", found->size, unpaint(to));
    wrap(to, 16, 16,
         found->is_drift ? pool_format(memory, "(%s) from %s to %s", found->values, before, after)
                         : pool_format(memory, "(%s) at %s%s", found->values, after,
                                       about(memory, found->after)));
}

static void print_trend(const report_target *to, const history *all, const trend *self)
{
    pool *memory = to->memory;
    fputs(paint(to, trend_standing(self)), to->out);
    wrap(to, 0, 4, self->name);
    fprintf(to->out, "%s  %s\n", unpaint(to), trend_sparkline(memory, self, SPARKS));
    wrap(to, (size_t)fprintf(to->out, "  "), 4, trend_summary(memory, self));
    trend_findings found = trend_findings_of(memory, all, self);
    for (size_t i = 0; i < found.count && i < SHOWN_FINDINGS; i++)
        print_finding(to, &found.at[i]);
    if (found.count > SHOWN_FINDINGS)
        fprintf(to->out, "  and %zu more, which --format json lists\n",
                found.count - SHOWN_FINDINGS);
    const char *advice = found.count ? trend_advice(memory, all, self, found.at) : NULL;
    if (advice)
        fprintf(to->out, "  To confirm it: %s\n", escape_plain(memory, advice));
    fputc('\n', to->out);
}

void trends_text(const report_target *to, const history *self)
{
    EACH (each, self->trends) {
        report_target own = {pool_new(), to->out, to->colour};
        print_trend(&own, self, *each);
        pool_free(own.memory);
    }
    EACH (warning, self->warnings)
        wrap(to, (size_t)fprintf(to->out, "warning: "), 4, *warning);
    fprintf(to->out, "history: %s\n", trends_headline(to->memory, self));
}

static const char *linked(pool *memory, const history *all, const history_commit *commit)
{
    const char *link = commit_link(memory, all, commit),
               *name = escape_markdown(memory, commit_brief(memory, commit->id));
    return link ? pool_format(memory, "[%s](%s)", name, link) : name;
}

static const char *row_of(pool *memory, const history *all, const trend *self)
{
    trend_findings found = trend_findings_of(memory, all, self);
    strings changes = {0};
    EACH (each, found) {
        const char *bold = each->standing == STANDING_FAILED ? "**" : "",
                   *from = each->is_drift ? pool_format(memory, "from %s to",
                                                        linked(memory, all, each->before))
                                          : "at";
        PUSH(memory, changes,
             pool_format(memory, "%s%s %s%s %s %s", bold, each->is_drift ? "drift" : "step",
                         each->size, bold, from, linked(memory, all, each->after)));
    }
    return pool_format(memory, "| %s | %s | %s | %s |\n", escape_markdown(memory, self->name),
                       trend_sparkline(memory, self, MARKDOWN_SPARKS),
                       changes.count ? text_some(memory, changes, SHOWN_FINDINGS) : "none",
                       escape_markdown(memory, trend_summary(memory, self)));
}

void trends_markdown(const report_target *to, const history *self)
{
    pool *memory = to->memory;
    const char *warnings = "";
    EACH (warning, self->warnings)
        warnings = pool_format(memory, "%s\n- **warning:** %s\n", warnings,
                               escape_markdown(memory, pool_format(memory, "%.2000s", *warning)));
    size_t shown = 0, used = strlen(warnings);
    fprintf(to->out,
            "# myelin history: %s\n\n| Series | Trend | Changes | Level |\n|---|---|---|---|\n",
            trends_headline(memory, self));
    for (; shown < self->trends.count; shown++) {
        const char *row = row_of(memory, self, self->trends.at[shown]);
        if ((used += strlen(row)) > MARKDOWN_LIMIT)
            break;
        fputs(row, to->out);
    }
    if (shown < self->trends.count)
        fprintf(to->out, "\n%zu more series are left out; the HTML page has them.\n",
                self->trends.count - shown);
    fputs(warnings, to->out);
}
