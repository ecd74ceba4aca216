#include "support.h"

#include "judge/accept.h"

SUITE(accept);

#define FIRST "- {subject: s/a, kind: unbounded, reason: it is noisy}\n"
#define SECOND "- {subject: s/b, kind: unbounded, reason: so is this}\n"
#define LASTING "- {subject: s/a, kind: unbounded, reason: it is noisy, always: true}\n"

/* Each text goes on from the key `section`. With a null `old`, the change has no base. */
static declared_change change_in(const char *section, const char *old, const char *current)
{
    declared_change change = {.has_base = old != NULL};
    const char *texts[] = {old ? old : "", current};
    for (int which = OLD; which < SIDES; which++) {
        put_file(DECLARATIONS_FILE, pool_format(mem, "version: 1\n%s:\n%s", section, texts[which]));
        assert_ok(declarations_load(mem, DECLARATIONS_FILE, &change.sides[which], &err));
    }
    return change;
}

static declared_change entries(const char *old, const char *current)
{
    return change_in("accept", old, current);
}

static doubt judged(declared_change change, const char *subject, rule_id kind)
{
    doubt one = {subject, kind, .detail = "unknown"};
    accept_doubts(mem, &change, (doubts){&one, 1, 1});
    return one;
}

static bool accepts(declared_change change, const char *subject)
{
    return judged(change, subject, RULE_UNBOUNDED).accepted;
}

Test(accept, only_an_entry_that_the_change_adds_counts)
{
    cr_assert_str_eq(judged(entries("", FIRST), "s/a", RULE_UNBOUNDED).reason, "it is noisy");
    cr_assert_not(accepts(entries(FIRST, FIRST), "s/a"));
    cr_assert_not(accepts(entries(FIRST, ""), "s/a"));
    cr_assert_not(accepts(entries(NULL, FIRST), "s/a"));
    cr_assert(accepts(entries(FIRST, "- {subject: s/a, kind: unbounded, reason: again}"), "s/a"));
}

/* In a merge queue, the base has the entries of the changes that are ahead. */
Test(accept, an_entry_counts_wherever_a_merge_puts_it)
{
    strings merged = STRINGS(FIRST SECOND, SECOND FIRST);
    EACH (text, merged) {
        cr_assert(accepts(entries(FIRST, *text), "s/b"));
        cr_assert_not(accepts(entries(FIRST, *text), "s/a"));
    }
}

Test(accept, another_way_to_write_an_entry_does_not_make_it_new)
{
    cr_assert_not(accepts(
        entries(FIRST, "  - reason: >\r\n      it is\r\n      noisy\r\n    kind: UNBOUNDED\r\n"
                       "    subject: 's/a' # A comment\r\n    always: false\r\n"),
        "s/a"));
    cr_assert_not(accepts(entries(LASTING, FIRST), "s/a"));
}

Test(accept, a_second_copy_of_an_entry_is_new)
{
    cr_assert(accepts(entries(FIRST, FIRST FIRST), "s/a"));
    cr_assert_not(accepts(entries(FIRST FIRST, FIRST FIRST), "s/a"));
}

Test(accept, an_entry_for_always_goes_on_counting_and_is_listed_once)
{
    cr_assert(accepts(entries(LASTING, LASTING), "s/a") && accepts(entries(NULL, LASTING), "s/a"));
    declared_change adding = entries(FIRST, LASTING), keeping = entries(LASTING, LASTING SECOND);
    weakenings found = accept_own_weakenings(mem, &adding);
    cr_assert(found.count == 1 && found.at->accepted && text_is(found.at->subject, "s/a"));
    cr_assert_eq(accept_own_weakenings(mem, &keeping).count, 0);
}

Test(accept, an_entry_is_for_one_kind_and_for_what_lies_under_its_subject)
{
    declared_change change = entries("", FIRST);
    cr_assert(accepts(change, "s/a/n=8"));
    cr_assert_not(accepts(change, "s/ab") || accepts(change, "s") || accepts(change, "t/s/a"));
    cr_assert_not(judged(change, "s/a", RULE_NO_VERDICT).accepted);
    weakening one = {.subject = "s/a"};
    accept_weakenings(mem, accept_in_force(mem, &change), (weakenings){&one, 1, 1});
    cr_assert_not(one.accepted);
}

Test(accept, a_trailer_accepts_a_doubt_however_a_squash_has_set_it)
{
    strings starts = STRINGS("", "    ", "\t", "* ", "- ", "+ ", "  * ");
    EACH (start, starts) {
        declared_change change = {
            .messages = pool_format(mem, "Title\r\n\r\n%sMyelin-Accept: s/a* why not\r\n", *start)};
        cr_assert_str_eq(judged(change, "s/ab", RULE_NO_VERDICT).reason, "why not");
        cr_assert(accepts(change, "s/ab") && !accepts(change, "s/b"));
    }
    cr_assert_not(accepts((declared_change){.messages = "> Myelin-Accept: s quoted"}, "s/a"));
}

