#include "report/plots.h"

#include "harness/common/number.h"
#include "report/escape.h"
#include "report/rows.h"
#include "results/comparison.h"
#include "util/names.h"

#include <math.h>

enum { STRIP = 180, MARGIN = 6, MOST_LABELS = 12 };

typedef struct {
    double low, high, from, to;
} axis;

static double along(axis scale, double value)
{
    double share = scale.high > scale.low ? (value - scale.low) / (scale.high - scale.low) : 0.5;
    return scale.from + (scale.to - scale.from) * fmin(1, fmax(0, share));
}

static void open_strip(const report_target *to, const char *label)
{
    fprintf(to->out, "<svg viewBox=\"0 0 %d 24\" role=\"img\" aria-label=\"%s\">", STRIP, label);
}

void plot_change(const report_target *to, const void *subject)
{
    const compared_case *row = subject;
    double allowed = fmax(row->budget.relative, row->budget.absolute / row->side[OLD].median),
           change = row->relative_delta;
    if (!verdict_is_class(row->verdict) || !isfinite(change) || !isfinite(allowed))
        return;
    double reach = fmax(fmax(2 * allowed, 1.25 * fabs(change)), 1e-3);
    axis x = {-reach, reach, MARGIN, STRIP - MARGIN};
    open_strip(to, "change against the budget");
    fprintf(to->out,
            "<path class=\"over\" d=\"M%.1f 3H%dV21H%.1fz\"/><path class=\"rule\" d=\"M0 12H%dM%d "
            "3V21\"/>",
            along(x, allowed), STRIP, along(x, allowed), STRIP, STRIP / 2);
    /* A side with no bound is dotted, so that it does not read as a measured range. */
    double ends[] = {row->low > -1 ? row->low : NAN, row->high};
    for (size_t i = 0; !isnan(row->pairs) && i < COUNT(ends); i++)
        fprintf(to->out, "<path class=\"%s\" d=\"M%.1f 12H%.1f\"/>",
                isnan(ends[i]) ? "open" : "span", along(x, change),
                along(x, !isnan(ends[i]) ? ends[i]
                         : i             ? reach
                                         : -reach));
    fprintf(to->out, "<circle cx=\"%.1f\" cy=\"12\" r=\"4\"/></svg>", along(x, change));
}

static double quantile(const compared_side *side, size_t index)
{
    return index < side->quantiles.count ? side->quantiles.at[index] : NAN;
}

void plot_samples(const report_target *to, const void *subject)
{
    const compared_case *row = subject;
    enum { P5 = 1, P25, P50, P75, P95 };
    const compared_side *sides = row->side;
    axis x = {fmin(quantile(&sides[OLD], P5), quantile(&sides[NEW], P5)),
              fmax(quantile(&sides[OLD], P95), quantile(&sides[NEW], P95)), MARGIN, STRIP - MARGIN};
    if (isnan(x.low))
        return;
    open_strip(to, "old and new samples");
    for (int side = OLD; side < SIDES; side++) {
        const compared_side *drawn = &sides[side];
        int y = side == OLD ? 6 : 18;
        if (!isnan(quantile(drawn, P50)))
            fprintf(to->out,
                    "<path class=\"%s\" d=\"M%.1f %dH%.1fM%.1f %dH%.1fv7H%.1fzM%.1f %dv11\"/>",
                    side == OLD ? "old" : "new", along(x, quantile(drawn, P5)), y,
                    along(x, quantile(drawn, P95)), along(x, quantile(drawn, P25)), y - 3,
                    along(x, quantile(drawn, P75)), along(x, quantile(drawn, P25)),
                    along(x, quantile(drawn, P50)), y - 5);
    }
    fputs("</svg>", to->out);
}

typedef struct {
    const char *name;
    double x, y, roof_y, bandwidth; /* all as decimal logarithms */
} point;

typedef LIST(point) points;

static points roofline_points(pool *memory, const comparison *compared)
{
    points found = {0};
    names *roofs = names_new(memory);
    EACH (row, compared->limits)
        names_add(roofs, row->name, row);
    EACH (row, compared->cases) {
        const limit *roof = names_get(roofs, row->name);
        point made = {row->name, log10(row->gflops / row->gbps), log10(row->gflops),
                      roof ? log10(roof->roof_gflops) : NAN, roof ? log10(roof->roof_gbps) : NAN};
        if (isfinite(made.x + made.y + made.roof_y + made.bandwidth))
            PUSH(memory, found, made);
    }
    return found;
}

static void draw_axes(FILE *out, axis x, axis y)
{
    for (int decade = (int)x.low; decade <= (int)x.high; decade++)
        fprintf(out,
                "<path class=\"rule\" d=\"M%.1f %gV%g\"/><text x=\"%.1f\" y=\"%g\" "
                "text-anchor=\"middle\">%g</text>",
                along(x, decade), y.from, y.to, along(x, decade), y.from + 16, pow(10, decade));
    for (int decade = (int)y.low; decade <= (int)y.high; decade++)
        fprintf(out,
                "<path class=\"rule\" d=\"M%g %.1fH%g\"/><text x=\"%g\" y=\"%.1f\" "
                "text-anchor=\"end\">%g</text>",
                x.from, along(y, decade), x.to, x.from - 6, along(y, decade) + 4, pow(10, decade));
}

