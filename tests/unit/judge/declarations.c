#include "support.h"

#include "judge/declarations.h"

SUITE(declarations);

static declarations read;

static bool load(const char *text)
{
    return declarations_load(mem, put_file(DECLARATIONS_FILE, text), &read, &err);
}

Test(declarations, a_missing_file_or_section_declares_nothing)
{
    assert_ok(declarations_load(mem, DECLARATIONS_FILE, &read, &err));
    cr_assert(!read.shared.count && !read.own.count && !read.accept.count);
    assert_ok(load("version: 1\nbase:\naccept:\n"));
    cr_assert(!read.shared.count && !read.own.count && !read.accept.count);
}

Test(declarations, a_file_means_the_same_however_it_was_saved)
{
    const char *text =
        "version: 1\n"
        "base:\n"
        "  shared: [./corpus/, \"data//*.bin\"]\n"
        "  own: sql\n"
        "accept:\n"
        "  - {subject: \"s/${N}*\", kind: Not_Run, reason: ' no GPU ', always: yes}\n"
        "  - subject: s\n"
        "    kind: weakening\n"
        "    reason: >\n"
        "      it is\n"
        "      gone\n";
    strings forms = STRINGS(text, text_replace(mem, text, "\n", "\r\n"),
                            pool_format(mem, "\xEF\xBB\xBF%s", text),
                            pool_format(mem, "\n# A comment\n---\n%s\n\n", text));
    EACH (form, forms) {
        assert_ok(load(*form));
        cr_assert_str_eq(text_join(mem, read.shared, " "), "corpus data/*.bin");
        cr_assert_str_eq(text_join(mem, read.own, " "), "sql");
        cr_assert_eq(read.accept.count, 2);
        const acceptance *first = read.accept.at, *second = first + 1;
        cr_assert(text_is(first->subject, "s/${N}*") && text_is(first->kind, "not_run") &&
                  text_is(first->reason, "no GPU") && first->always);
        cr_assert(text_is(second->reason, "it is gone") && !second->always);
    }
}

Test(declarations, bad_input_is_refused_with_its_place_and_cause)
{
    static const char *const rows[][2] = {
        {"acept: []", "2:1: unknown key 'acept' in myelin.yaml; did you mean 'accept'"},
        {"base: {environment: [A=1]}", "'A' is not just a variable's name"},
        {"shared: [a]", "2:1: unknown key 'shared' in myelin.yaml; it belongs under 'base'"},
        {"base: [a]", "2:7: 'base' needs 'key: value' lines"},
        {"base: {shared: [/data]}", "2:16: '/data' has to lie in the repository"},
        {"base: {own: [a/../../b]}", "2:13: 'a/../../b' has to lie in the repository"},
        {"base: {shared: ['']}", "2:16: a path is empty"},
        {"base: {shared: [[a]]}", "2:17: 'shared' needs a single value, not a list"},
        {"base: {shared: a/, own: ./a}", "2:25: 'a' can't be 'own', since 'shared' covers it"},
        {"base: {shared: a, own: a/b}", "2:24: 'a/b' can't be 'own', since 'shared' covers it"},
        {"base:\n  shared: [*.bin]", "put quotes around a glob"},
        {"accept: {subject: s}", "2:9: 'accept' needs a list, not a mapping"},
        {"accept: [s]", "2:10: an `accept` entry needs 'key: value' lines"},
        {"accept:\n-", "an `accept` entry needs the key 'subject'"},
        {"accept: [{subject: s, reason: r}]", "2:10: an `accept` entry needs the key 'kind'"},
        {"accept: [{subject: s, kind: not_run}]", "2:10: an `accept` entry needs the key 'reason'"},
        {"accept: [{subject: '', kind: not_run, reason: r}]", "2:20: 'subject' needs some text"},
        {"accept: [{subject: s, kind: not_run, reason: ' '}]", "2:46: 'reason' needs some text"},
        {"accept: [{subject: s, kind: over_budget, reason: r}]",
         "2:29: there is no kind 'over_budget'; the kinds are weakening, unbounded,"},
        {"accept: [{subject: s, kind: not-run, reason: r}]", "did you mean 'not_run'"},
        {"accept: [{subject: s, kind: not_run, reason: r, always: 7}]", "2:57: 'always' needs"},
        {"accept: []\naccept: []", "3:1: the key 'accept' is repeated"},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        assert_refused(load(pool_format(mem, "version: 1\n%s\n", rows[i][0])), rows[i][1]);
        cr_assert(text_starts(err.text, DECLARATIONS_FILE ":") && err.line > 1, "%s", err.text);
    }
    assert_refused(load("accept: []"), "myelin.yaml:1:1: myelin.yaml needs the key 'version'");
    assert_refused(load("version: 2"), "myelin.yaml:1:10: 'version' needs");
}

Test(declarations, a_folder_stands_for_all_that_is_in_it)
{
    assert_ok(load("version: 1\nbase: {shared: [data/big, '*.bin'], own: [data]}"));
    strings covered = STRINGS("data/big", "data/big/x/y", "a.bin", "deep/a.bin", "a.bin/part"),
            others = STRINGS("data", "data/bigger", "src/data/big", "a.binary");
    EACH (name, covered)
        cr_assert(declarations_cover(mem, read.shared, *name), "%s", *name);
    EACH (name, others)
        cr_assert_not(declarations_cover(mem, read.shared, *name), "%s", *name);
    assert_ok(load("version: 1\nbase: {shared: .}"));
    cr_assert(declarations_cover(mem, read.shared, "any/file"));
    cr_assert_not(declarations_cover(mem, read.shared, "/outside") ||
                  declarations_cover(mem, read.shared, NULL));
}
