/* A comparison as it is stored. */
#include "results/comparison.h"

#include "results/document.h"
#include "results/mask.h"
#include "util/json_shape.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>

static const field budget_fields[] = {
    FIELD("relative", NUMBER, budget, relative),
    FIELD("min_absolute_us", NUMBER, budget, absolute),
    FIELD("min_samples", NUMBER, budget, min_samples),
    FIELD("noisy_relative_dispersion", NUMBER, budget, dispersion),
    {0},
};

static const field case_fields[] = {
    FIELD("name", TEXT, compared_case, name),
    FIELD("baseline_n", NUMBER, compared_case, side[OLD].count),
    FIELD("current_n", NUMBER, compared_case, side[NEW].count),
    FIELD("baseline_median_us", NUMBER, compared_case, side[OLD].median),
    FIELD("current_median_us", NUMBER, compared_case, side[NEW].median),
    FIELD("baseline_relative_dispersion", NUMBER, compared_case, side[OLD].dispersion),
    FIELD("current_relative_dispersion", NUMBER, compared_case, side[NEW].dispersion),
    FIELD("relative_delta", NUMBER, compared_case, relative_delta),
    FIELD("absolute_delta_us", NUMBER, compared_case, absolute_delta),
    FIELD("total_relative_delta", NUMBER, compared_case, total_delta),
    FIELD("by_total", TRUTH, compared_case, is_by_total),
    OPTIONAL_FIELD("current_mean_us", NUMBER, compared_case, mean),
    FIELD("faster", TRUTH, compared_case, is_faster),
    OPTIONAL_FIELD("timed_iterations", NUMBER, compared_case, timed.iterations),
    OPTIONAL_FIELD("timed_processes", NUMBER, compared_case, timed.processes),
    FIELD("reason", TEXT, compared_case, reason),
    FIELD("gb_per_s", NUMBER, compared_case, gbps),
    FIELD("gflop_per_s", NUMBER, compared_case, gflops),
    FIELD("baseline_quantiles_us", NUMBERS, compared_case, side[OLD].quantiles),
    FIELD("current_quantiles_us", NUMBERS, compared_case, side[NEW].quantiles),
    FIELD("label", TEXT, compared_case, label),
    OPTIONAL_FIELD("rate_unit", TEXT, compared_case, rate_unit),
    OPTIONAL_FIELD("reading", TEXT, compared_case, reading),
    FIELD("output", TEXT, compared_case, output),
    FIELD("source", PLACE, compared_case, source),
    {0},
};

/* Apart from the cases, which are the same whether a run or `compare` judged them. */
static const field command_fields[] = {
    FIELD("case", TEXT, compared_case, name),
    FIELD("repeat", TEXT, compared_case, repeat_command),
    FIELD("profile", TEXT, compared_case, profile_command),
    {0},
};

static const field paired_fields[] = {
    FIELD("pairs", NUMBER, compared_case, pairs),
    FIELD("accepted", TEXT, compared_case, accepted),
    FIELD("short_look", TRUTH, compared_case, short_look),
    FIELD("over_layouts", TRUTH, compared_case, over_layouts),
    OPTIONAL_FIELD("linked_relative_delta", NUMBER, compared_case, linked_delta),
    OPTIONAL_FIELD("stored_relative_delta", NUMBER, compared_case, stored_delta),
    {0},
};

static const field estimate_fields[] = {
    FIELD("log_ratio", NUMBER, pair_estimate, typical),
    FIELD("total_log_ratio", NUMBER, pair_estimate, total),
    FIELD("baseline_median_us", NUMBER, pair_estimate, old_median),
    FIELD("baseline_mean_us", NUMBER, pair_estimate, old_mean),
    FIELD("baseline_total_us", NUMBER, pair_estimate, old_total),
    {0},
};

