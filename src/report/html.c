/* One file with no script and nothing to fetch. */
#include "report/formats.h"

#include "report/causes.h"
#include "report/escape.h"
#include "report/flame.h"
#include "report/kernels.h"
#include "report/plots.h"
#include "util/text.h"

/* What is shown before the rest is folded away. */
enum { OPEN_ROWS = 25, OPEN_REMARKS = 8 };

static const char *const tones[] = {"bad", "warn", "mute", "mute", "good"};

static const char style[] =
    ":root{color-scheme:light "
    "dark;--page:#f6f7f9;--card:#fff;--ink:#1c2128;--mute:#636c76;--line:#d8dee4;"
    "--bad:#c9252d;--warn:#946200;--good:#1a7f37;--new:#0969da}"
    "@media(prefers-color-scheme:dark){:root{--page:#0e1116;--card:#171b22;--ink:#e6edf3;--mute:#"
    "949ea9;"
    "--line:#30363d;--bad:#ff7b72;--warn:#e3b341;--good:#56d364;--new:#6cb6ff}}"
    "*{box-sizing:border-box}body{margin:0 auto;max-width:1180px;padding:24px "
    "16px;background:var(--page);"
    "color:var(--ink);font:15px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}"
    ".bad{--tone:var(--bad)}.warn{--tone:var(--warn)}.mute{--tone:var(--mute)}.good{--tone:var(--"
    "good)}"
    "h1{margin:0 0 16px;font-size:26px}h1 b,h2 b,.verdict{color:var(--tone);font-weight:600}"
    "h2{margin:0;font-size:18px}section{margin:0 0 16px;padding:16px 18px;background:var(--card);"
    "border:1px solid var(--line);border-left:4px solid var(--tone);border-radius:8px}"
    "p{margin:6px "
    "0}.sub,figcaption,summary,.head{color:var(--mute);font-size:13px}summary{cursor:pointer;"
    "padding:6px 0}"
    "p>b{color:var(--tone)}pre{margin:4px 0 8px;padding:8px 10px;max-height:20em;overflow:auto;"
    "background:var(--page);border-radius:6px;font-size:12.5px}"
    ".row{display:grid;grid-template-columns:6em minmax(8em,1fr) 5.5em 5.5em 8.5em 180px "
    "180px;gap:0 12px;"
    "align-items:center;padding:5px 0;border-top:1px solid "
    "var(--line);font-variant-numeric:tabular-nums}"
    ".head{margin-top:12px;border:0;font-size:inherit}.head>*{font-size:13px}.n{text-align:right}"
    ".wide{overflow-x:auto}table{width:100%;border-collapse:collapse;font-size:13px;font-variant-"
    "numeric:tabular-nums}"
    "th{color:var(--mute);font-weight:400}td,th{padding:4px "
    "8px;text-align:right;white-space:nowrap}td{border-top:1px solid var(--line)}"
    "tr>:first-child{width:100%;min-width:14em;text-align:left;white-space:normal}td.was{color:var("
    "--mute)}"
    ".why{padding-left:10px;border-left:3px solid var(--line)}"
    "small{display:block;color:var(--mute)}"
    "svg{display:block;width:100%;fill:var(--tone)}.over{fill:var(--bad);opacity:.16}.rule{stroke:"
    "var(--line)}"
    ".open{stroke:var(--tone);stroke-dasharray:1 4}"
    ".span{stroke:var(--tone);stroke-width:3}.old{stroke:var(--mute);fill:var(--mute);fill-opacity:"
    ".3}"
    ".new{stroke:var(--new);fill:var(--new);fill-opacity:.3}.roof{fill:none;stroke:var(--ink);"
    "stroke-width:2}"
    "figure{margin:16px 0 0;max-width:600px;--tone:var(--new)}text{fill:var(--mute);font-size:11px}"
    "@media(max-width:900px){.row>:nth-child(4)::before{content:'now ';color:var(--mute)}"
    ".head{display:none}.row{grid-template-columns:repeat(6,1fr);padding:"
    "8px 0}"
    ".row>*{grid-column:span 2}.row>.name{grid-column:span 4}.row>.plot{grid-column:span "
    "3}.n{text-align:left}}";

static void print_remark(const report_target *to, const remark *said)
{
    fprintf(to->out, "<p class=\"%s\"><b>%s:</b> %s</p>\n", tones[said->level],
            remark_label(said->level), escape_xml(to->memory, said->text));
    EACH (line, said->details)
        fprintf(to->out, "%s%s\n", line == said->details.at ? "<pre>" : "",
                escape_xml(to->memory, *line));
    if (said->details.count)
        fputs("</pre>\n", to->out);
    EACH (line, said->causes)
        fprintf(to->out, "<p class=\"why\">%s</p>\n", escape_xml(to->memory, *line));
    flame_print(to, said->about);
    case_commands commands = causes_commands(to->memory, said);
    EACH (each, commands)
        fprintf(to->out, "<small>%s:</small><pre>%s</pre>\n", each->purpose,
                escape_xml(to->memory, each->line));
}

static void print_row(const report_target *to, const report_row *row)
{
    fprintf(to->out,
            "<div class=\"row %s\"><div class=\"verdict\">%s</div><div class=\"name\">%s</div><div "
            "class=\"n\">%s</div><div class=\"n\">%s</div>"
            "<div class=\"n\">%s<small>%s</small></div><div class=\"plot\">",
            tones[row->standing], row->verdict, escape_xml(to->memory, row->compared->name),
            row->old, row->current, row->change, row->last);
    plot_change(to, row->compared);
    fputs("</div><div class=\"plot\">", to->out);
    plot_samples(to, row->compared);
    fputs("</div></div>\n", to->out);
}

