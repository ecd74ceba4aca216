#include "support.h"

SUITE(manifest);

static const manifest *with_case(const char *row)
{
    cJSON *document =
        json(pool_format(mem, "{'schema_version': 1, 'novel': 1, 'cases': [%s]}", row));
    assert_ok(document);
    return manifest_from_json(mem, document, "m.json", &err);
}

Test(manifest, samples_are_the_truth)
{
    const manifest *read =
        with_case("{'name': 'a', 'samples': 3, 'samples_us': [3, 1, 2], 'median_us': 9}");
    assert_ok(read);
    cr_assert_eq(read->cases.at[0].summary.median, 2);
    cr_assert_eq(read->warnings.count, 1);
    assert_has(read->warnings.at[0], "median_us of a");
}

Test(manifest, invalid_files_are_named)
{
    assert_refused(with_case("{'name': 'a', 'samples': 2, 'samples_us': [1]}"),
                   "case 'a': \"samples\" says 2");
    assert_refused(with_case("{'name': 'a', 'samples_us': [1, -1]}"), "samples_us[1]");
    assert_refused(with_case("{'name': 'a', 'samples_us': [1e999]}"), "samples_us[0]");
    assert_refused(with_case("{'name': 'a', 'samples_us': [null]}"), "samples_us[0]");
    assert_refused(with_case("{'Name': 'a', 'samples_us': []}"), "cases[0] has no \"name\"");
    assert_refused(with_case("{'name': 'a', 'samples_us': [], 'seed': 'x'}"), "must be a number");
    assert_refused(manifest_from_json(mem, json("{'schema_version': 2, 'cases': []}"), "m", &err),
                   "use a newer myelin");
    assert_refused(manifest_from_json(mem, json("[]"), "m", &err), "is not a manifest");
}

Test(manifest, the_machine_is_a_safe_file_name)
{
    manifest run = {.head = json("{'toolchain': {'host_arch': 'x86_64', 'cpu_model': 'Intel(R) "
                                 "../Xeon @ 2.2GHz'}, 'device': {'name': 'H100'}}")};
    cr_assert_str_eq(manifest_machine(mem, &run), "x86_64-intel-r-xeon-2-2ghz-h100");
}
