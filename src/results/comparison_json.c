/* A comparison as it is stored. */
#include "results/comparison.h"

#include "results/document.h"
#include "util/json_shape.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>

/* One table for each kind of row drives both writing and reading. */
typedef struct {
    const char *key;
    enum { NUMBER, TEXT, TRUTH, VALUE } type;
    size_t offset;
} field;

static const field budget_fields[] = {
    {"relative", NUMBER, offsetof(budget, relative)},
    {"min_absolute_us", NUMBER, offsetof(budget, absolute_us)},
    {"min_samples", NUMBER, offsetof(budget, min_samples)},
    {"noisy_relative_dispersion", NUMBER, offsetof(budget, dispersion)},
    {0},
};

static const field case_fields[] = {
    {"name", TEXT, offsetof(compared_case, name)},
    {"baseline_n", NUMBER, offsetof(compared_case, side[OLD].count)},
    {"current_n", NUMBER, offsetof(compared_case, side[NEW].count)},
    {"baseline_median_us", NUMBER, offsetof(compared_case, side[OLD].median_us)},
    {"current_median_us", NUMBER, offsetof(compared_case, side[NEW].median_us)},
    {"baseline_relative_dispersion", NUMBER, offsetof(compared_case, side[OLD].dispersion)},
    {"current_relative_dispersion", NUMBER, offsetof(compared_case, side[NEW].dispersion)},
    {"relative_delta", NUMBER, offsetof(compared_case, relative_delta)},
    {"absolute_delta_us", NUMBER, offsetof(compared_case, absolute_delta_us)},
    {"reason", TEXT, offsetof(compared_case, reason)},
    {"gb_per_s", NUMBER, offsetof(compared_case, gbps)},
    {"gflop_per_s", NUMBER, offsetof(compared_case, gflops)},
    {"baseline_quantiles_us", VALUE, offsetof(compared_case, side[OLD].quantiles)},
    {"current_quantiles_us", VALUE, offsetof(compared_case, side[NEW].quantiles)},
    {"label", TEXT, offsetof(compared_case, label)},
    {"output", TEXT, offsetof(compared_case, output)},
    {"source", VALUE, offsetof(compared_case, source)},
    {0},
};

static const field paired_fields[] = {
    {"pairs", NUMBER, offsetof(compared_case, pairs)},
    {"total_relative_delta", NUMBER, offsetof(compared_case, total_delta)},
    {"accepted", TEXT, offsetof(compared_case, accepted)},
    {0},
};

static const field difference_fields[] = {
    {"field", TEXT, offsetof(difference, field)},
    {"baseline", VALUE, offsetof(difference, value[OLD])},
    {"current", VALUE, offsetof(difference, value[NEW])},
    {0},
};

static const field rejection_fields[] = {
    {"reason", TEXT, offsetof(rejection, reason)},
    {"case_name", TEXT, offsetof(rejection, case_name)},
    {"detail", TEXT, offsetof(rejection, detail)},
    {0},
};

static const field limit_fields[] = {
    {"name", TEXT, offsetof(limit, name)},
    {"ceiling_us", NUMBER, offsetof(limit, ceiling_us)},
    {"median_us", NUMBER, offsetof(limit, median_us)},
    {"min_roofline", NUMBER, offsetof(limit, min_roofline)},
    {"roofline_fraction", NUMBER, offsetof(limit, roofline_fraction)},
    {"roof_gflop_per_s", NUMBER, offsetof(limit, roof_gflops)},
    {"roof_gb_per_s", NUMBER, offsetof(limit, roof_gbps)},
    {"bottleneck", TEXT, offsetof(limit, bottleneck)},
    {"reason", TEXT, offsetof(limit, reason)},
    {"from_cache", TRUTH, offsetof(limit, from_cache)},
    {"binding", TRUTH, offsetof(limit, binding)},
    {"passed", TRUTH, offsetof(limit, passed)},
    {0},
};

static const field top_fields[] = {
    {"benchmark", TEXT, offsetof(comparison, benchmark)},
    {"machine", TEXT, offsetof(comparison, machine)},
    {"run_id", TEXT, offsetof(comparison, run_id)},
    {"baseline", TEXT, offsetof(comparison, baseline)},
    {"baseline_git", VALUE, offsetof(comparison, git[OLD])},
    {"current_git", VALUE, offsetof(comparison, git[NEW])},
    {"paired", TRUTH, offsetof(comparison, paired)},
    {"enforced", TRUTH, offsetof(comparison, enforced)},
    {"gate_passed", TRUTH, offsetof(comparison, gate_passed)},
    {"within_budget", TRUTH, offsetof(comparison, within_budget)},
    {0},
};

static cJSON *write_fields(cJSON *object, const field *fields, const void *record)
{
    for (; fields->key; fields++) {
        const void *member = (const char *)record + fields->offset;
        if (fields->type == NUMBER)
            json_put_number(object, fields->key, *(const double *)member);
        else if (fields->type == TEXT)
            json_put_text(object, fields->key, *(const char *const *)member);
        else if (fields->type == TRUTH)
            json_put_bool(object, fields->key, *(const bool *)member);
        else
            json_put(object, fields->key, json_new_copy(*(const cJSON *const *)member));
    }
    return object;
}

static void read_fields(const cJSON *object, const field *fields, void *record)
{
    for (; fields->key; fields++) {
        void *member = (char *)record + fields->offset;
        if (fields->type == NUMBER)
            *(double *)member = json_number(object, fields->key);
        else if (fields->type == TEXT)
            *(const char **)member = json_text(object, fields->key);
        else if (fields->type == TRUTH)
            *(bool *)member = json_true(object, fields->key);
        else
            *(const cJSON **)member = json_get(object, fields->key);
    }
}

