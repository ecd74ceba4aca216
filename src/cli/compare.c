#include "cli/commands.h"

#include "cli/verdict.h"
#include "judge/compare.h"
#include "judge/strict.h"
#include "project/declared.h"
#include "results/mask.h"
#include "util/text.h"

/* Either file may be masked where the other, the contract or a filter is not. */
static void restore_names(pool *memory, const compare_request *request, run_result *old,
                          run_result *current)
{
    strings typed = {0};
    EACH (rule, request->terms->rules)
        PUSH(memory, typed, rule->pattern);
    strings_append(memory, &typed, request->chosen.filters);
    strings_append(memory, &typed, request->chosen.excludes);
    strings_append(memory, &typed, run_names(memory, current));
    if (old) {
        strings_append(memory, &typed, run_names(memory, old));
        mask_restore_names(memory, old, typed);
    }
    mask_restore_names(memory, current, typed);
}

int command_compare(pool *memory, const options *given, fault *error)
{
    const char *current_path = given->operands.at[1];
    const contract *terms = options_contract(memory, given, USE_VERDICT, error);
    run_result *current = terms ? manifest_load(memory, current_path, error) : NULL;
    if (!current)
        return EXIT_TROUBLE;
    compare_request request = {.terms = terms,
                               .name = benchmark_name(memory, current, current_path),
                               .chosen = given->chosen};
    request.baseline = baseline_find(memory, baseline_store_at(given->operands.at[0], false),
                                     request.name, current);
    restore_names(memory, &request, request.baseline.run, current);
    request.runs[OLD] = request.baseline.run;
    request.runs[NEW] = current;

    strings all = run_names(memory, current);
    if (request.baseline.run)
        strings_append(memory, &all, run_names(memory, request.baseline.run));
    cases_note_names(terms, all);
    request.chosen.exact = terms->exact;
    const char *path =
        given->output ? pool_format(memory, "%s" COMPARISON_SUFFIX, given->output) : NULL;
    if (!cases_check_rules(memory, terms, all, error) ||
        (path &&
         !file_spares(path, STRINGS(current_path, request.baseline.file, given->contract.path),
                      error)))
        return EXIT_TROUBLE;

    declared_change change;
    if (!declared_load(memory, ".", NULL, &change, error))
        return EXIT_TROUBLE;
    comparison *compared = compare_runs(memory, &request);
    strict_conclude(memory, compared, &change, true);
    if (!compared->cases.count && (given->chosen.filters.count || given->chosen.excludes.count))
        return TROUBLE(error, "--filter and --exclude leave no case; the cases are %s",
                       text_some(memory, all, 8));
    const char *document = path || given->json ? comparison_text(memory, compared) : NULL;
    if (path && !file_write(path, document, error))
        return EXIT_TROUBLE;
    return verdict_announce(memory, given, compared, document, error);
}
