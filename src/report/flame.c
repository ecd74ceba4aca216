#include "report/flame.h"

#include "common/number.h"
#include "report/causes.h"
#include "report/escape.h"

#include <math.h>

/* Tints are mixed into the page's colour, so the page's ink stays readable on all of them. */
#define FAINTEST_TINT 18.0
#define STRONGEST_TINT 48.0
/* A frame narrower than this part of the whole has no room for words. */
#define NARROWEST_LABEL 0.02

enum { DEEPEST = 64 };

const char flame_style[] =
    ".flame{max-width:none;margin:10px 0}.fire{overflow-x:auto}"
    ".calls{display:flex;align-items:flex-start}.fire>.calls{min-width:640px}"
    ".call{flex:none;min-width:0}"
    ".bar{height:24px;margin:0 1px 1px 0;border-radius:3px;overflow:hidden;white-space:nowrap;"
    "text-overflow:ellipsis;text-indent:4px;font:12px/24px ui-monospace,monospace;"
    "background:color-mix(in srgb,var(--tone) var(--tint),var(--page))}"
    ".bar.same{--tone:var(--mute);--tint:16%}.bar.slower{--tone:var(--bad)}"
    ".bar.faster{--tone:var(--new)}.bar.mum{color:transparent}";

static void print_bar(const report_target *to, const explained_frame *frame, double whole_us,
                      double full_change_us)
{
    pool *memory = to->memory;
    double delta_us = frame->current_us - frame->baseline_us,
           strength = fmin(1, fabs(delta_us) / full_change_us);
    const char *name = escape_xml(memory, frame->name),
               *change = causes_time_change(memory, delta_us);
    fprintf(to->out, "<div class=\"bar %s%s\"",
            !frame->is_clear ? "same"
            : delta_us > 0   ? "slower"
                             : "faster",
            frame->current_us < NARROWEST_LABEL * whole_us ? " mum" : "");
    if (frame->is_clear)
        fprintf(to->out, " style=\"--tint:%.0f%%\"",
                FAINTEST_TINT + (STRONGEST_TINT - FAINTEST_TINT) * strength);
    fprintf(to->out, " title=\"%s: %s, was %s\">%s%s%s</div>", name,
            myelin_time_label(frame->current_us).text, myelin_time_label(frame->baseline_us).text,
            name, frame->is_clear ? " " : "", frame->is_clear ? change : "");
}

void flame_print(const report_target *to, const compared_case *row)
{
    const explanation *found = row ? row->explanation : NULL;
    if (!found || !found->frames.count)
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
