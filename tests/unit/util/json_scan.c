#include "support.h"

#include "util/json_scan.h"

SUITE(json_scan);

static const char *scan(const char *text, json_field *fields, size_t count)
{
    char *line = text_replace(mem, text, "'", "\"");
    size_t offset = 0;
    return json_scan(json_scanner_new(mem, fields, count), line, strlen(line), &offset);
}

Test(json_scan, refuses_what_cjson_lets_through)
{
    static const char *const cases[][2] = {
        {"{'a': 01}", "leading zero"},
        {"{'a': 1.}", "after its point"},
        {"{'a': 1e999}", "finite"},
        {"{'a': '\t'}", "control"},
        {"{'a': '\\uZZZZ'}", "bad escape"},
        {"{'a': '\xC0\x80'}", "not UTF-8"},
        {"{'a': '\xED\xA0\x80'}", "UTF-8"},
        {"{'a': 1, '\\u0061': 2}", "repeated"},
        {"{'\xF0\x9F\x98\x80': 1, '\\ud83d\\ude00': 2}", "repeated"},
        {"{'a': NaN}", "no NaN"},
        {"{'a': 1,}", "expected a key"},
        {"{'a': [1,]}", "expected a value"},
        {"{} {}", "more after"},
        {"[1]", "not a JSON object"},
        {"  ", "blank"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const char *problem = scan(cases[i][0], NULL, 0);
        cr_assert(problem, "%s was accepted", cases[i][0]);
        assert_has(problem, cases[i][1]);
    }
    const char *wide = "{";
    for (int i = 0; i < 100; i++)
        wide = pool_format(mem, "%s'k%d': 1, ", wide, i);
    cr_assert_null(scan(pool_format(mem, "%s'z': 1}", wide), NULL, 0));
    assert_has(scan(pool_format(mem, "%s'k7': 1}", wide), NULL, 0), "repeated");
}

Test(json_scan, every_proper_prefix_is_cut)
{
    const char *whole = "{'a': [true, null, -1.5e+3, {'b\\n': '\\u00e9'}], 'c': {}}";
    cr_assert_null(scan(whole, NULL, 0));
    for (size_t length = 1; length < strlen(whole); length++)
        cr_assert_str_eq(scan(pool_slice(mem, whole, length), NULL, 0), "it is cut short", "at %zu",
                         length);
}

Test(json_scan, dotted_paths_reach_inside_and_nowhere_else)
{
    json_field fields[] = {{"gpu.mem"}, {"cores.1"}, {"a.b"}, {"gpu"},
                           {"mem"},     {"cpu.mem"}, {"Gpu"}};
    cr_assert_null(scan("{'cpu': {}, 'gpu': {'mem': 12.5}, 'cores': [1, null], 'a.b': 'x'}", fields,
                        COUNT(fields)));
    cr_assert_eq(json_field_number(&fields[0]), 12.5);
    cr_assert(fields[1].found == FIELD_NULL && fields[2].found == FIELD_OTHER &&
              fields[3].found == FIELD_OTHER);
    cr_assert(!fields[4].found && !fields[5].found && !fields[6].found);
}