static const field metric_fields[] = {
    FIELD("case", TEXT, compared_case, name),
    FIELD("metric", TEXT, compared_case, of.name),
    FIELD("unit", TEXT, compared_case, of.unit),
    FIELD("baseline", NUMBER, compared_case, side[OLD].median),
    FIELD("current", NUMBER, compared_case, side[NEW].median),
    FIELD("relative_delta", NUMBER, compared_case, relative_delta),
    FIELD("relative_budget", NUMBER, compared_case, budget.relative),
    FIELD("ceiling", NUMBER, compared_case, ceiling),
    FIELD("floor", NUMBER, compared_case, floor),
    FIELD("counted_by", TEXT, compared_case, counted_by),
    OPTIONAL_FIELD("reading", TEXT, compared_case, reading),
    OPTIONAL_FIELD("low", NUMBER, compared_case, low),
    OPTIONAL_FIELD("high", NUMBER, compared_case, high),
    OPTIONAL_FIELD("accepted", TEXT, compared_case, accepted),
    OPTIONAL_FIELD("source", PLACE, compared_case, source),
    FIELD("reason", TEXT, compared_case, reason),
    {0},
};

static const field overall_fields[] = {
    FIELD("cases", NUMBER, geometric_mean, cases),
    FIELD("relative_delta", NUMBER, geometric_mean, change),
    FIELD("low", NUMBER, geometric_mean, low),
    FIELD("high", NUMBER, geometric_mean, high),
    FIELD("budget", NUMBER, geometric_mean, budget),
    {0},
};

static const field difference_fields[] = {
    FIELD("field", TEXT, difference, field),
    FIELD("baseline", JSON, difference, value[OLD]),
    FIELD("current", JSON, difference, value[NEW]),
    {0},
};

static const field rejection_fields[] = {
    FIELD("waived", TRUTH, rejection, waived),
    FIELD("case_name", TEXT, rejection, case_name),
    FIELD("detail", TEXT, rejection, detail),
    {0},
};

static const field weakening_fields[] = {
    FIELD("subject", TEXT, weakening, subject),
    FIELD("change", TEXT, weakening, change),
    FIELD("accepted", TRUTH, weakening, accepted),
    FIELD("reason", TEXT, weakening, reason),
    {0},
};

static const field uncovered_fields[] = {
    FIELD("name", TEXT, uncovered_function, name),
    FIELD("file", TEXT, uncovered_function, file),
    FIELD("line", NUMBER, uncovered_function, line),
    FIELD("may_be_inlined", TRUTH, uncovered_function, may_be_inlined),
    {0},
};

static const field limit_fields[] = {
    FIELD("name", TEXT, limit, name),
    FIELD("ceiling_us", NUMBER, limit, ceiling_us),
    FIELD("median_us", NUMBER, limit, median_us),
    FIELD("min_roofline", NUMBER, limit, min_roofline),
    FIELD("roofline_fraction", NUMBER, limit, roofline_fraction),
    FIELD("roof_gflop_per_s", NUMBER, limit, roof_gflops),
    FIELD("roof_gb_per_s", NUMBER, limit, roof_gbps),
    FIELD("bottleneck", TEXT, limit, bottleneck),
    FIELD("reason", TEXT, limit, reason),
    FIELD("from_cache", TRUTH, limit, from_cache),
    FIELD("binding", TRUTH, limit, binding),
    FIELD("passed", TRUTH, limit, passed),
    {0},
};

static const field top_fields[] = {
    FIELD("benchmark", TEXT, comparison, benchmark),
    FIELD("machine", TEXT, comparison, machine),
    FIELD("run_id", TEXT, comparison, run_id),
    FIELD("baseline", TEXT, comparison, baseline),
    FIELD("baseline_git", JSON, comparison, git[OLD]),
    FIELD("current_git", JSON, comparison, git[NEW]),
    OPTIONAL_FIELD("baseline_age_days", NUMBER, comparison, baseline_age_days),
    FIELD("same_program", TRUTH, comparison, same_program),
    OPTIONAL_FIELD("paired_cases", NUMBER, comparison, paired_cases),
    OPTIONAL_FIELD("filtered_out", NUMBER, comparison, filtered_out),
    OPTIONAL_FIELD("case_shard", TEXT, comparison, case_shard),
    OPTIONAL_FIELD("dealt_cases", NUMBER, comparison, dealt_cases),
    FIELD("warnings", TEXTS, comparison, warnings),
    FIELD("notes", TEXTS, comparison, notes),
    FIELD("paired", TRUTH, comparison, paired),
    FIELD("enforced", TRUTH, comparison, enforced),
    FIELD("strict", TRUTH, comparison, strict),
    FIELD("fail_on_noisy", TRUTH, comparison, fail_on_noisy),
    {0},
};

