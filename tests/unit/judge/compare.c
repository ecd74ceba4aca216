#include "support.h"

#include "judge/compare.h"
#include "judge/strict.h"

SUITE(compare);

#define SAMPLES "'samples_us': [20, 20, 20, 20, 20, 20, 20, 20]"
#define CASE(name, more) "{'name': '" name "', " more SAMPLES "}"
#define ONE "'cases': [" CASE("a", "") "]"
#define TWO "'cases': [" CASE("a", "") ", " CASE("b", "") "]"
#define SKIPS ONE ", 'skipped': [{'name': 'b', 'reason': 'no AVX'}]"

static const run_result *run_of(const char *members)
{
    cJSON *document = json(pool_format(mem, "{'schema_version': 1, %s}", members));
    assert_ok(document);
    const run_result *run = manifest_from_json(mem, document, "m.json", &err);
    assert_ok(run);
    return run;
}

static const comparison *enforced(const char *terms, const char *old, const char *current)
{
    compare_request request = {
        .terms = contract_of(pool_format(mem, "version: 1\nenforce: true\n%s", terms)),
        .name = "x",
        .runs = {run_of(old), run_of(current)},
        .baseline.file = "old.json"};
    assert_ok(request.terms);
    comparison *made = compare_runs(mem, &request);
    strict_conclude(mem, made, &(declared_change){0}, false);
    /* Through the file format, so that every test covers it too. */
    const comparison *read =
        comparison_from_json(mem, comparison_to_json(mem, made), "c.json", &err);
    assert_ok(read);
    return read;
}

Test(compare, each_difference_has_its_rejection)
{
    static const char *const cases[][4] = {
        {"'toolchain': {'novel': 1}, " ONE, ONE, "build_profile_mismatch", "toolchain.novel"},
        {"'toolchain': {'cpu_model': 'x'}, " ONE, ONE, "host_identity_mismatch",
         "toolchain.cpu_model"},
        {"'device': {'uuid': 'x'}, " ONE, ONE, "hardware_identity_mismatch", "device.uuid"},
        {"'device': {'driver_version': 'x'}, " ONE, ONE, "cuda_environment_mismatch",
         "device.driver_version"},
        {"'power_clock': {'power_limit_w': 700}, " ONE, ONE, "power_clock_mismatch",
         "power_clock.power_limit_w"},
        {"'features': ['x'], " ONE, ONE, "feature_set_mismatch", "features"},
        {"'cases': [" CASE("a", "'warmup': 1, ") "]", ONE, "warmup_mismatch", "warmup"},
        {"'cases': [" CASE("a", "'parameters': {'p': 'x'}, ") "]", ONE,
         "workload_metadata_mismatch", "parameters.p"},
        {"'cases': [" CASE("a", "'seed': 9007199254740993, ") "]",
         "'cases': [" CASE("a", "'seed': 9007199254740992, ") "]", "workload_metadata_mismatch",
         "seed"},
        {TWO, ONE, "missing_current_case", NULL},
        {TWO, SKIPS, "missing_current_case", NULL},
        {SKIPS, TWO, "missing_baseline_case", NULL},
        {"'cases': [" CASE("a", "") ", " CASE("a", "") "]", ONE, "duplicate_baseline_name", NULL},
        {ONE, "'cases': [" CASE("a", "") ", " CASE("a", "") "]", "duplicate_current_name", NULL},
        {"'cases': []", "'cases': []", "no_comparable_cases", NULL},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const comparison *got = enforced("", cases[i][0], cases[i][1]);
        cr_assert_not(passes(got), "row %zu", i);
        cr_assert_str_eq(rule_row_of(got->rejections.at[0].reason)->name, cases[i][2]);
        if (!cases[i][3])
            continue;
        cr_assert_str_eq(got->rejections.at[0].fields.at[0].field, cases[i][3]);
        cr_assert(got->cases.at[0].verdict == VERDICT_REJECTED &&
                  got->cases.at[0].side[OLD].median == 20);
        cr_assert(passes(enforced(pool_format(mem, "compare: {ignore: [%s]}", cases[i][3]),
                                  cases[i][0], cases[i][1])),
                  "row %zu", i);
    }
}

Test(compare, harmless_differences_pass)
{
    cr_assert(
        passes(enforced("",
                        "'toolchain': {'crate_version': '1', 'flags': [], 'nvcc': null}, 'git': "
                        "{'commit': 'a'}, " ONE,
                        ONE)));
    cr_assert(passes(enforced("", "'features': ['b', 'a'], " ONE, "'features': ['a', 'b'], " ONE)));
    cr_assert(passes(
        enforced("compare: {ignore: device}", "'device': {'name': 'x', 'uuid': 'y'}, " ONE, ONE)));
    cr_assert(passes(enforced("", SKIPS, SKIPS)));
    cr_assert(passes(enforced("cases: {b: {optional: true}}", TWO, SKIPS)));
    cr_assert(passes(enforced("compare: {allow_new_cases: true}", ONE, TWO)));
}

