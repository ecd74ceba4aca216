#include "support.h"

#include "report/formats.h"

SUITE(document);

#define HOSTILE "<img src=x>|*a*\n::error::x"
#define PASTED "  - {subject: \"a/b*\", kind: <kind>, reason: " LONG_WORDS LONG_WORDS "}"
#define LONG_WORDS "so many words that a line with two of these would be wrapped "

typedef void renderer(const report_target *to, const report_document *self);

static const char *rendered(renderer *render, report_document shown)
{
    text_builder builder;
    render(&(report_target){mem, text_open(&builder), false}, &shown);
    return text_close(mem, &builder);
}

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static const char *sketch(pool *memory, const void *subject, size_t width)
{
    return pool_format(memory, "%.*s", (int)width, (const char *)subject);
}

static report_document document_of(report_section only)
{
    report_document made = {only.standing, "myelin", .headline = "1 failed"};
    PUSH(mem, made.sections, only);
    return made;
}

static report_document small(void)
{
    report_section speed = {STANDING_FAILED, "speed", .words = "failed", .summary = "1 fail"};
    report_table table = {"case", .columns = {{.head = "current"}, {"bound", COLUMN_WORDS}}};
    PUSH(mem, table.rows, (table_row){STANDING_FAILED, "fail", "parse", .cells = {"9 us", "cpu"}});
    PUSH(mem, table.rows, (table_row){STANDING_PASSED, "pass", "io", .cells = {"10 us", ""}});
    PUSH(mem, speed.tables, table);
    remark said = {REMARK_PROBLEM, .text = "slower at abc\nsecond line"};
    PUSH(mem, said.links, (report_link){"abc", "https://example.invalid/abc"});
    PUSH(mem, said.causes, "lex");
    PUSH(mem, said.details, "output");
    PUSH(mem, said.paste, (paste_line){"To accept it", PASTED});
    PUSH(mem, speed.remarks, said);
    return document_of(speed);
}

/* Every text that a document can hold. */
static report_document hostile(void)
{
    static const char *const old[] = {"", HOSTILE "1"};
    report_section section = {.title = HOSTILE,
                              .words = HOSTILE,
                              .summary = HOSTILE,
                              .machine = HOSTILE,
                              .lead = HOSTILE,
                              .figure = {NULL, sketch, HOSTILE}};
    report_table table = {"::" HOSTILE,
                          .columns = {{HOSTILE, COLUMN_WORDS}, {HOSTILE, COLUMN_OLD_AND_NEW}}};
    PUSH(mem, table.rows,
         (table_row){.name = "::a", .note = HOSTILE, .cells = {HOSTILE, HOSTILE}, .old = old});
    PUSH(mem, table.rows, (table_row){.name = "", .cells = {"::b", ""}, .old = old});
    PUSH(mem, section.tables, table);
    remark said = {.label = HOSTILE, .text = "\033[2J\xFF" HOSTILE};
    PUSH(mem, said.links, (report_link){"<img", "https://example.invalid/\")><img "});
    PUSH(mem, said.causes, HOSTILE);
    PUSH(mem, said.details, HOSTILE);
    PUSH(mem, said.paste, (paste_line){HOSTILE, "::" HOSTILE});
    PUSH(mem, section.remarks, said);
    report_document made = document_of(section);
    made.title = made.headline = HOSTILE;
    PUSH(mem, made.remarks, said);
    return made;
}

Test(document, text_shows_all_of_it)
{
    cr_assert_str_eq(rendered(render_text, small()), "speed: failed (1 fail)\n"
                                                     "  verdict      case     current  bound\n"
                                                     "  fail         parse       9 us  cpu\n"
                                                     "  pass         io         10 us\n"
                                                     "  problem: slower at abc\n"
                                                     "    | second line\n"
                                                     "    why: lex\n"
                                                     "    | output\n"
                                                     "    To accept it:\n"
                                                     "      " PASTED "\n");
}

Test(document, markdown_shows_all_of_it)
{
    cr_assert_str_eq(
        rendered(render_markdown, small()),
        "# \xE2\x9D\x8C myelin: 1 failed\n\n"
        "## \xE2\x9D\x8C speed: failed\n\n"
        "1 fail\n\n"
        "| Verdict | Case | Current | Bound |\n"
        "|---|---|--:|---|\n"
        "| **fail** | parse | 9 us | cpu |\n"
        "| pass | io | 10 us |  |\n\n"
        "- **problem:** slower at [abc](https://example.invalid/abc)<br>second line\n\n"
        "      output\n\n"
        "  - why: lex\n\n"
        "  To accept it:\n\n"
        "      " PASTED "\n\n");
}

Test(document, html_shows_all_of_it)
{
    const char *page = rendered(render_html, small());
    assert_has(page, "<h2>speed: <b>failed</b></h2><p class=\"sub\">1 fail</p>");
    assert_has(page, "<tr><td>parse</td><td class=\"verdict bad\">fail</td><td>9 us</td>"
                     "<td class=\"words\">cpu</td></tr>");
    assert_has(page, "<b>problem:</b> slower at <a href=\"https://example.invalid/abc\">"
                     "<code>abc</code></a><br>second line</p>\n<pre>output</pre>\n"
                     "<p class=\"why\">lex</p>");
    assert_has(
        page,
        "<pre>  - {subject: &#34;a/b*&#34;, kind: &#60;kind&#62;, reason: " LONG_WORDS LONG_WORDS
        "}</pre>");
}

