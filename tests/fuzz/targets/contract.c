#include "support.h"

#include "contract/cases.h"
#include "gpu/gates/layers.h"

static void use_gate(pool *memory, const contract *terms, const gate *listed)
{
    fault error;
    gate used;
    strings expanded = {0};
    if (!contract_use_gate(memory, terms, listed, &used, &error)) {
        check_refusal(&error, "c.yaml:");
        return;
    }
    EACH (pattern, used.settings.layers.list)
        if (!layers_expand(memory, *pattern, used.at, &expanded, &error)) {
            check_refusal(&error, "c.yaml:");
            return;
        }
}

bool fuzz(pool *memory, buffer input)
{
    fault error;
    contract_request request = {.path = fuzz_file("c.yaml", input),
                                .defines = STRINGS("N=7", "LIST=1;2", "EMPTY="),
                                .uses = ~0U};
    const contract *terms = contract_load(memory, &request, &error);
    if (!terms)
        return check_refusal(&error, "c.yaml:");
    EACH (listed, terms->gates)
        use_gate(memory, terms, listed);
    swept_cases cases = {0};
    strings swept = {0};
    if (!cases_sweep(memory, terms, STRINGS("saxpy", "gemv"), &cases, &error))
        return check_refusal(&error, "c.yaml:");
    EACH (made, cases) {
        case_settings settings = case_settings_paired(terms, terms, made->name);
        REQUIRE(settings.run.samples.whole > 0 && settings.run.processes.whole > 0);
        REQUIRE(settings.budget.relative.number >= 0 && !settings.accept.relative.given);
        PUSH(memory, swept, made->name);
    }
    return cases_check_rules(memory, terms, swept, &error) || check_refusal(&error, "c.yaml:");
}
