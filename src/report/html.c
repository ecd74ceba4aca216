/* A document as one page, with no script and nothing to fetch. */
#include "report/document.h"

#include "report/escape.h"
#include "util/text.h"

/* What is shown before the rest is folded away. */
enum { OPEN_ROWS = 25, OPEN_REMARKS = 8 };
enum { SKETCH_WIDTH = 20, CELLS_BESIDE_PLOTS = 3 };

const char *const html_tones[] = {"bad", "warn", "mute", "mute", "good"};

static const char page_style[] =
    ":root{color-scheme:light dark;--page:#f6f7f9;--card:#fff;--ink:#1c2128;--mute:#636c76;"
    "--line:#d8dee4;--bad:#c9252d;--warn:#946200;--good:#1a7f37;--new:#0969da}"
    "@media(prefers-color-scheme:dark){:root{--page:#0e1116;--card:#171b22;--ink:#e6edf3;"
    "--mute:#949ea9;--line:#30363d;--bad:#ff7b72;--warn:#e3b341;--good:#56d364;--new:#6cb6ff}}"
    ".bad{--tone:var(--bad)}.warn{--tone:var(--warn)}"
    ".mute{--tone:var(--mute)}.good{--tone:var(--good)}"
    "*{box-sizing:border-box}body{margin:0 auto;max-width:1180px;padding:24px 16px;"
    "background:var(--page);color:var(--ink);font:15px/1.5 system-ui,sans-serif;"
    "overflow-wrap:anywhere}h1{margin:0 0 16px;font-size:26px}h2{margin:0;font-size:18px}"
    "h1 b,h2 b,.verdict{color:var(--tone);font-weight:600}p{margin:6px 0}p>b{color:var(--tone)}"
    "section{margin:0 0 16px;padding:16px 18px;background:var(--card);"
    "border:1px solid var(--line);border-left:4px solid var(--tone);border-radius:8px}"
    ".sub,figcaption,summary,.head{color:var(--mute);font-size:13px}"
    "summary{cursor:pointer;padding:6px 0}a[href]{color:var(--new)}code{font-size:13px}"
    ".code{display:flex;gap:8px}.code>div{flex:1;min-width:0}.code pre{white-space:pre}"
    "pre{margin:4px 0 8px;padding:8px 10px;max-height:20em;overflow:auto;background:var(--page);"
    "border-radius:6px;font-size:12.5px}small{display:block;color:var(--mute)}"
    ".why{padding-left:10px;border-left:3px solid var(--line)}"
    /* A table with plots is a grid, which a narrow screen rearranges. */
    ".row{display:grid;grid-template-columns:6em minmax(8em,1fr) 5.5em 5.5em 8.5em 180px 180px;"
    "gap:0 12px;align-items:center;padding:5px 0;border-top:1px solid var(--line)}"
    ".head{margin-top:12px;border:0;font-size:inherit}.head>*{font-size:13px}.n{text-align:right}"
    "@media(max-width:900px){.row{grid-template-columns:repeat(6,1fr);padding:8px 0}"
    ".row>:nth-child(4)::before{content:'now ';color:var(--mute)}.head{display:none}"
    ".row>*{grid-column:span 2}.row>.name{grid-column:span 4}.row>.plot{grid-column:span 3}"
    ".n{text-align:left}}.row,table{font-variant-numeric:tabular-nums}"
    /* Any other table scrolls. */
    ".wide{overflow-x:auto;margin-top:8px}table{width:100%;border-collapse:collapse;font-size:13px}"
    "td,th{padding:4px 8px;text-align:right;white-space:nowrap}td{border-top:1px solid var(--line)}"
    "th,.was{color:var(--mute);font-weight:400}.words{text-align:left}"
    "tr>:first-child{width:100%;min-width:14em;text-align:left;white-space:normal}";

