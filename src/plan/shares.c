#include "plan/shares.h"

#include "os/deadline.h"
#include "util/suggestion.h"
#include "util/text.h"

#include <string.h>

static const metric own_times = {.name = SHARE_METRIC, .unit = "us"},
                    whole_times = {.name = SHARE_WHOLE_METRIC, .unit = "us"};

/* In a sweep, "avx2/n=64" is a share of "scalar/n=64". Null if there is no such case. */
static const char *whole_of(pool *memory, const names *cases, const char *name, const char *of)
{
    const char *swept = pool_format(memory, "%s%s", of, name + strcspn(name, "/"));
    return names_get(cases, swept) ? swept : names_get(cases, of) ? of : NULL;
}

bool shares_check(const bench_program *program, const contract *terms, fault *error)
{
    pool *memory = program->memory;
    strings all = {0};
    const names *cases = NULL;
    EACH (which, program->cases) {
        const char *name = which->which.name;
        case_settings settings = case_settings_for(terms, name);
        if (!case_has_share(&settings, name))
            continue;
        if (!cases)
            cases = names_of(memory, all = program_case_names(program));
        const setting *of = &settings.at_most.of;
        if (whole_of(memory, cases, name, of->text))
            continue;
        const char *hint = suggestion(memory, of->text, all);
        return FAIL_AT(
            error, of->at, "%s is to be a share of '%s', and there is no such case%s", name,
            of->text,
            *hint ? hint : pool_format(memory, "; the cases are %s", text_some(memory, all, 8)));
    }
    return true;
}

/* Leaves the new side the `wanted` cases, and the old side their wholes under the same names. */
static strings line_up(bench_program *const sides[SIDES], const contract *terms,
                       const names *wanted)
{
    pool *memory = sides[NEW]->memory;
    names *wholes = names_new(memory);
    EACH (each, sides[OLD]->cases)
        names_add(wholes, each->which.name, each);
    sides[OLD]->cases = (__typeof__(sides[OLD]->cases)){0};
    program_keep_cases(sides[NEW], wanted);
    strings chosen = {0};
    EACH (each, sides[NEW]->cases) {
        const char *name = each->which.name,
                   *of = whole_of(memory, wholes, name,
                                  case_settings_for(terms, name).at_most.of.text);
        /* A program that lists other cases than it did is left with nothing to pair. */
        if (!of)
            return (strings){0};
        program_case other = *(program_case *)names_get(wholes, of);
        other.which.name = name;
        other.result = case_named(memory, name);
        PUSH(memory, sides[OLD]->cases, other);
        PUSH(memory, chosen, of);
    }
    return chosen;
}

/* Only the pairs that decide. */
static series series_from(pool *memory, const metric *of, const series *times, size_t first_pair)
{
    series kept = series_of(of);
    EACH (each, times->blocks)
        for (size_t i = 0; each->pair >= first_pair && i < each->count; i++)
            series_add(memory, &kept, each->process, each->pair, times->values.at[each->first + i]);
    return kept;
}

static const char *obstacle_for(const bench_program *program, const program_case *which,
                                const char *name)
{
    const case_result *result = &which->result;
    const char *why = result->ending != CASE_MEASURED ? result->reason
                      : result->how.untimed_work      ? result->how.untimed_work
                                                      : program_unfit(program, which);
    if (result->is_unreached)
        return SERIES_UNREACHED;
    if (!why && result->ending == CASE_MEASURED)
        return NULL;
    return pool_format(program->memory, "%s %s: %s", name,
                       result->ending == CASE_SKIPPED ? "was skipped" : "gave no time",
                       why ? why : "it gave no reason");
}

static void keep_share(bench_program *const sides[SIDES], size_t index, const char *of,
                       program_case *into)
{
    pool *memory = sides[NEW]->memory;
    const program_case *slower = &sides[OLD]->cases.at[index], *part = &sides[NEW]->cases.at[index];
    const char *problem = obstacle_for(sides[OLD], slower, of);
    problem = problem ? problem : obstacle_for(sides[NEW], part, part->which.name);
    size_t first = problem ? SIZE_MAX : part->result.how.first_layout.value;
    series own = series_from(memory, &own_times, case_times(&part->result), first),
           other = series_from(memory, &whole_times, case_times(&slower->result), first);
    own.problem = problem;
    other.source = of;
    PUSH(memory, into->result.series, own);
    PUSH(memory, into->result.series, other);
}

bool shares_measure(const benchmark_request *request, const side *today, fault *error)
{
    names *wanted = names_new(request->memory);
    size_t count = 0;
    EACH (which, today->program->cases) {
        case_settings settings = case_settings_for(request->terms, which->which.name);
        if (which->result.ending == CASE_MEASURED && case_has_share(&settings, which->which.name))
            count += names_add(wanted, which->which.name, which);
    }
    if (!count)
        return true;
    /* With every case, since a filter may have left out the one that another is a share of. */
    benchmark_request unfiltered = *request;
    unfiltered.chosen = (selection){0};
    side slower, part;
    bool is_open = side_open_today(&unfiltered, today, &slower, error) &&
                   side_open_today(&unfiltered, &slower, &part, error);
    if (deadline_has_passed()) {
        series none = series_of(&own_times);
        none.problem = SERIES_UNREACHED;
        EACH (which, today->program->cases)
            if (names_get(wanted, which->which.name))
                PUSH(request->memory, which->result.series, none);
        return true;
    }
    if (!is_open)
        return false;
    program_release(part.program);
    bench_program *programs[] = {slower.program, part.program};
    strings wholes = line_up(programs, request->terms, wanted);
    if (!experiment_run(request, (experiment){{&slower, &part}, .purpose = FOR_SHARES}, error))
        return false;
    for (size_t i = 0; i < wholes.count; i++)
        keep_share(programs, i, wholes.at[i],
                   names_get(wanted, part.program->cases.at[i].which.name));
    return true;
}
