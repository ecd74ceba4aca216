#include "support.h"

SUITE(json);

Test(json, every_double_reads_back_exactly)
{
    uint64_t seed = 2;
    for (int i = 0; i < 5000; i++) {
        double value = ldexp(uniform(&seed), (int)(uniform(&seed) * 2000) - 1000);
        cJSON *read = json(json_print(mem, json_own(mem, json_new_number(value))));
        cr_assert_eq(read->valuedouble, value);
    }
    cr_assert_str_eq(json_print_line(mem, json("[0.1, 1e2, 20.125]")), "[0.1,100,20.125]");
}

Test(json, large_integers_stay_exact)
{
    const cJSON *pair =
        json("{'a\\'1': '99', 'b': [1.5, 18446744073709551615], 'c': 18446744073709551614}");
    uint64_t value = 0;
    cr_assert(json_as_uint(json_get(pair, "c"), &value) && value == UINT64_MAX - 1);
    cr_assert_not(json_equal(json_get(pair, "b")->child->next, json_get(pair, "c")));
    assert_has(json_print_line(mem, pair), "[1.5,18446744073709551615]");
}

Test(json, an_integer_is_never_written_with_an_exponent)
{
    const char *text = "[5042923580425400,-1000000000000000,9007199254740992]";
    cr_assert_str_eq(json_print_line(mem, json(text)), text);
}

Test(json, keys_are_sorted_and_text_is_utf8)
{
    cJSON *object = json("{'b': {'z': 1, 'Z': 2}, 'a': null}");
    json_put_text(object, "c", "x\xFFy");
    cr_assert_str_eq(json_print_line(mem, object),
                     "{\"a\":null,\"b\":{\"Z\":2,\"z\":1},\"c\":\"x\\\\xffy\"}");
}

Test(json, bad_documents_are_named)
{
    assert_refused(json(" \n"), "x.json: is empty");
    assert_refused(json("{'a': [1,\n 2"), "x.json:2:3: is cut short");
    assert_refused(json("{'a': 'open}"), "is cut short");
    assert_refused(json("{'a': 1}\n{}"), "x.json:2:1: is not valid JSON");
    assert_refused(json("{'a': {'b': 1, 'b': 2}}"), "\"b\" twice");
    assert_ok(json("\xEF\xBB\xBF{'a': 1}\r\n"));
}

Test(json, null_absent_and_empty_are_equal)
{
    cr_assert(json_equal(json("{'a': null, 'b': []}"), json("{'c': {}}")));
    cr_assert_not(json_equal(json("{'a': false}"), json("{'a': null}")));
    cr_assert_not(json_equal(json("[1]"), json("[1, 1]")));
    cr_assert_not(json_equal(json("1"), json("1.0000000000000002")));
}