static void read_case(pool *memory, const cJSON *object, compared_case *row)
{
    row->of = time_metric;
    row->ceiling = row->floor = NAN;
    fields_read(memory, object, case_fields, row);
    fields_read(memory, object, paired_fields, row);
    row->explanation = explanation_read(memory, json_get(object, "explanation"));
    const cJSON *bounds = json_get(object, "relative_interval");
    row->low = cJSON_GetNumberValue(cJSON_GetArrayItem(bounds, 0));
    row->high = cJSON_GetNumberValue(cJSON_GetArrayItem(bounds, 1));
    JSON_EACH (stored, json_get(object, "pair_estimates")) {
        pair_estimate estimate;
        fields_read(memory, stored, estimate_fields, &estimate);
        PUSH(memory, row->estimates, estimate);
    }
}

static void write_paired(cJSON *object, const compared_case *row)
{
    cJSON *bounds = json_put_array(fields_write(object, paired_fields, row), "relative_interval");
    json_put_bool(object, "untouched", row->short_look);
    json_put_number(bounds, NULL, row->low);
    json_put_number(bounds, NULL, row->high);
    cJSON *estimates = json_put_array(object, "pair_estimates");
    EACH (estimate, row->estimates)
        fields_write(json_put_object(estimates, NULL), estimate_fields, estimate);
}

compared_case compared_case_named(const char *name)
{
    compared_case row = {0};
    read_case(NULL, NULL, &row);
    row.name = name;
    return row;
}

static bool budgets_equal(const budget *a, const budget *b)
{
    return a->relative == b->relative && a->absolute == b->absolute &&
           a->min_samples == b->min_samples && a->dispersion == b->dispersion;
}

static void write_differences(cJSON *array, differences fields)
{
    EACH (differing, fields)
        fields_write(json_put_object(array, NULL), difference_fields, differing);
}

/* For scripts. A reader of ours judges again. */
static void write_judgement(cJSON *document, const comparison *self)
{
    judgement made = comparison_judge(self);
    json_put_text(document, "outcome", outcome_name(made.outcome));
    json_put_bool(document, "gate_passed", !outcome_is_red(made.effect));
    json_put_bool(document, "within_budget",
                  made.outcome > OUTCOME_FAILED && made.effect != OUTCOME_UNPROVEN);
}