Test(accept, a_trailer_with_no_reason_is_told_so_and_spoils_no_other)
{
    doubt bare = judged((declared_change){.messages = "Myelin-Accept: s"}, "s/a", RULE_UNBOUNDED);
    cr_assert(!bare.accepted && strstr(bare.reason, "gives no reason"));
    cr_assert(
        accepts((declared_change){.messages = "Myelin-Accept: s\nMyelin-Accept: s why"}, "s/a"));
}

Test(accept, the_line_to_paste_accepts_its_doubt)
{
    strings subjects =
        STRINGS("s", "bench.s", "gate.set.g", "null", "s/say \"hi\"", "s/it's", "s/ns::f: x",
                "s/a #1", "s/f<char*>", "*", "s/a[0]", "s/[", "s/why?", "s/{a, b}", "s/back\\slash",
                "s/ends\\", "s/${N}", "s/ends ", "s/tab\there", "s/two\nlines",
                "s/gr\xC3\xB6\xC3\x9F", "s/\xF0\x9F\x9A\x80");
    /* With a base, and with none. */
    const char *const bases[] = {"", NULL};
    EACH (subject, subjects) {
        for (rule_id kind = FIRST_DOUBT; kind < RULES; kind++) {
            for (size_t i = 0; i < COUNT(bases); i++) {
                doubt open = judged(entries(bases[i], ""), *subject, kind);
                cr_assert(!open.accepted && !strchr(open.remedy, '\n'));
                cr_assert(judged(entries(bases[i], open.remedy), *subject, kind).accepted, "%s",
                          open.remedy);
            }
        }
    }
}

Test(accept, the_line_to_paste_accepts_no_other_case)
{
    static const char *const rows[][2] = {{"s/f<char*>", "s/f<char16_t>"},
                                          {"s/a[01]", "s/a0"},
                                          {"s/a?", "s/ab"},
                                          {"s/a\\b", "s/ab"},
                                          {"s/a ", "s/a"}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        const char *line = accept_entry_for(mem, rows[i][0], RULE_UNBOUNDED, false);
        cr_assert_not(accepts(entries("", line), rows[i][1]), "%s", line);
    }
}

Test(accept, only_a_doubt_about_the_machine_is_offered_a_line_that_lasts)
{
    for (rule_id kind = FIRST_DOUBT; kind < RULES; kind++) {
        const char *line = judged(entries("", ""), "s", kind).remedy;
        cr_assert_eq(judged(entries(line, line), "s", kind).accepted,
                     kind == RULE_NOT_RUN || kind == RULE_UNTRACED, "%s", line);
    }
}

Test(accept, sharing_more_is_a_weakening)
{
    static const struct {
        const char *old, *current;
        size_t count;
    } rows[] = {
        {"[]", "[data, sql]", 2},    {"data/big", "data", 1},   {"'data/*.bin'", "data", 1},
        {"'data/?'", "'data/*'", 1}, {"data", "'data*'", 1},    {"data", ".", 1},
        {"data", "./data/", 0},      {"[data, sql]", "sql", 0}, {"data", "data/big", 0},
        {"'*.bin'", "a.bin", 0},     {"'*.bin'", "'*.bin'", 0},

    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        declared_change change = change_in("base", pool_format(mem, "  shared: %s", rows[i].old),
                                           pool_format(mem, "  shared: %s", rows[i].current));
        weakenings found = accept_own_weakenings(mem, &change);
        cr_assert_eq(found.count, rows[i].count, "from %s to %s", rows[i].old, rows[i].current);
        EACH (each, found)
            cr_assert(text_is(each->subject, DECLARATIONS_FILE) &&
                      strstr(each->change, "base.shared now has"));
    }
}

Test(accept, a_new_pattern_has_to_be_accepted_only_if_it_could_hide_tracked_files)
{
    static const struct {
        const char *line;
        bool accepted;
    } rows[] = {{"  shared: downloads", true},
                {"  shared: lib", false},
                {"  shared: '*.txt'", false},
                {"  own: lib", true},
                {"  own: input.txt", false}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        declared_change change = change_in("base", "  shared: []", rows[i].line);
        change.tracked = STRINGS("lib/a.c");
        change.touched = STRINGS("input.txt");
        weakenings found = accept_own_weakenings(mem, &change);
        cr_assert(found.count == 1 && found.at->accepted == rows[i].accepted, "%s", rows[i].line);
    }
}
