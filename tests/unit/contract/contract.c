#include "support.h"

#include "harness/common/batch.h"

SUITE(contract);

static const contract *with(const char *text)
{
    return contract_of(pool_format(mem, "version: 1\n%s\n", text));
}

Test(contract, defaults_are_the_documented_ones_and_the_harness_shares_them)
{
    const top_settings *top = &with("")->top;
    cr_assert(top->run.warmup.whole == MYELIN_DEFAULT_WARMUP &&
              top->run.samples.whole == MYELIN_DEFAULT_SAMPLES);
    cr_assert(top->run.seed.whole == MYELIN_DEFAULT_SEED && top->run.processes.whole == 10);
    cr_assert(top->run.time_limit.number == 10e6 && top->run.timeout.number == 300e6);
    cr_assert(top->budget.relative.number == 0.1 && top->budget.absolute.number == 2);
    cr_assert(top->budget.min_samples.whole == MYELIN_DEFAULT_MIN_SAMPLES &&
              top->budget.noisy_dispersion.number == 0.25);
    cr_assert(!top->enforce.on && !top->budget.absolute.given);
}

Test(contract, takes_values_as_people_type_them)
{
    const contract *read =
        contract_of("\xEF\xBB\xBFversion: 1\r\nenforce: True\r\n\r\nrun: {pin: No, seed: "
                    "18446744073709551615}\r\n"
                    "budget:\r\n  relative: 2.5 %  # tight\r\n  absolute: 3 \xC2\xB5s\r\n");
    assert_ok(read);
    cr_assert(read->top.enforce.on && read->top.run.pin.whole == PIN_NEVER &&
              read->top.run.seed.whole == UINT64_MAX);
    cr_assert(read->top.budget.relative.number == 0.025 && read->top.budget.absolute.number == 3);
}

Test(contract, mistakes_get_a_place_and_a_cause)
{
    static const char *const cases[][2] = {
        {"budgte: {}", "c.yaml:2:1: unknown key 'budgte' in the contract; did you mean 'budget'?"},
        {"relative: 5%", "it belongs under 'budget'"},
        {"run:\n  samples: many", "c.yaml:3:12: 'samples' needs a whole number"},
        {"run: {samples: 0}", "from 1 to"},
        {"run: {samples: [1]}", "needs a single value, not a list"},
        {"run: {samples: }", "needs a single value, not nothing"},
        {"run: {timeout: 0s}", "above zero"},
        {"run: {pin: atuo}", "did you mean 'auto'?"},
        {"run: fast", "'run' needs 'key: value' lines"},
        {"budget: {absolute: 2}", "needs a time with a unit"},
        {"budget: {relative: -1%}", "needs a share"},
        {"budget: {relative: .nan}", "needs a share"},
        {"budget: {relative: 5}", "ambiguous; write 5% or 500%"},
        {"budget:\n  relative: 0,10", "without commas"},
        {"budget: {relative: 0,10}", "without commas"},
        {"enforce: maybe", "needs true or false"},
        {"baseline: ${M}", "c.yaml:2:11: ${M} is not defined"},
        {"baseline: ${N", "has no closing"},
        {"compare: {ignore: [devise.uuid]}", "did you mean 'device'?"},
        {"cases: [a]", "needs a mapping, not a list"},
        {"cases: {a: {celing: 1us}}", "did you mean 'ceiling'?"},
        {"cases: {a: {dims: {n: []}}}", "has no values"},
        {"cases: {a: {dims: {n: [1, 1]}}}", "lists 1 twice"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_refused(with(cases[i][0]), cases[i][1]);
    assert_refused(contract_of("enforce: true"), "needs the key 'version'");
    assert_refused(contract_of("version: 2\nnovelty: 1"),
                   "c.yaml:1:10: this myelin reads contracts with 'version: 1'");
}

Test(contract, variables_are_text_and_needed_only_where_used)
{
    contract_request request = {
        .path =
            put_file("d/c.yaml", "version: 1\nbaseline: ${DIR}/$${x}\nrun:\n  samples: ${UNSET}\n"),
        .defines = STRINGS("DIR=first", "DIR=a: [b"),
        .uses = USE_BASELINE};
    const contract *read = contract_load(mem, &request, &err);
    assert_ok(read);
    cr_assert_str_eq(read->top.baseline.text, "d/a: [b/${x}");
    request.uses = USE_RUN;
    assert_refused(contract_load(mem, &request, &err), "${UNSET} is not defined");
}
