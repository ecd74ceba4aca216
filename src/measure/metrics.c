#include "measure/metrics.h"

#include "util/suggestion.h"
#include "util/text.h"

#define METER_ROW(name) &name##_meter,
static const meter *const meters[] = {METRICS(METER_ROW)};

static bool check_names(pool *memory, metric_budgets asked, fault *error)
{
    strings known = {0};
    for (size_t i = 0; asked.count && i < COUNT(meters); i++)
        PUSH(memory, known, meters[i]->describes.name);
    EACH (each, asked)
        if (!strings_have(known, each->name))
            return FAIL_AT(error, each->at, "the metrics are %s, and there is no '%s'%s",
                           text_join(memory, known, ", "), each->name,
                           suggestion(memory, each->name, known));
    return true;
}

bool metrics_check(pool *memory, const contract *terms, fault *error)
{
    EACH (rule, terms->rules)
        if (!check_names(memory, rule->metrics, error))
            return false;
    return check_names(memory, terms->metrics, error);
}

static series measure(bench_program *program, const program_case *which, const meter *used)
{
    series values = series_of(&used->describes);
    fault why;
    if (!used->measure(program, which, &values, &why)) {
        values = series_of(&used->describes);
        values.excuse = pool_copy(program->memory, why.text);
    }
    return values;
}

void metrics_measure(bench_program *program, const contract *terms)
{
    series latest[COUNT(meters)] = {{0}};
    EACH (which, program->cases) {
        metric_budgets asked = case_metrics(program->memory, terms, which->which.name);
        EACH (each, asked) {
            for (size_t i = 0; i < COUNT(meters) && which->result.ending == CASE_MEASURED; i++) {
                if (!text_is(meters[i]->describes.name, each->name))
                    continue;
                if (!latest[i].of || !meters[i]->is_of_program)
                    latest[i] = measure(program, which, meters[i]);
                PUSH(program->memory, which->result.series, latest[i]);
            }
        }
    }
}
