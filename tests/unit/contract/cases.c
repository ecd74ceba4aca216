#include "support.h"

#include "contract/section.h"

SUITE(cases);

static const char *sweep(const char *rules)
{
    const contract *terms = contract_of(pool_format(mem, "version: 1\ncases:\n%s", rules));
    assert_ok(terms);
    swept_cases swept = {0};
    strings names = {0};
    if (!cases_sweep(mem, terms, STRINGS("gemv", "saxpy"), &swept, &err))
        return NULL;
    EACH (made, swept)
        PUSH(mem, names, made->name);
    return cases_check_rules(mem, terms, names, &err) ? text_join(mem, names, " ") : NULL;
}

Test(cases, dims_sweep_as_a_product_sorted_by_name)
{
    cr_assert_str_eq(sweep("  gemv: {dims: {m: [1, 2], k: [8, 9]}}"),
                     "gemv/k=8/m=1 gemv/k=8/m=2 gemv/k=9/m=1 gemv/k=9/m=2 saxpy");
    cr_assert_str_eq(sweep("  saxpy: {dims: {n: '${LIST}'}}\n  '*': {dims: {n: '${N}'}}"),
                     "gemv/n=7 saxpy/n=1 saxpy/n=2 saxpy/n=3");
}

Test(cases, keys_that_cannot_apply_are_refused)
{
    assert_refused(sweep("  saxyp: {}"),
                   "c.yaml:3:3: 'saxyp' matches no case; did you mean 'saxpy'?");
    assert_refused(sweep("  gemv: {dims: {m: 1}}\n  gemv/m=1: {dims: {k: 2}}"),
                   "only a key that matches a function's name");
    cr_assert_str_eq(sweep("  'avx*': {optional: true, dims: {n: 1}}"), "gemv saxpy");
    assert_refused(sweep(text_replace(mem, "  gemv: {dims: {a: @, b: @, c: @, d: @, e: @, f: @}}",
                                      "@", "[1,2,3,4,5,6,7,8]")),
                   "limit of 100000");
}

Test(cases, exact_names_beat_later_globs_and_flags_beat_all)
{
    contract_request request = {
        .path =
            put_file("c.yaml", "version: 1\nbudget: {relative: 1%}\ncases:\n"
                               "  f/n=1: {budget: {relative: 2%}}\n  f: {budget: {relative: 3%}}\n"
                               "  '*=*': {budget: {relative: 4%}, run: {warmup: 4}}\n  'g*': "
                               "{budget: {relative: 5%}}\n"),
        .uses = ~0U};
    const contract *terms = contract_load(mem, &request, &err);
    const char *const names[] = {"other", "f/n=1", "f/n=2", "h/n=1", "g/n=1"};
    for (size_t i = 0; i < COUNT(names); i++)
        cr_assert_eq(case_settings_for(terms, names[i]).budget.relative.number,
                     (double)(i + 1) / 100, "%s", names[i]);
    cr_assert_eq(case_settings_for(terms, "f/n=1").run.warmup.whole, 4);
    assert_ok(
        section_set(mem, top_keys, &request.overrides, "budget.relative", "0.5", "flag", &err));
    cr_assert_eq(
        case_settings_for(contract_load(mem, &request, &err), "f/n=1").budget.relative.number, 0.5);
}

Test(cases, a_filter_takes_a_function_with_its_sweep)
{
    selection chosen = {STRINGS("f", "v[3]"), STRINGS("*=2"), NULL};
    cr_assert(selection_has(&chosen, "f/n=1") && selection_has(&chosen, "v[3]"));
    cr_assert(!selection_has(&chosen, "f/n=2") && !selection_has(&chosen, "ff"));
    chosen.narrow = STRINGS("none", "v*");
    cr_assert_not(selection_has(&chosen, "f/n=1"));
}
