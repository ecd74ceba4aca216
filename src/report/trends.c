#include "report/trends.h"

#include "common/number.h"
#include "report/escape.h"
#include "report/rows.h"
#include "util/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A series that moves by less than this is drawn flat. */
#define LEAST_RANGE 0.05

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

const char *trends_headline(pool *memory, const history *self)
{
    size_t worse = 0;
    EACH (each, self->trends)
        worse += (*each)->harm > 0;
    return pool_format(memory, "%zu of %zu series got worse, over %zu commit%s", worse,
                       self->trends.count, self->commits.count, plural(self->commits.count));
}

static standing standing_of(double harm)
{
    return harm > 0 ? STANDING_FAILED : harm < 0 ? STANDING_PASSED : STANDING_NOT_COMPARED;
}

standing trend_standing(const trend *self)
{
    return standing_of(self->harm);
}

const char *trend_value(pool *memory, const trend *self, double value)
{
    if (text_is(self->of.unit, time_metric.unit))
        return pool_copy(memory, myelin_time_label(value).text);
    return self->of.exact || text_is(self->of.unit, "B") || fabs(value) >= 1e4
               ? row_amount(memory, self->of.unit, fabs(value) < 1e3 ? value : round(value))
               : pool_format(memory, "%.4g", value);
}

const char *trend_summary(pool *memory, const trend *self)
{
    return pool_format(memory, "%s now, over %zu commit%s%s%s%s",
                       trend_value(memory, self, self->fitted.at[self->fitted.count - 1].value),
                       self->points.count, plural(self->points.count), self->machine ? " on " : "",
                       self->machine ? self->machine : "",
                       self->configuration ? pool_format(memory, " (%s)", self->configuration)
                                           : "");
}

void trend_range(const trend *self, double *low, double *high)
{
    pool *scratch = pool_new();
    doubles values = {0};
    size_t stride = self->points.count / 200 + 1;
    for (size_t i = 0; i < self->points.count; i += stride)
        PUSH(scratch, values, self->points.at[i].value);
    myelin_summary spread = myelin_summarize(values.at, values.count);
    size_t spikes = values.count / 25;
    *low = values.at[spikes];
    *high = values.at[values.count - 1 - spikes];
    EACH (corner, self->fitted) {
        *low = fmin(*low, corner->value);
        *high = fmax(*high, corner->value);
    }
    double lacking = fmax(LEAST_RANGE * fabs(spread.median) - (*high - *low), 0);
    *low -= lacking / 2;
    *high += lacking / 2;
    pool_free(scratch);
}

double trend_height(double value, double low, double high)
{
    return fmin(1, fmax(0, high > low ? (value - low) / (high - low) : 0.5));
}

const char *trend_sparkline(pool *memory, const trend *self, size_t width)
{
    size_t count = self->points.count;
    width = count < width ? count : width;
    double low = 0, high = 0, *values = pool_alloc(memory, count / width + 1, sizeof *values);
    trend_range(self, &low, &high);
    char *line = pool_alloc(memory, 3 * width + 1, 1);
    for (size_t slot = 0; slot < width; slot++) {
        size_t first = slot * count / width, end = (slot + 1) * count / width;
        for (size_t i = first; i < end; i++)
            values[i - first] = self->points.at[i].value;
        double height = trend_height(myelin_median(values, end - first), low, high);
        /* U+2581 to U+2588. A flat line lies in the middle of one of them. */
        snprintf(line + 3 * slot, 4, "\xE2\x96%c", 0x81 + (int)(height * 7.01));
    }
    return line;
}

const history_commit *trend_commit(const history *all, const trend *self, size_t point)
{
    return &all->commits.at[self->points.at[point].commit];
}

static int worst_first(const void *left, const void *right)
{
    const trend_finding *a = left, *b = right;
    double x = fabs(a->change->change), y = fabs(b->change->change);
    int order =
        a->standing != b->standing ? (int)a->standing - (int)b->standing : (x < y) - (x > y);
    return order ? order
                 : (a->change->after > b->change->after) - (a->change->after < b->change->after);
}

static trend_finding finding_of(pool *memory, const history *all, const trend *self,
                                const trend_change *found)
{
    return (trend_finding){found,
                           found == &self->drift,
                           standing_of(self->of.higher_is_better ? -found->change : found->change),
                           isinf(found->change) ? (found->change > 0 ? "up" : "down")
                                                : row_change(memory, found->change),
                           pool_format(memory, "%s to %s", trend_value(memory, self, found->from),
                                       trend_value(memory, self, found->to)),
                           trend_commit(all, self, found->before),
                           trend_commit(all, self, found->after)};
}

trend_findings trend_findings_of(pool *memory, const history *all, const trend *self)
{
    trend_findings found = {0};
    EACH (step, self->steps)
        PUSH(memory, found, finding_of(memory, all, self, step));
    if (self->drift.change != 0)
        PUSH(memory, found, finding_of(memory, all, self, &self->drift));
    if (found.count)
        qsort(found.at, found.count, sizeof *found.at, worst_first);
    return found;
}

static bool is_hash(const char *id)
{
    return strlen(id) >= 7 && !id[strspn(id, "0123456789abcdefABCDEF")];
}

/* In noise a step can be placed a few commits off, so the range is wider than the step. */
const char *trend_advice(pool *memory, const history *all, const trend *self,
                         const trend_finding *found)
{
    size_t margin = self->points.at[found->change->after].is_paired ? 0 : 3,
           first = found->change->before, last = found->change->after + margin;
    const char *good = trend_commit(all, self, first > margin ? first - margin : 0)->id,
               *bad = trend_commit(all, self,
                                   last < self->points.count ? last : self->points.count - 1)
                          ->id;
    if (found->standing != STANDING_FAILED || !text_is(self->of.name, time_metric.name) ||
        !is_hash(good) || !is_hash(bad))
        return NULL;
    return pool_format(memory, "myelin bisect %.12s..%.12s --build build --filter %s", good, bad,
                       escape_shell(memory, self->case_name));
}

const char *commit_brief(pool *memory, const char *id)
{
    return is_hash(id) ? pool_format(memory, "%.12s", id) : id;
}

const char *commit_link(pool *memory, const history *all, const history_commit *commit)
{
    if (!all->commit_url || !is_hash(commit->id))
        return NULL;
    text_builder builder;
    FILE *out = text_open(&builder);
    for (const unsigned char *c = (const unsigned char *)all->commit_url; *c; c++)
        fprintf(out, isalnum(*c) || strchr(":/.-_~?=+%", *c) ? "%c" : "%%%02X", *c);
    fputs(commit->id, out);
    return text_close(memory, &builder);
}
