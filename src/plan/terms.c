#include "plan/terms.h"

#include "judge/doubts.h"
#include "judge/weakenings.h"

const contract *terms_of_record(pool *memory, const cmake_record *record, unsigned uses,
                                fault *error)
{
    contract_request wanted = {.path = record_get(record, "contract"),
                               .defines = record_all(record, "define"),
                               .uses = uses};
    return contract_load(memory, &wanted, error);
}

bool terms_check_base(const version *base, fault *error)
{
    if (base->terms_error)
        EACH (each, base->request->terms->rules)
            if (each->settings.accept.relative.given)
                return FAIL(error,
                            "the base's contract can't be read, so the `accept` entry of '%s' may "
                            "have expired: %s",
                            each->pattern, base->terms_error);
    return true;
}

static strings newly_skipped(const bench_program *old, const bench_program *current)
{
    names *measured = names_new(current->memory);
    strings skipped = {0};
    EACH (each, old->cases)
        if (each->result.ending == CASE_MEASURED)
            names_add(measured, each->which.name, each);
    EACH (each, current->cases)
        if (each->result.ending == CASE_SKIPPED && !each->result.is_unreached &&
            names_get(measured, each->which.name))
            PUSH(current->memory, skipped, each->which.name);
    return skipped;
}

bool terms_find_weakenings(const old_sides *old, const bench_program *as_it_ran,
                           const bench_program *current, acceptances accepted, comparison *compared,
                           fault *error)
{
    const version *base = old->base;
    const benchmark_request *request = base->request;
    pool *memory = request->memory;
    demands sides[] = {{base->terms ? base->terms : request->terms,
                        base->chosen ? *base->chosen : request->chosen,
                        {0}},
                       {request->terms, request->chosen, program_case_names(current)}};
    sides[OLD].chosen.narrow = (strings){0};
    sides[OLD].chosen.dealer = NULL;
    strings functions = {0};
    swept_cases swept = {0};
    EACH (listed, as_it_ran->found.cases)
        if (!as_it_ran->found.has_failed)
            PUSH(memory, functions, listed->name);
    cases_note_names(sides[OLD].terms, functions);
    if (!cases_sweep(memory, sides[OLD].terms, functions, &swept, error))
        return false;
    size_t selected = 0;
    EACH (each, swept) {
        PUSH(memory, sides[OLD].cases, each->name);
        selected += selection_has(&sides[OLD].chosen, each->name);
    }
    if (base->terms_error)
        doubt_add(memory, compared, RULE_NO_VERDICT, NULL,
                  "the base's contract can't be read, so what it asked for is unknown: %s",
                  base->terms_error);
    weakenings found = weakenings_of_benchmark(memory, request->name, sides,
                                               newly_skipped(old->own.program, current));
    accept_weakenings(memory, accepted, found);
    compared->weakenings = weakenings_merge(memory, found, request->name, selected);
    return true;
}
