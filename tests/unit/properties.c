/* What holds for any run, over seeded random ones. */
#include "support.h"

#include "compare/stored.h"
#include "stats/paired.h"

#include <stdlib.h>

SUITE(properties);

enum { TRIALS = 300, CASES = 6 };

static uint64_t seed = 5;

static size_t below(size_t count)
{
    return (size_t)(uniform(&seed) * (double)count);
}

static uint64_t any_bits(void)
{
    return (uint64_t)below(UINT32_MAX) << 32 | below(UINT32_MAX);
}

/* Any finite double of at least 0, subnormal ones included. */
static double any_time(void)
{
    uint64_t bits = any_bits() >> (below(8) ? 1 : 1 + below(63));
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return isfinite(value) ? value : 0;
}

static const char *any_text(void)
{
    strings pieces = STRINGS("a", "/", "\"", "\\", "\n", "\x01", " ", "NaN", "9007199254740993",
                             "\xC3\xA9", "\xE6\xB8\xAC", "\xF0\x9F\x98\x80", "{", "]");
    const char *text = "";
    for (size_t left = below(6); left; left--)
        text = pool_format(mem, "%s%s", text, pieces.at[below(pieces.count)]);
    return text;
}

static const cJSON *any_facts(void)
{
    cJSON *facts = json("{}");
    json_put(facts, "seed", json_new_uint(any_bits()));
    json_put(json_put_object(facts, "input_dimensions"), any_text(),
             json_new_int((int64_t)any_bits()));
    json_put_number(json_put_object(facts, "parameters"), any_text(), -any_time());
    json_put_text(facts, "kernel_variant", any_text());
    return facts;
}

/* A tame run has the same cases each time, with times near the budgets and many ties. */
static manifest any_run(bool wild)
{
    manifest run = {.head = json("{}")};
    for (size_t i = 0; i < CASES; i++) {
        manifest_case made = {.name = pool_format(mem, "%zu%s", i, wild ? any_text() : ""),
                              .facts = wild ? any_facts() : NULL,
                              .count = 1 + below(40)};
        double least = (double)below(4) * (double)(i * i), spread = (double)below(12);
        for (size_t k = 0; k < made.count; k++)
            PUSH(mem, made.samples, wild ? any_time() : least + floor(uniform(&seed) * spread) / 2);
        made.summary = myelin_summarize(made.samples.at, made.count);
        PUSH(mem, run.cases, made);
    }
    return run;
}

static const manifest *read_back(const char *text)
{
    cJSON *document = json_parse(mem, "m.json", (buffer){(char *)text, strlen(text)}, &err);
    const manifest *read = document ? manifest_from_json(mem, document, "m.json", &err) : NULL;
    assert_ok(read);
    return read;
}

static const manifest *through_text(manifest run)
{
    return read_back(json_print(mem, manifest_to_json(mem, &run)));
}

static const comparison *compared(const manifest *old, const manifest *current, budget allowed)
{
    contract *terms = contract_defaults(mem);
    terms->top.enforce.on = true;
    terms->top.budget = (budget_settings){{.number = allowed.relative},
                                          {.number = allowed.absolute_us},
                                          {.whole = (uint64_t)allowed.min_samples},
                                          {.number = allowed.dispersion}};
    stored_request request = {.terms = terms, .name = "x", .baseline = {.file = "o", .run = old}};
    return stored_compare(mem, &request, current);
}

static budget any_budget(void)
{
    return (budget){(double)below(5) / 4, (double)below(4), 1 + (double)below(10), uniform(&seed)};
}

Test(properties, a_manifest_survives_writing_and_reading_bit_for_bit)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        manifest run = any_run(true);
        const char *text = json_print(mem, manifest_to_json(mem, &run));
        const manifest *read = read_back(text);
        cr_assert(read->cases.count == CASES && !read->warnings.count);
        for (size_t i = 0; i < CASES; i++) {
            const manifest_case *before = &run.cases.at[i], *after = &read->cases.at[i];
            cr_assert_str_eq(after->name, before->name);
            cr_assert_eq(after->count, before->count);
            cr_assert_arr_eq(after->samples.at, before->samples.at, before->count * sizeof(double));
            cr_assert_arr_eq(&after->summary, &before->summary, sizeof before->summary);
            JSON_EACH (fact, before->facts)
                cr_assert(json_equal(fact, json_get(after->facts, fact->string)), "%s", text);
        }
        cr_assert_str_eq(json_print(mem, manifest_to_json(mem, read)), text);
    }
}

static const manifest *shuffled(manifest run)
{
    EACH (each, run.cases) {
        for (size_t i = each->count; i > 1; i--) {
            double *other = &each->samples.at[below(i)], kept = *other;
            *other = each->samples.at[i - 1];
            each->samples.at[i - 1] = kept;
        }
    }
    return through_text(run);
}

Test(properties, the_order_of_samples_never_changes_a_class)
{
    size_t seen[VERDICTS] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        manifest old = any_run(false), current = any_run(false);
        budget allowed = any_budget();
        const comparison *sorted = compared(through_text(old), through_text(current), allowed);
        const comparison *mixed = compared(shuffled(old), shuffled(current), allowed);
        for (size_t i = 0; i < CASES; i++) {
            cr_assert_eq(mixed->cases.at[i].verdict, sorted->cases.at[i].verdict);
            seen[sorted->cases.at[i].verdict]++;
        }
    }
    cr_assert(seen[VERDICT_PASS] && seen[VERDICT_FAIL] && seen[VERDICT_NOISY] &&
              seen[VERDICT_INSUFFICIENT]);
}

Test(properties, a_file_compared_with_itself_never_fails)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        manifest run = any_run(trial % 2);
        const comparison *result =
            compared(through_text(run), through_text(run), (budget){0, 0, 1, uniform(&seed)});
        cr_assert(result->gate_passed && result->cases.count == CASES);
    }
}

Test(properties, a_looser_budget_never_turns_a_pass_into_a_fail)
{
    size_t forgiven = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const manifest *old = through_text(any_run(false)), *current = through_text(any_run(false));
        budget tight = any_budget(), more = any_budget();
        budget loose = {tight.relative + more.relative, tight.absolute_us + more.absolute_us,
                        fmin(tight.min_samples, more.min_samples),
                        tight.dispersion + more.dispersion};
        const comparison *strict = compared(old, current, tight),
                         *lax = compared(old, current, loose);
        for (size_t i = 0; i < CASES; i++) {
            verdict before = strict->cases.at[i].verdict, after = lax->cases.at[i].verdict;
            cr_assert(before != VERDICT_PASS || after == VERDICT_PASS);
            forgiven += before == VERDICT_FAIL && after == VERDICT_PASS;
        }
    }
    cr_assert(forgiven > 0);
}

Test(properties, nor_does_it_in_a_paired_run)
{
    size_t passed = 0;
    for (int trial = 0; trial < 10 * TRIALS; trial++) {
        double changes[30], shift = uniform(&seed) / 5, relative = uniform(&seed) / 5;
        size_t count = 1 + below(COUNT(changes));
        for (size_t i = 0; i < count; i++)
            changes[i] = shift + (uniform(&seed) - 0.5) / 10;
        double tight = paired_threshold(relative, 1, 20),
               loose = paired_threshold(relative + uniform(&seed) / 9, 1 + uniform(&seed), 20);
        if (paired_decide(changes, count, tight, 3).decision != PAIRED_WITHIN)
            continue;
        cr_assert_eq(paired_decide(changes, count, loose, 3).decision, PAIRED_WITHIN);
        passed++;
    }
    cr_assert(passed > 0);
}