static void read_case(const cJSON *object, compared_case *row)
{
    read_fields(object, case_fields, row);
    read_fields(object, paired_fields, row);
    const cJSON *bounds = json_get(object, "relative_interval");
    row->low = cJSON_GetNumberValue(cJSON_GetArrayItem(bounds, 0));
    row->high = cJSON_GetNumberValue(cJSON_GetArrayItem(bounds, 1));
}

static void write_paired(cJSON *object, const compared_case *row)
{
    cJSON *bounds = json_put_array(write_fields(object, paired_fields, row), "relative_interval");
    json_put_number(bounds, NULL, row->low);
    json_put_number(bounds, NULL, row->high);
}

compared_case compared_case_named(const char *name)
{
    compared_case row = {0};
    read_case(NULL, &row);
    row.name = name;
    return row;
}

static bool budgets_equal(const budget *a, const budget *b)
{
    return a->relative == b->relative && a->absolute_us == b->absolute_us &&
           a->min_samples == b->min_samples && a->dispersion == b->dispersion;
}

static void write_differences(cJSON *array, differences fields)
{
    EACH (differing, fields)
        write_fields(json_put_object(array, NULL), difference_fields, differing);
}

cJSON *comparison_to_json(pool *memory, const comparison *self)
{
    cJSON *document = write_fields(document_new(memory), top_fields, self);
    write_fields(json_put_object(document, "budget"), budget_fields, &self->budget);
    cJSON *classed = json_put_array(document, "cases"),
          *unclassed = json_put_array(document, "unclassed");
    EACH (row, self->cases) {
        bool is_class = verdict_is_class(row->verdict);
        cJSON *object =
            write_fields(json_put_object(is_class ? classed : unclassed, NULL), case_fields, row);
        json_put_text(object, is_class ? "class" : "state", verdict_name(row->verdict));
        if (self->paired)
            write_paired(object, row);
        if (!budgets_equal(&row->budget, &self->budget))
            write_fields(json_put_object(object, "budget"), budget_fields, &row->budget);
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
        cJSON *object = write_fields(json_put_object(rejections, NULL), rejection_fields, rejected);
        write_differences(json_put_array(object, "fields"), rejected->fields);
    }
    cJSON *limits = json_put_array(document, "limits");
    EACH (row, self->limits)
        write_fields(json_put_object(limits, NULL), limit_fields, row);
    write_differences(json_put_array(document, "changes"), self->changes);
    json_put(document, "warnings", json_new_strings(self->warnings));
    json_put(document, "notes", json_new_strings(self->notes));
    return document;
}

static bool read_cases(pool *memory, const cJSON *rows, const char *label, comparison *self,
                       const char *path, fault *error)
{
    JSON_EACH (object, rows) {
        compared_case row = {.budget = self->budget};
        read_case(object, &row);
        if (json_get(object, "budget"))
            read_fields(json_get(object, "budget"), budget_fields, &row.budget);
        while (row.verdict < VERDICTS &&
               !text_is(verdict_name(row.verdict), json_text(object, label)))
            row.verdict++;
        if (row.verdict == VERDICTS)
            return FAIL_IN(error, path, "case '%s' has no \"%s\" that this myelin knows", row.name,
                           label);
        PUSH(memory, self->cases, row);
    }
    return true;
}

static differences read_differences(pool *memory, const cJSON *array)
{
    differences fields = {0};
    JSON_EACH (object, array) {
        difference differing = {0};
        read_fields(object, difference_fields, &differing);
        if (differing.field)
            PUSH(memory, fields, differing);
    }
    return fields;
}

static bool check_shape(const cJSON *document, const char *path, fault *error)
{
    static const shape top[] = {{"cases", cJSON_Array, true},     {"rejections", cJSON_Array, true},
                                {"gate_passed", JSON_BOOL, true}, {"unclassed", cJSON_Array, false},
                                {"limits", cJSON_Array, false},   {0}};
    static const shape named[] = {{"name", cJSON_String, true}, {0}};
    static const shape reasoned[] = {{"reason", cJSON_String, true}, {0}};
    return document_check_version(document, path, error) &&
           shape_check(document, top, path, "the comparison", error) &&
           shape_check_each(document, "cases", named, path, error) &&
           shape_check_each(document, "unclassed", named, path, error) &&
           shape_check_each(document, "limits", named, path, error) &&
           shape_check_each(document, "rejections", reasoned, path, error);
}

comparison *comparison_from_json(pool *memory, const cJSON *document, const char *path,
                                 fault *error)
{
    if (!check_shape(document, path, error))
        return NULL;
    comparison *self = pool_alloc(memory, 1, sizeof *self);
    read_fields(document, top_fields, self);
    read_fields(json_get(document, "budget"), budget_fields, &self->budget);
    if (!self->benchmark)
        self->benchmark = path_name(path);
    if (!read_cases(memory, json_get(document, "cases"), "class", self, path, error) ||
        !read_cases(memory, json_get(document, "unclassed"), "state", self, path, error))
        return NULL;
    JSON_EACH (object, json_get(document, "rejections")) {
        rejection rejected = {.fields = read_differences(memory, json_get(object, "fields"))};
        read_fields(object, rejection_fields, &rejected);
        PUSH(memory, self->rejections, rejected);
    }
    JSON_EACH (object, json_get(document, "limits")) {
        limit row = {0};
        read_fields(object, limit_fields, &row);
        PUSH(memory, self->limits, row);
    }
    self->changes = read_differences(memory, json_get(document, "changes"));
    self->warnings = json_strings(memory, json_get(document, "warnings"));
    self->notes = json_strings(memory, json_get(document, "notes"));
    return self;
}