void plot_roofline(const report_target *to, const void *subject)
{
    points all = roofline_points(to->memory, subject);
    if (!all.count)
        return;
    axis x = {INFINITY, -INFINITY, 48, 520}, y = {INFINITY, -INFINITY, 236, 12};
    EACH (each, all) {
        double ridge = each->roof_y - each->bandwidth;
        x = (axis){fmin(x.low, floor(fmin(each->x, ridge) - 0.2)),
                   fmax(x.high, ceil(fmax(each->x, ridge) + 0.2)), x.from, x.to};
        y = (axis){fmin(y.low, floor(fmin(each->y, x.low + each->bandwidth))),
                   fmax(y.high, ceil(fmax(each->y, each->roof_y) + 0.1)), y.from, y.to};
    }
    fputs("<figure><svg viewBox=\"0 0 540 260\" role=\"img\" aria-label=\"roofline\">", to->out);
    draw_axes(to->out, x, y);
    EACH (each, all) {
        double start = fmax(x.low, y.low - each->bandwidth);
        if (each == all.at || each->roof_y != each[-1].roof_y)
            fprintf(to->out, "<path class=\"roof\" d=\"M%.1f %.1fL%.1f %.1fH%g\"/>",
                    along(x, start), along(y, start + each->bandwidth),
                    along(x, each->roof_y - each->bandwidth), along(y, each->roof_y), x.to);
        const char *name = escape_xml(to->memory, each->name);
        fprintf(to->out, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"4\"><title>%s</title></circle>",
                along(x, each->x), along(y, each->y), name);
        bool crowded = all.count > MOST_LABELS;
        for (const point *earlier = all.at; !crowded && earlier < each; earlier++)
            crowded = fabs(along(y, earlier->y) - along(y, each->y)) < 12 &&
                      fabs(along(x, earlier->x) - along(x, each->x)) < 120;
        /* On the side away from the slope. */
        bool above = each->y > each->x + each->bandwidth;
        if (!crowded)
            fprintf(to->out, "<text text-anchor=\"%s\" x=\"%.1f\" y=\"%.1f\">%s</text>",
                    above ? "end" : "start", along(x, each->x) + (above ? -8 : 8),
                    along(y, each->y) + 4, name);
    }
    fputs("</svg><figcaption>Roofline: GFLOP/s against FLOPs per byte. A case above the slope runs "
          "from cache.</figcaption></figure>\n",
          to->out);
}

/* Tints are mixed into the page's colour, so the page's ink stays readable on all of them. */
#define FAINTEST_TINT 18.0
#define STRONGEST_TINT 48.0
/* A frame narrower than this part of the whole has no room for words. */
#define NARROWEST_LABEL 0.02

enum { DEEPEST = 64 };

static void print_bar(const report_target *to, const explained_frame *frame, double whole_us,
                      double full_change_us)
{
    pool *memory = to->memory;
    double delta_us = frame->current_us - frame->baseline_us,
           strength = fmin(1, fabs(delta_us) / full_change_us);
    const char *name = escape_xml(memory, frame->name), *change = row_time_change(memory, delta_us);
    fprintf(to->out, "<div class=\"bar %s%s\"",
            !frame->is_clear ? "same"
            : delta_us > 0   ? "slower"
                             : "faster",
            frame->current_us < NARROWEST_LABEL * whole_us ? " unlabelled" : "");
    if (frame->is_clear)
        fprintf(to->out, " style=\"--tint:%.0f%%\"",
                FAINTEST_TINT + (STRONGEST_TINT - FAINTEST_TINT) * strength);
    fprintf(to->out, " title=\"%s: %s, was %s\">%s%s%s</div>", name,
            myelin_time_label(frame->current_us).text, myelin_time_label(frame->baseline_us).text,
            name, frame->is_clear ? " " : "", frame->is_clear ? change : "");
}

void plot_flame(const report_target *to, const void *subject)
{
    const compared_case *row = subject;
    const explanation *found = row->explanation;
    if (!found->frames.count)
        return;
    /* The time of the open frame at each depth, below one for the whole. */
    double open_us[DEEPEST + 1] = {0};
    EACH (frame, found->frames)
        open_us[0] += frame->depth == 0 ? frame->current_us : 0;
    size_t open = 0;
    fputs("<figure class=\"flame\"><div class=\"fire\"><div class=\"calls\">\n", to->out);
    EACH (frame, found->frames) {
        if (frame->depth > (double)open || frame->depth >= DEEPEST)
            continue;
        for (; (double)open > frame->depth; open--)
            fputs("</div></div>", to->out);
        fprintf(to->out, "\n<div class=\"call\" style=\"width:%.2f%%\">",
                open_us[open] > 0 ? fmin(100, 100 * frame->current_us / open_us[open]) : 0);
        print_bar(to, frame, open_us[0], fmax(fabs(row->absolute_delta), open_us[0] / 100));
        fputs("<div class=\"calls\">", to->out);
        open_us[++open] = frame->current_us;
    }
    while (open--)
        fputs("</div></div>", to->out);
    fputs(
        "\n</div></div><figcaption>Each function stands above those that it calls, and is as wide "
        "as its time is now. Red is slower than the base, and blue is faster.</figcaption>"
        "</figure>\n",
        to->out);
}
