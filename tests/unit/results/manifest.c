#include "support.h"

SUITE(manifest);

static const run_result *with_case(const char *row)
{
    cJSON *document =
        json(pool_format(mem, "{'schema_version': 1, 'novel': 1, 'cases': [%s]}", row));
    assert_ok(document);
    return manifest_from_json(mem, document, "m.json", &err);
}

Test(manifest, samples_are_the_truth)
{
    const run_result *read =
        with_case("{'name': 'a', 'samples': 3, 'samples_us': [3, 1, 2], 'median_us': 9}");
    assert_ok(read);
    cr_assert_eq(case_times(read->cases.at)->summary.median, 2);
    cr_assert_eq(read->warnings.count, 1);
    assert_has(read->warnings.at[0], "median_us of a");
}

Test(manifest, an_order_that_does_not_fit_the_samples_is_passed_over)
{
    strings orders = STRINGS("'1 0: 2; 2 0: 0 1'", "'1 0: 2 2 0'", "'1 0: 3 0 1'", "'1 0: 2 0'",
                             "'1 0 2 0 1'", "''", "1");
    EACH (order, orders) {
        const series *times = case_times(
            with_case(
                pool_format(mem, "{'name': 'a', 'samples_us': [1, 2, 3], 'order': %s}", *order))
                ->cases.at);
        bool fits = order == orders.at;
        cr_assert(times->values.count == 3 && times->values.at[0] == (fits ? 3 : 1) &&
                      times->blocks.count == (fits ? 2 : 0),
                  "%s", *order);
    }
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
    run_result run = {.provenance =
                          json("{'toolchain': {'host_arch': 'x86_64', 'cpu_model': 'Intel(R) "
                               "../Xeon @ 2.2GHz'}, 'device': {'name': 'H100'}}")};
    cr_assert_str_eq(run_machine(mem, &run), "x86_64-intel-r-xeon-2-2ghz-h100");
}