Test(document, hostile_text_is_no_command_in_a_log)
{
    const char *text = rendered(render_text, hostile());
    cr_assert_not(strpbrk(text, "\033\xFF"));
    assert_has(text, "    | \\::error::x\n");
    strings lines = text_split(mem, text, "\n");
    EACH (line, lines)
        cr_assert_not(text_starts(*line + strspn(*line, " "), "::"), "%s", *line);
}

Test(document, hostile_text_is_no_markup)
{
    report_document shown = hostile();
    const char *page = rendered(render_html, shown);
    assert_has(page, "<h2>&#60;img src=x&#62;|*a*");
    cr_assert_not(strstr(page, "<img") || strstr(page, "&#38;#") || strpbrk(page, "\033\xFF"));
    for (int is_overview = 0; is_overview < 2; is_overview++) {
        for (size_t i = 0; is_overview && i < COUNT(shown.overview); i++)
            shown.overview[i] = HOSTILE;
        const char *text = rendered(render_markdown, shown);
        assert_has(text, "(https://example.invalid/%22%29%3E%3Cimg%20)");
        strings lines = text_split(mem, text, "\n");
        EACH (line, lines) {
            bool is_block = text_starts(*line, "      ");
            cr_assert(is_block || !(strstr(*line, "<img") || strstr(*line, "|*a")), "%s", *line);
        }
    }
}

Test(document, text_wraps_at_100_columns)
{
    report_document shown = small();
    report_section *only = shown.sections.at;
    const char *words = LONG_WORDS LONG_WORDS LONG_WORDS;
    only->title = only->lead = only->tables.at[0].rows.at[0].name = words;
    only->remarks.at[0] = (remark){.text = pool_format(mem, "%s\n%s", words, words)};
    const char *text = rendered(render_text, shown);
    cr_assert_eq(count_of(text, "wrapped"), 15);
    strings lines = text_split(mem, text, "\n");
    EACH (line, lines)
        cr_assert_leq(strlen(*line), 100, "%s", *line);
}

Test(document, markdown_stays_within_a_comment_and_counts_the_rest)
{
    report_document shown = small();
    report_table *table = shown.sections.at[0].tables.at;
    while (table->rows.count < 5000)
        PUSH(mem, table->rows, table->rows.at[0]);
    const char *text = rendered(render_markdown, shown);
    cr_assert_lt(strlen(text), 65536);
    assert_has(text, PASTED);
    assert_has(text,
               pool_format(mem, "\n%zu more cases are left out", 5000 - count_of(text, " us |")));
    while (shown.sections.count < 1000)
        PUSH(mem, shown.sections, shown.sections.at[0]);
    text = rendered(render_markdown, shown);
    cr_assert_lt(strlen(text), 65536);
    assert_has(text,
               pool_format(mem, "\n%zu more results are left out", 1000 - count_of(text, "\n## ")));
}

Test(document, markdown_says_a_repeated_warning_once_unless_it_has_a_line_to_paste)
{
    report_section first = {.title = "one"};
    remark pasted = {REMARK_WARNING, .text = "unknown"};
    PUSH(mem, pasted.paste, (paste_line){"To accept it", PASTED});
    PUSH(mem, first.remarks, (remark){REMARK_WARNING, .text = "busy"});
    PUSH(mem, first.remarks, pasted);
    report_document shown = document_of(first);
    PUSH(mem, shown.sections, (report_section){.title = "two", .remarks = first.remarks});
    const char *text = rendered(render_markdown, shown);
    assert_has(text, "## Said more than once\n\n- **warning:** busy (one, two)\n");
    cr_assert_eq(count_of(text, "busy"), 1);
    cr_assert_eq(count_of(text, PASTED), 2);
}

Test(document, the_formats_for_programs_keep_a_message_s_lines)
{
    for (outcome ending = 0; ending < OUTCOMES; ending++) {
        report_part part = {.title = "speed", .words = "ended", .tally = ""};
        report_settle(&part, ending, ending);
        PUSH(mem, part.remarks, (remark){REMARK_PROBLEM, .text = "one\ntwo"});
        PUSH(mem, part.remarks, (remark){REMARK_WARNING, .text = "unknown"});
        PUSH(mem, part.remarks.at[1].paste, (paste_line){"To accept it", "  - " LONG_WORDS});
        text_builder builder;
        report_target to = {mem, text_open(&builder), false};
        report all = {.parts = {&part, 1, 1}};
        report_junit(&to, &all);
        report_github(&to, &all);
        report_csv(&to, &all);
        const char *text = text_close(mem, &builder);
        assert_has(text, ">ended: one\ntwo\nunknown\nTo accept it:\n  - " LONG_WORDS "</");
        assert_has(text, "title=speed::one%0Atwo\n");
        assert_has(text, ",\"one; two\"\n");
    }
}
