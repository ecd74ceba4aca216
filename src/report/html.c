#include "report/formats.h"

#include "report/causes.h"
#include "report/escape.h"
#include "report/flame.h"
#include "report/kernels.h"
#include "report/page.h"
#include "report/plots.h"
#include "util/text.h"

/* What is shown before the rest is folded away. */
enum { OPEN_ROWS = 25, OPEN_REMARKS = 8 };

static void print_remark(const report_target *to, const remark *said)
{
    fprintf(to->out, "<p class=\"%s\"><b>%s:</b> %s</p>\n", page_tones[said->level],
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
            page_tones[row->standing], row->verdict, escape_xml(to->memory, row->compared->name),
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
                page_tones[row->standing], escape_xml(to->memory, row->name), row->verdict,
                row->old, row->current, row->change, row->last);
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
            page_tones[part->standing], escape_xml(memory, report_title(memory, self, part)),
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
    page_begin(to, "myelin", report_standing(self), report_headline(to->memory, self), flame_style);
    if (self->weakenings.count) {
        fprintf(to->out, "<section class=\"%s\"><h2>This change <b>weakens the gate</b></h2>\n",
                page_tones[STANDING_WARNING]);
        EACH (each, self->weakenings)
            fprintf(to->out, "<p>%s</p>\n",
                    escape_xml(to->memory, report_weakening(to->memory, each)));
        fputs("</section>\n", to->out);
    }
    EACH (part, self->parts)
        print_part(to, self, part);
    page_end(to);
}
