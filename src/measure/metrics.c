#include "measure/metrics.h"

#include "measure/program.h"
#include "os/deadline.h"
#include "util/suggestion.h"
#include "util/text.h"

#define METER_ROW(name) &name##_meter,
static const meter *const meters[] = {METRICS(METER_ROW)};

/* COUNT(meters) for a counter. */
static size_t index_of(const char *name)
{
    size_t index = 0;
    while (index < COUNT(meters) && !text_is(meters[index]->describes.name, name))
        index++;
    return index;
}

static bool refuse_name(pool *memory, const metric_budget *asked, strings counters,
                        const char *lack, fault *error)
{
    strings built_in = {0}, known = {0};
    for (size_t i = 0; i < COUNT(meters); i++)
        PUSH(memory, built_in, meters[i]->describes.name);
    strings_append(memory, &known, built_in);
    strings_append(memory, &known, counters);
    return FAIL_AT(error, asked->at, "unknown metric '%s': it is none of %s, and %s%s", asked->name,
                   text_join(memory, built_in, ", "), lack, suggestion(memory, asked->name, known));
}

static bool check_keys(pool *memory, metric_budgets asked, const driver *used, fault *error)
{
    EACH (each, asked) {
        const metric_settings *given = &each->settings;
        bool is_counter = index_of(each->name) == COUNT(meters);
        if (is_counter && !used->has_counters)
            return refuse_name(memory, each, (strings){0},
                               pool_format(memory, "the harness %s has no counters", used->name),
                               error);
        if (!is_counter && (given->unit.given || given->better.whole == BETTER_HIGHER))
            return FAIL_AT(
                error, given->unit.given ? given->unit.at : given->better.at,
                "only a counter takes this key; %s has its own unit, and lower is better",
                each->name);
        if (given->source.given && !text_is(each->name, instructions_meter.describes.name))
            return FAIL_AT(error, given->source.at, "only instructions have a 'source'");
    }
    return true;
}

bool metrics_check(pool *memory, const contract *terms, const driver *used, fault *error)
{
    EACH (rule, terms->rules)
        if (!check_keys(memory, rule->metrics, used, error))
            return false;
    return check_keys(memory, terms->metrics, used, error);
}

bool metrics_check_counters(const bench_program *program, const contract *terms, fault *error)
{
    pool *memory = program->memory;
    strings counters = {0};
    names *known = names_new(memory);
    EACH (which, program->cases) {
        /* It may have been the one to set them. */
        if (which->result.ending == CASE_FAILED || which->result.is_unreached)
            return true;
        for (size_t i = 0; which->counters && i < which->counters->series.count; i++) {
            const char *name = which->counters->series.at[i].of->name;
            if (!strings_have(STRINGS("time", SHARE_METRIC), name) && names_add(known, name, name))
                PUSH(memory, counters, name);
        }
    }
    EACH (which, program->cases) {
        metric_budgets asked = case_metrics(memory, terms, which->which.name);
        EACH (each, asked)
            if (which->result.ending == CASE_MEASURED && index_of(each->name) == COUNT(meters) &&
                !names_get(known, each->name))
                return refuse_name(memory, each, counters, "no case sets such a counter", error);
    }
    return true;
}

static series measure(bench_program *program, const program_case *which, const meter *used,
                      const metric_settings *asked)
{
    series values = series_of(&used->describes);
    fault why;
    /* A process that has stayed may hold a lock or a port. */
    program_release(program);
    bool measured = used->is_of_program || program->driver->count
                        ? used->measure(program, which, asked, &values, &why)
                        : FAIL(&why, "the harness %s can't count it", program->driver->name);
    if (!measured) {
        values = series_of(&used->describes);
        values.problem =
            deadline_has_passed() ? SERIES_UNREACHED : pool_copy(program->memory, why.text);
    }
    return values;
}

static void note_absent_counter(pool *memory, program_case *which, const char *name)
{
    if (which->counters && case_series(which->counters, name))
        return;
    series absent = series_of_counter(memory, name);
    absent.problem = "the case sets no such counter";
    PUSH(memory, which->result.series, absent);
}

void metrics_measure(bench_program *program, const contract *terms)
{
    series latest[COUNT(meters)] = {{0}};
    bool used_gpu = false;
    EACH (which, program->cases) {
        if (which->result.ending != CASE_MEASURED || !program_samples(which))
            continue;
        metric_budgets asked = case_metrics(program->memory, terms, which->which.name);
        EACH (each, asked) {
            size_t index = index_of(each->name);
            if (index == COUNT(meters)) {
                note_absent_counter(program->memory, which, each->name);
                continue;
            }
            if (!latest[index].of || !meters[index]->is_of_program)
                latest[index] = measure(program, which, meters[index], &each->settings);
            PUSH(program->memory, which->result.series, latest[index]);
            used_gpu |= which->on_gpu;
        }
    }
    if (used_gpu)
        gpu_watch_end(program->watch);
}