static const char figure_style[] =
    "figure{margin:16px 0 0;max-width:600px;--tone:var(--new)}text{fill:var(--mute);font-size:11px}"
    "svg{display:block;width:100%;fill:var(--tone)}.over{fill:var(--bad);opacity:.16}"
    ".rule{stroke:var(--line)}.roof{fill:none;stroke:var(--ink);stroke-width:2}"
    ".open{stroke:var(--tone);stroke-dasharray:1 4}.span{stroke:var(--tone);stroke-width:3}"
    ".old{stroke:var(--mute);fill:var(--mute);fill-opacity:.3}"
    ".new{stroke:var(--new);fill:var(--new);fill-opacity:.3}"
    /* Flame graphs. */
    ".flame{max-width:none;margin:10px 0}.fire{overflow-x:auto}.call{flex:none;min-width:0}"
    ".calls{display:flex;align-items:flex-start}.fire>.calls{min-width:640px}"
    ".bar{height:24px;margin:0 1px 1px 0;border-radius:3px;overflow:hidden;white-space:nowrap;"
    "text-overflow:ellipsis;text-indent:4px;font:12px/24px ui-monospace,monospace;"
    "background:color-mix(in srgb,var(--tone) var(--tint),var(--page))}"
    ".bar.same{--tone:var(--mute);--tint:16%}.bar.slower{--tone:var(--bad)}"
    ".bar.faster{--tone:var(--new)}.bar.unlabelled{color:transparent}"
    /* Trends. */
    ".trend{display:grid;grid-template-columns:auto 1fr;gap:0 8px;margin:8px 0;"
    "color:var(--mute);font-size:12px}"
    ".trend svg{height:140px;overflow:visible;border:solid var(--line);border-width:0 0 1px 1px}"
    ".trend path{fill:none;vector-effect:non-scaling-stroke;stroke-linecap:round}"
    ".scale,.ends{display:flex;justify-content:space-between;gap:12px}"
    ".scale{flex-direction:column;text-align:right;white-space:nowrap}.ends{grid-column:2}"
    ".dots{stroke:var(--new);stroke-width:4;opacity:.6}.fit{stroke:var(--ink);stroke-width:1.5}"
    ".mark{fill:var(--tone);opacity:.14}.edge{stroke:var(--tone);stroke-dasharray:3 4}"
    ".spot{fill:var(--new);opacity:0}.spot:hover{opacity:.2}";

static const char *link_to(pool *memory, const char *text, const char *url)
{
    return pool_format(memory, "<a href=\"%s\"><code>%s</code></a>", url, text);
}

static const char *message(pool *memory, const char *text)
{
    return escape_lines(memory, text, escape_xml, "<br>");
}

static const char *head_text(pool *memory, const char *head)
{
    return escape_xml(memory, capitalized(memory, head));
}

static void print_figure(const report_target *to, report_figure figure)
{
    if (figure.draw)
        figure.draw(to, figure.subject);
    else if (figure.sketch)
        fprintf(to->out, "<p>%s</p>\n",
                escape_xml(to->memory, figure.sketch(to->memory, figure.subject, SKETCH_WIDTH)));
}

static void print_remark(const report_target *to, const remark *said)
{
    pool *memory = to->memory;
    fprintf(to->out, "<p class=\"%s\"><b>%s:</b> %s</p>\n", html_tones[remark_tone(said)],
            escape_xml(memory, remark_label(said)),
            marked_up(memory, (markup){escape_xml, link_to}, said));
    if (said->details.count)
        fprintf(to->out, "<pre>%s</pre>\n",
                escape_lines(memory, text_join(memory, said->details, "\n"), escape_xml, "\n"));
    EACH (line, said->causes)
        fprintf(to->out, "<p class=\"why\">%s</p>\n", message(memory, *line));
    print_figure(to, said->figure);
    EACH (each, said->paste)
        fprintf(to->out, "<small>%s:</small><pre>%s</pre>\n", escape_xml(memory, each->purpose),
                escape_xml(memory, each->line));
}

/* Either the notes, or all the others. */
static void print_remarks(const report_target *to, const report_section *section, bool notes)
{
    size_t count = 0, open = section->is_urgent ? section->remarks.count : OPEN_REMARKS;
    EACH (said, section->remarks) {
        if ((said->level == REMARK_NOTE) != notes)
            continue;
        if (count++ == open)
            fputs("<details><summary>More remarks</summary>", to->out);
        print_remark(to, said);
    }
    if (count > open)
        fputs("</details>\n", to->out);
}

static void open_grid(const report_target *to, const report_table *table)
{
    fprintf(to->out, "<div><div class=\"row head\"><div>Verdict</div><div>%s</div>",
            head_text(to->memory, table->noun));
    for (size_t i = 0; i < CELLS_BESIDE_PLOTS; i++)
        fprintf(to->out, "<div class=\"n\">%s</div>",
                head_text(to->memory, table->columns[i].head));
    for (size_t i = 0; i < MOST_PLOTS; i++)
        fprintf(to->out, "<div>%s</div>", head_text(to->memory, table->plots[i].head));
    fputs("</div>\n", to->out);
}

/* Cells that have no room beside the plots stand under the last one that has. */
static void print_grid_row(const report_target *to, const report_table *table, const table_row *row)
{
    fprintf(to->out, "<div class=\"row %s\"><div class=\"verdict\">%s</div><div class=\"name\">%s",
            html_tones[row->standing], escape_xml(to->memory, row->verdict),
            escape_xml(to->memory, row->name));
    for (size_t i = 0; table->columns[i].head; i++)
        fprintf(to->out, i < CELLS_BESIDE_PLOTS ? "</div><div class=\"n\">%s" : "<small>%s</small>",
                escape_xml(to->memory, row->cells[i]));
    for (size_t i = 0; i < MOST_PLOTS; i++) {
        fputs("</div><div class=\"plot\">", to->out);
        table->plots[i].draw(to, row->subject);
    }
    fputs("</div></div>\n", to->out);
}