cJSON *comparison_to_json(pool *memory, const comparison *self)
{
    cJSON *document = fields_write(document_new(memory), top_fields, self);
    fields_write(json_put_object(document, "budget"), budget_fields, &self->budget);
    cJSON *classed = json_put_array(document, "cases"),
          *unclassed = json_put_array(document, "unclassed");
    EACH (row, self->cases) {
        bool is_class = verdict_is_class(row->verdict);
        cJSON *object =
            fields_write(json_put_object(is_class ? classed : unclassed, NULL), case_fields, row);
        json_put_text(object, is_class ? "class" : "state", verdict_name(row->verdict));
        if (self->paired || row->estimates.count)
            write_paired(object, row);
        explanation_write(object, row->explanation);
        if (!budgets_equal(&row->budget, &self->budget))
            fields_write(json_put_object(object, "budget"), budget_fields, &row->budget);
    }
    cJSON *unfit = json_put_array(document, "unfit");
    EACH (row, self->cases) {
        if (row->verdict != VERDICT_UNFIT)
            continue;
        cJSON *object = json_put_object(unfit, NULL);
        json_put_text(object, "case_name", row->name);
        json_put_text(object, "reason", row->reason);
    }
    cJSON *rejections = json_put_array(document, "rejections");
    EACH (rejected, self->rejections) {
        cJSON *object = fields_write(json_put_object(rejections, NULL), rejection_fields, rejected);
        json_put_text(object, "reason", rule_row_of(rejected->reason)->name);
        write_differences(json_put_array(object, "fields"), rejected->fields);
    }
    cJSON *limits = json_put_array(document, "limits");
    EACH (row, self->limits)
        fields_write(json_put_object(limits, NULL), limit_fields, row);
    write_differences(json_put_array(document, "changes"), self->changes);
    cJSON *loosened = json_put_array(document, "weakenings");
    EACH (each, self->weakenings)
        fields_write(json_put_object(loosened, NULL), weakening_fields, each);
    cJSON *uncovered = json_put_array(document, "uncovered");
    EACH (each, self->uncovered)
        fields_write(json_put_object(uncovered, NULL), uncovered_fields, each);
    cJSON *metrics = json_put_array(document, "metrics");
    EACH (row, self->metrics) {
        cJSON *object = fields_write(json_put_object(metrics, NULL), metric_fields, row);
        json_put_text(object, "better", row->of.higher_is_better ? "higher" : "lower");
        json_put_text(object, "class", verdict_name(row->verdict));
    }
    cJSON *commands = json_put_array(document, "commands");
    EACH (row, self->cases)
        if (row->repeat_command)
            fields_write(json_put_object(commands, NULL), command_fields, row);
    if (self->overall.cases > 0)
        json_put_text(
            fields_write(json_put_object(document, "overall"), overall_fields, &self->overall),
            "class",
            geometric_mean_is_held(&self->overall) ? verdict_name(self->overall.verdict) : NULL);
    doubts_write(document, self->doubts);
    write_judgement(document, self);
    return document;
}

const char *comparison_text(pool *memory, const comparison *self)
{
    pool *scratch = pool_new();
    const char *text = json_print(memory, masked(comparison_to_json(scratch, self)));
    pool_free(scratch);
    return text;
}

static bool read_verdict(const cJSON *object, const char *label, compared_case *row,
                         const char *path, fault *error)
{
    for (row->verdict = 0; row->verdict < VERDICTS; row->verdict++)
        if (text_is(verdict_name(row->verdict), json_text(object, label)))
            return true;
    return FAIL_IN(error, path, "case '%s' has no \"%s\" that this myelin knows", row->name, label);
}

static bool read_overall(const cJSON *object, geometric_mean *self, const char *path, fault *error)
{
    fields_read(NULL, object, overall_fields, self);
    compared_case row = {.name = "the geometric mean", .verdict = VERDICT_MEASURED};
    bool is_known = !json_text(object, "class") || read_verdict(object, "class", &row, path, error);
    self->verdict = row.verdict;
    return is_known;
}

static bool read_metrics(pool *memory, const cJSON *rows, comparison *self, const char *path,
                         fault *error)
{
    JSON_EACH (object, rows) {
        compared_case row = compared_case_named(NULL);
        fields_read(memory, object, metric_fields, &row);
        row.of.higher_is_better = text_is(json_text(object, "better"), "higher");
        if (!read_verdict(object, "class", &row, path, error))
            return false;
        PUSH(memory, self->metrics, row);
    }
    return true;
}

static bool read_cases(pool *memory, const cJSON *rows, const char *label, comparison *self,
                       const char *path, fault *error)
{
    JSON_EACH (object, rows) {
        compared_case row = {.budget = self->budget};
        read_case(memory, object, &row);
        if (json_get(object, "budget"))
            fields_read(memory, json_get(object, "budget"), budget_fields, &row.budget);
        if (!read_verdict(object, label, &row, path, error))
            return false;
        PUSH(memory, self->cases, row);
    }
    return true;
}

static void read_commands(pool *memory, const cJSON *commands, comparison *self)
{
    names *by_case = names_new(memory);
    JSON_EACH (object, commands)
        if (json_text(object, "case"))
            names_add(by_case, json_text(object, "case"), object);
    EACH (row, self->cases)
        if (names_get(by_case, row->name))
            fields_read(memory, names_get(by_case, row->name), command_fields, row);
}

static differences read_differences(pool *memory, const cJSON *array)
{
    differences fields = {0};
    JSON_EACH (object, array) {
        difference differing = {0};
        fields_read(memory, object, difference_fields, &differing);
        if (differing.field)
            PUSH(memory, fields, differing);
    }
    return fields;
}