static void print_metrics(const report_target *to, report_rows rows)
{
    if (!rows.count)
        return;
    fputs("<div class=\"wide\"><table><tr><th>Metric</th><th>Verdict</th><th>Baseline</th>"
          "<th>Current</th><th>Change</th><th>Better</th></tr>\n",
          to->out);
    EACH (row, rows)
        fprintf(to->out,
                "<tr class=\"%s\"><td>%s</td><td class=\"verdict\">%s</td><td class=\"was\">%s</td>"
                "<td>%s</td><td>%s</td><td class=\"was\">%s</td></tr>\n",
                tones[row->standing], escape_xml(to->memory, row->name), row->verdict, row->old,
                row->current, row->change, row->last);
    fputs("</table></div>\n", to->out);
}

static void print_remarks(const report_target *to, const report_part *part, bool notes)
{
    size_t count = 0;
    EACH (said, part->remarks) {
        if ((said->level == REMARK_NOTE) != notes)
            continue;
        if (count++ == OPEN_REMARKS)
            fputs("<details><summary>More remarks</summary>", to->out);
        print_remark(to, said);
    }
    if (count > OPEN_REMARKS)
        fputs("</details>\n", to->out);
}

static void print_kernel(const report_target *to, const report_kernel *row)
{
    pool *memory = to->memory;
    fprintf(to->out, "<tr><td>%s<small>%s%s</small></td><td>%s</td><td>%s</td>",
            escape_xml(memory, row->name), row->old_name ? "was " : "",
            escape_xml(memory, row->old_name ? row->old_name : ""), escape_xml(memory, row->arch),
            row->change);
    for (size_t i = 0; i < KERNEL_FIGURES; i++) {
        bool differs = *row->old[i] && !text_is(row->old[i], row->current[i]);
        fprintf(to->out, "<td class=\"was\">%s</td><td>%s%s%s</td>", row->old[i],
                differs ? "<b>" : "", row->current[i], differs ? "</b>" : "");
    }
    fputs("</tr>\n", to->out);
}

static void print_kernels(const report_target *to, const report_kernel *rows, size_t count)
{
    fputs("<div class=\"wide\"><table><tr><th>Kernel</th><th></th><th></th>", to->out);
    for (size_t i = 0; i < KERNEL_FIGURES; i++)
        fprintf(to->out, "<th colspan=\"2\">%s<small>old, new</small></th>",
                report_figure_names[i]);
    fputs("</tr>\n", to->out);
    for (size_t i = 0; i < count; i++)
        print_kernel(to, &rows[i]);
    fputs("</table></div>\n", to->out);
}

static void print_kernel_tables(const report_target *to, const report_part *part)
{
    size_t count = part->kernels.count;
    if (count)
        print_kernels(to, part->kernels.at, count < OPEN_ROWS ? count : OPEN_ROWS);
    if (count <= OPEN_ROWS)
        return;
    fprintf(to->out, "<details><summary>%zu more kernels</summary>\n",
            count - OPEN_ROWS + part->more_kernels);
    print_kernels(to, part->kernels.at + OPEN_ROWS, count - OPEN_ROWS);
    if (part->more_kernels)
        fprintf(to->out, "<p>The gate's result file has the last %zu.</p>\n", part->more_kernels);
    fputs("</details>\n", to->out);
}

static void print_part(const report_target *to, const report *self, const report_part *part)
{
    pool *memory = to->memory;
    fprintf(to->out, "<section class=\"%s\"><h2>%s: <b>%s</b></h2><p class=\"sub\">%s%s%s</p>\n",
            tones[part->standing], escape_xml(memory, report_title(memory, self, part)),
            part->words, escape_xml(memory, part->tally), part->machine ? " &middot; " : "",
            escape_xml(memory, part->machine ? part->machine : ""));
    if (part->lead)
        fprintf(to->out, "<p><b>%s</b></p>\n", escape_xml(memory, part->lead));
    print_remarks(to, part, false);
    if (part->rows.count)
        fputs(
            "<div class=\"row head\"><div>Verdict</div><div>Case</div><div "
            "class=\"n\">Baseline</div><div class=\"n\">Current</div><div class=\"n\">Change</div>"
            "<div>Shaded is over budget</div><div>Samples: old, then new</div></div>\n",
            to->out);
    for (size_t i = 0; i < part->rows.count; i++) {
        if (i == OPEN_ROWS)
            fprintf(to->out, "<details><summary>%zu more cases</summary>\n", part->rows.count - i);
        print_row(to, &part->rows.at[i]);
    }
    if (part->rows.count > OPEN_ROWS)
        fputs("</details>\n", to->out);
    print_metrics(to, part->metrics);
    print_kernel_tables(to, part);
    if (part->compared)
        plot_roofline(to, part->compared);
    print_remarks(to, part, true);
    fputs("</section>\n", to->out);
}

void report_html(const report_target *to, const report *self)
{
    const char *headline = report_headline(to->memory, self);
    fprintf(to->out,
            "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n<meta "
            "name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
            "'unsafe-inline'\">\n"
            "<title>myelin: %s</title>\n<style>%s%s</style></head>\n<body><h1 class=\"%s\">myelin: "
            "<b>%s</b></h1>\n",
            headline, style, flame_style, tones[report_standing(self)], headline);
    if (self->weakenings.count) {
        fprintf(to->out, "<section class=\"%s\"><h2>This change <b>weakens the gate</b></h2>\n",
                tones[STANDING_WARNING]);
        EACH (each, self->weakenings)
            fprintf(to->out, "<p>%s</p>\n",
                    escape_xml(to->memory, report_weakening(to->memory, each)));
        fputs("</section>\n", to->out);
    }
    EACH (part, self->parts)
        print_part(to, self, part);
    fputs("</body></html>\n", to->out);
}
