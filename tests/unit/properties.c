/* What holds for any run, over seeded random ones. */
#include "support.h"

#include "judge/compare.h"
#include "measure/stats/paired.h"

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

static void give_any_workload(workload *work)
{
    cJSON *dimensions = json("{}"), *parameters = json("{}");
    json_put(dimensions, any_text(), json_new_int((int64_t)any_bits()));
    json_put_number(parameters, any_text(), -any_time());
    work->seed = (whole){true, any_bits()};
    work->dimensions = dimensions;
    work->parameters = parameters;
    work->variant = any_text();
}

/* A tame run has the same cases each time, with times near the budgets and many ties. */
static run_result any_run(bool wild)
{
    run_result run = {.provenance = json("{}")};
    for (size_t i = 0; i < CASES; i++) {
        case_result made = case_named(mem, pool_format(mem, "%zu%s", i, wild ? any_text() : ""));
        if (wild)
            give_any_workload(&made.work);
        double least = (double)below(4) * (double)(i * i), spread = (double)below(12);
        for (size_t left = 1 + below(40), process = 1; left; left--, process += !below(5))
            series_add(mem, case_times(&made), process, process / 2,
                       wild ? any_time() : least + floor(uniform(&seed) * spread) / 2);
        series_summarize(mem, case_times(&made));
        PUSH(mem, run.cases, made);
    }
    return run;
}

static const run_result *read_back(const char *text)
{
    cJSON *document = json_parse(mem, "m.json", (buffer){(char *)text, strlen(text)}, &err);
    const run_result *read = document ? manifest_from_json(mem, document, "m.json", &err) : NULL;
    assert_ok(read);
    return read;
}

static const run_result *through_text(run_result run)
{
    return read_back(json_print(mem, manifest_to_json(mem, &run)));
}

static const comparison *compared(const run_result *old, const run_result *current, budget allowed)
{
    contract *terms = contract_defaults(mem);
    terms->top.enforce.on = true;
    terms->top.budget = (budget_settings){.relative.number = allowed.relative,
                                          .absolute.number = allowed.absolute,
                                          .min_samples.whole = (uint64_t)allowed.min_samples,
                                          .noisy_dispersion.number = allowed.dispersion};
    return compare_runs(
        mem, &(compare_request){
                 .terms = terms, .name = "x", .runs = {old, current}, .baseline.file = "o"});
}

static budget any_budget(void)
{
    return (budget){(double)below(5) / 4, (double)below(4), 1 + (double)below(10), uniform(&seed)};
}

Test(properties, a_manifest_survives_writing_and_reading_bit_for_bit)
{
    for (int trial = 0; trial < TRIALS; trial++) {
        run_result run = any_run(trial % 2);
        const char *text = json_print(mem, manifest_to_json(mem, &run));
        const run_result *read = read_back(text);
        cr_assert(read->cases.count == CASES && !read->warnings.count);
        for (size_t i = 0; i < CASES; i++) {
            const workload *work = &run.cases.at[i].work, *kept = &read->cases.at[i].work;
            const series *before = case_times(&run.cases.at[i]),
                         *after = case_times(&read->cases.at[i]);
            cr_assert_str_eq(read->cases.at[i].name, run.cases.at[i].name);
            cr_assert(after->count == before->count && after->blocks.count == before->blocks.count);
            cr_assert_arr_eq(after->values.at, before->values.at, before->count * sizeof(double));
            cr_assert_arr_eq(after->blocks.at, before->blocks.at,
                             before->blocks.count * sizeof(block));
            cr_assert_arr_eq(&after->summary, &before->summary, sizeof before->summary);
            cr_assert(kept->seed.value == work->seed.value &&
                          text_is(kept->variant, work->variant) &&
                          json_equal(kept->dimensions, work->dimensions) &&
                          json_equal(kept->parameters, work->parameters),
                      "%s", text);
        }
        cr_assert_str_eq(json_print(mem, manifest_to_json(mem, read)), text);
    }
}

static const run_result *shuffled(run_result run)
{
    /* In the file, since the writer sorts them. */
    EACH (each, run.cases) {
        doubles samples = case_times(each)->sorted;
        case_times(each)->blocks.count = 0;
        for (size_t i = samples.count; i > 1; i--) {
            double *other = &samples.at[below(i)], kept = *other;
            *other = samples.at[i - 1];
            samples.at[i - 1] = kept;
        }
    }
    return through_text(run);
}

Test(properties, the_order_of_samples_never_changes_a_class)
{
    size_t seen[VERDICTS] = {0};
    for (int trial = 0; trial < TRIALS; trial++) {
        run_result old = any_run(false), current = any_run(false);
        budget allowed = any_budget();
        /* Which process gave a sample does matter, to its total. */
        const comparison *sorted = compared(shuffled(old), shuffled(current), allowed);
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
        run_result run = any_run(trial % 2);
        const comparison *result =
            compared(through_text(run), through_text(run), (budget){0, 0, 1, uniform(&seed)});
        cr_assert(passes(result) && result->cases.count == CASES);
    }
}

Test(properties, a_looser_budget_never_turns_a_pass_into_a_fail)
{
    size_t forgiven = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const run_result *old = through_text(any_run(false)),
                         *current = through_text(any_run(false));
        budget tight = any_budget(), more = any_budget();
        budget loose = {tight.relative + more.relative, tight.absolute + more.absolute,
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