static bool read_rejections(pool *memory, const cJSON *rows, comparison *self, const char *path,
                            fault *error)
{
    JSON_EACH (object, rows) {
        rejection rejected = {.fields = read_differences(memory, json_get(object, "fields"))};
        fields_read(memory, object, rejection_fields, &rejected);
        if (!rule_named(json_text(object, "reason"), FIRST_REJECTION, FIRST_DOUBT,
                        &rejected.reason))
            return FAIL_IN(error, path, "has a rejection '%s' that this myelin does not know",
                           json_text(object, "reason"));
        PUSH(memory, self->rejections, rejected);
    }
    return true;
}

/* Releases up to 0.2 stored their verdict, and not the contract's switches that led to it. */
static void infer_waivers(comparison *self, bool was_within_budget)
{
    EACH (each, self->rejections)
        each->waived = was_within_budget;
    self->fail_on_noisy = !was_within_budget;
}

static bool check_shape(const cJSON *document, const char *path, fault *error)
{
    static const shape top[] = {{"cases", cJSON_Array, true},     {"rejections", cJSON_Array, true},
                                {"gate_passed", JSON_BOOL, true}, {"unclassed", cJSON_Array, false},
                                {"limits", cJSON_Array, false},   {0}};
    static const shape named[] = {{"name", cJSON_String, true}, {0}};
    static const shape reasoned[] = {{"reason", cJSON_String, true}, {0}};
    static const shape loosened[] = {
        {"subject", cJSON_String, true}, {"change", cJSON_String, true}, {0}};
    static const shape of_metric[] = {{"case", cJSON_String, true},
                                      {"metric", cJSON_String, true},
                                      {"unit", cJSON_String, true},
                                      {0}};
    return document_check_version(document, path, error) &&
           shape_check(document, top, path, "the comparison", error) &&
           shape_check_each(document, "cases", named, path, error) &&
           shape_check_each(document, "unclassed", named, path, error) &&
           shape_check_each(document, "metrics", of_metric, path, error) &&
           shape_check_each(document, "uncovered", named, path, error) &&
           shape_check_each(document, "limits", named, path, error) &&
           shape_check_each(document, "weakenings", loosened, path, error) &&
           shape_check_each(document, "rejections", reasoned, path, error);
}

comparison *comparison_from_json(pool *memory, const cJSON *document, const char *path,
                                 fault *error)
{
    if (!check_shape(document, path, error))
        return NULL;
    comparison *self = pool_alloc(memory, 1, sizeof *self);
    fields_read(memory, document, top_fields, self);
    fields_read(memory, json_get(document, "budget"), budget_fields, &self->budget);
    if (!self->benchmark)
        self->benchmark = path_name(path);
    if (!read_cases(memory, json_get(document, "cases"), "class", self, path, error) ||
        !read_cases(memory, json_get(document, "unclassed"), "state", self, path, error) ||
        !read_metrics(memory, json_get(document, "metrics"), self, path, error) ||
        !read_overall(json_get(document, "overall"), &self->overall, path, error) ||
        !read_rejections(memory, json_get(document, "rejections"), self, path, error) ||
        !doubts_read(memory, document, path, &self->doubts, error))
        return NULL;
    JSON_EACH (object, json_get(document, "limits")) {
        limit row = {0};
        fields_read(memory, object, limit_fields, &row);
        PUSH(memory, self->limits, row);
    }
    JSON_EACH (object, json_get(document, "weakenings")) {
        weakening read = {0};
        fields_read(memory, object, weakening_fields, &read);
        PUSH(memory, self->weakenings, read);
    }
    JSON_EACH (object, json_get(document, "uncovered")) {
        uncovered_function read;
        fields_read(memory, object, uncovered_fields, &read);
        PUSH(memory, self->uncovered, read);
    }
    read_commands(memory, json_get(document, "commands"), self);
    self->changes = read_differences(memory, json_get(document, "changes"));
    if (!json_get(document, "fail_on_noisy"))
        infer_waivers(self, json_true(document, "within_budget"));
    return self;
}