static void open_table(const report_target *to, const report_table *table)
{
    static const char *const cells[] = {[COLUMN_NUMBER] = "<th>%s</th>",
                                        [COLUMN_WORDS] = "<th class=\"words\">%s</th>",
                                        [COLUMN_OLD_AND_NEW] =
                                            "<th colspan=\"2\">%s<small>old, new</small></th>"};
    fprintf(to->out, "<div class=\"wide\"><table><tr><th>%s</th>%s",
            head_text(to->memory, table->noun),
            table->rows.at[0].verdict ? "<th>Verdict</th>" : "");
    for (const table_column *column = table->columns; column->head; column++)
        fprintf(to->out, cells[column->kind], head_text(to->memory, column->head));
    fputs("</tr>\n", to->out);
}

static void print_table_row(const report_target *to, const report_table *table,
                            const table_row *row)
{
    pool *memory = to->memory;
    fprintf(to->out, "<tr><td>%s", escape_xml(memory, row->name));
    if (row->note)
        fprintf(to->out, "<small>%s</small>", escape_xml(memory, row->note));
    if (row->verdict)
        fprintf(to->out, "</td><td class=\"verdict %s\">%s", html_tones[row->standing],
                escape_xml(memory, row->verdict));
    for (size_t i = 0; table->columns[i].head; i++) {
        const char *format =
            table->columns[i].kind == COLUMN_WORDS ? "</td><td class=\"words\">%s" : "</td><td>%s";
        if (table->columns[i].kind == COLUMN_OLD_AND_NEW) {
            fprintf(to->out, "</td><td class=\"was\">%s", escape_xml(memory, row->old[i]));
            if (*row->old[i] && !text_is(row->old[i], row->cells[i]))
                format = "</td><td><b>%s</b>";
        }
        fprintf(to->out, format, escape_xml(memory, row->cells[i]));
    }
    fputs("</td></tr>\n", to->out);
}

static void print_rows(const report_target *to, const report_table *table, size_t first, size_t end)
{
    bool is_grid = table->plots[0].draw;
    (is_grid ? open_grid : open_table)(to, table);
    for (size_t i = first; i < end; i++)
        (is_grid ? print_grid_row : print_table_row)(to, table, &table->rows.at[i]);
    fputs(is_grid ? "</div>\n" : "</table></div>\n", to->out);
}

static void print_table(const report_target *to, const report_table *table)
{
    size_t count = table->rows.count;
    if (count)
        print_rows(to, table, 0, count < OPEN_ROWS ? count : OPEN_ROWS);
    if (count <= OPEN_ROWS)
        return;
    size_t folded = count - OPEN_ROWS + table->more;
    fprintf(to->out, "<details><summary>%s</summary>\n",
            escape_xml(to->memory, more_of(to->memory, folded, table->noun)));
    print_rows(to, table, OPEN_ROWS, count);
    if (table->more)
        fprintf(to->out, "<p>The result file has the last %zu.</p>\n", table->more);
    fputs("</details>\n", to->out);
}

static void print_section(const report_target *to, const report_section *self)
{
    pool *memory = to->memory;
    fprintf(to->out, "<section class=\"%s\"><h2>%s", html_tones[self->standing],
            escape_xml(memory, self->title));
    if (self->words)
        fprintf(to->out, ": <b>%s</b>", escape_xml(memory, self->words));
    fprintf(to->out, "</h2><p class=\"sub\">%s%s%s</p>\n",
            message(memory, self->summary ? self->summary : ""),
            self->summary && self->machine ? " &middot; " : "",
            escape_xml(memory, self->machine ? self->machine : ""));
    if (self->lead)
        fprintf(to->out, "<p><b>%s</b></p>\n", message(memory, self->lead));
    print_remarks(to, self, false);
    EACH (table, self->tables)
        print_table(to, table);
    print_figure(to, self->figure);
    print_remarks(to, self, true);
    fputs("</section>\n", to->out);
}

void render_html(const report_target *to, const report_document *self)
{
    const char *title = escape_xml(to->memory, self->title),
               *headline = escape_xml(to->memory, self->headline);
    fprintf(to->out,
            "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" "
            "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
            "<title>%s: %s</title>\n<style>%s%s</style></head>\n"
            "<body><h1 class=\"%s\">%s: <b>%s</b></h1>\n",
            title, headline, page_style, figure_style, html_tones[self->standing], title, headline);
    EACH (said, self->remarks)
        print_remark(to, said);
    EACH (each, self->sections) {
        report_target own = {pool_new(), to->out, false};
        print_section(&own, each);
        pool_free(own.memory);
    }
    fputs("</body></html>\n", to->out);
}
