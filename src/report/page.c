#include "report/page.h"

const char *const page_tones[] = {"bad", "warn", "mute", "mute", "good"};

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

void page_begin(const report_target *to, const char *title, standing tone, const char *headline,
                const char *own_style)
{
    fprintf(to->out,
            "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n<meta "
            "name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
            "'unsafe-inline'\">\n"
            "<title>%s: %s</title>\n<style>%s%s</style></head>\n<body><h1 class=\"%s\">%s: "
            "<b>%s</b></h1>\n",
            title, headline, style, own_style, page_tones[tone], title, headline);
}

void page_end(const report_target *to)
{
    fputs("</body></html>\n", to->out);
}
