#include "support.h"

#include "report/escape.h"

SUITE(escape);

Test(escape, markup_stays_text)
{
    cr_assert_str_eq(escape_plain(mem, "a\nb\033[1m\xC2\x9B\xC3\xA9 ##[x]"),
                     "a\\nb\\x1b[1m\\x9b\xC3\xA9 ##\\[x]");
    cr_assert_str_eq(escape_markdown(mem, "@team a#2 GH-3 www.example.invalid x-1.5 #a"),
                     "&#64;&#8203;team a&#35;&#8203;2 GH&#45;&#8203;3 "
                     "www&#46;&#8203;example.invalid x-1.5 \\#a");
    cr_assert_str_eq(escape_markdown(mem, "a|b <i> *x* _y_ rms_norm `z`"),
                     "a\\|b &#60;i&#62; \\*x\\* \\_y\\_ rms_norm \\`z\\`");
    cr_assert_str_eq(escape_xml(mem, "<a b=\"c\">&\xEF\xBF\xBF"),
                     "&#60;a b=&#34;c&#34;&#62;&#38;\\uffff");
}

Test(escape, a_shell_word_is_printed_unchanged)
{
    const char *word = escape_shell(mem, "a##[b]\n");
    cr_assert_str_eq(word, "\"a##\"\"[b]\"$'\\x0a'\"\"");
    cr_assert_str_eq(escape_plain(mem, word), word);
}