Test(compare, the_gate_never_passes_on_nothing)
{
    cr_assert_not(passes(enforced("compare: {allow_new_cases: true}", "'cases': []", ONE)));
    cr_assert_not(passes(enforced("budget: {min_samples: 9}", ONE, ONE)));
    cr_assert_not(passes(enforced("cases: {b: {ceiling: 1s}}", SKIPS, SKIPS)));
    cr_assert_not(
        passes(enforced("cases: {b: {optional: true}}", ONE, ONE ", 'failed': [{'name': 'b'}]")));
}

Test(compare, ceilings_are_inclusive_and_noise_fails_only_on_request)
{
    cr_assert(passes(enforced("cases: {a: {ceiling: 20us}}", ONE, ONE)));
    cr_assert_not(passes(enforced("cases: {a: {ceiling: 19.9us}}", ONE, ONE)));
    const char *noisy = "'cases': [{'name': 'a', 'samples_us': [10, 20, 30, 40, 50, 60, 70, 80]}]";
    cr_assert(passes(enforced("", ONE, noisy)));
    cr_assert_not(passes(enforced("compare: {fail_on_noisy: true}", ONE, noisy)));
}

Test(compare, warns_of_what_it_cannot_see)
{
    const comparison *got =
        enforced("budget: {absolute: 20us}", ONE, "'toolchain': {'opt_level': '0'}, " ONE);
    assert_has(text_join(mem, got->warnings, "\n"), "unoptimised");
    assert_has(text_join(mem, got->warnings, "\n"), "baseline has no provenance");
    assert_has(text_join(mem, enforced("budget: {absolute: 20us}", ONE, ONE)->warnings, "\n"),
               "hides a doubling: a");
}

Test(compare, a_strict_run_fails_on_a_noisy_case_only_when_it_is_slower_beyond_doubt)
{
    const char *old = "'cases': [{'name': 'a', 'samples_us': [10, 10, 10, 20, 20, 30, 30, 30]}]",
               *near = "'cases': [{'name': 'a', 'samples_us': [32, 32, 32, 60, 60, 90, 90, 90]}]",
               *far = "'cases': [{'name': 'a', 'samples_us': [34, 34, 34, 60, 60, 90, 90, 90]}]";
    cr_assert_eq(comparison_judge(enforced("", old, far)).effect, OUTCOME_UNDECIDED);
    cr_assert_eq(comparison_judge(enforced("strict: true", old, near)).effect, OUTCOME_UNPROVEN);
    const comparison *got = enforced("strict: true", old, far);
    cr_assert(comparison_judge(got).outcome == OUTCOME_FAILED &&
              got->cases.at->verdict == VERDICT_NOISY);
    cr_assert_str_eq(rule_row_of(got->rejections.at->reason)->name, "slower_beyond_doubt");
}

Test(compare, our_own_flag_gets_no_baseline_rejected)
{
    const char *plain = "'toolchain': {'flags': ['C: -O2']}, " ONE;
    const comparison *got = enforced(
        "", plain, "'toolchain': {'flags': ['C: -O2', 'C: -O2 -falign-functions=64']}, " ONE);
    cr_assert(comparison_judge(got).outcome == OUTCOME_PASSED &&
              strstr(text_join(mem, got->warnings, " "), "MYELIN_ALIGN_FUNCTIONS has changed"));
    got = enforced("", plain, "'toolchain': {'flags': ['C: -O3 -falign-functions=64']}, " ONE);
    cr_assert_eq(comparison_judge(got).outcome, OUTCOME_FAILED);
}

Test(compare, two_modes_are_noted_and_change_no_class)
{
    const char *old = "'cases': [{'name': 'a', 'samples_us': [50, 50, 50, 50, 50, 57, 57, 57]}]";
    const comparison
        *split = enforced(
            "", old, "'cases': [{'name': 'a', 'samples_us': [50, 50, 50, 57, 57, 57, 57, 57]}]"),
        *shifted = enforced(
            "", ONE, "'cases': [{'name': 'a', 'samples_us': [30, 30, 30, 30, 30, 30, 30, 30]}]");
    cr_assert(comparison_judge(split).outcome == OUTCOME_FAILED &&
              strstr(text_join(mem, split->notes, " "), "two modes, near 50"));
    cr_assert(comparison_judge(shifted).outcome == OUTCOME_FAILED && !shifted->notes.count);
}
