#include "cli/commands.h"

#include "cli/verdict.h"
#include "compare/stored.h"
#include "util/text.h"

static void add_names(pool *memory, strings *all, const manifest *run)
{
    EACH (each, run->cases)
        PUSH(memory, *all, each->name);
    strings_append(memory, all, json_strings(memory, json_get(run->head, "filtered_out")));
}

int command_compare(pool *memory, const options *given, fault *error)
{
    const char *current_path = given->operands.at[1];
    const contract *terms = options_contract(memory, given, USE_VERDICT, error);
    const manifest *current = terms ? manifest_load(memory, current_path, error) : NULL;
    if (!current)
        return EXIT_TROUBLE;
    stored_request request = {
        terms, given->chosen, benchmark_name(memory, current, current_path), {.file = NULL}};
    request.baseline =
        stored_find(memory, baseline_store_at(given->operands.at[0], false), request.name, current);

    strings all = {0};
    add_names(memory, &all, current);
    if (request.baseline.run)
        add_names(memory, &all, request.baseline.run);
    const char *path =
        given->output ? pool_format(memory, "%s" COMPARISON_SUFFIX, given->output) : NULL;
    if (!cases_check_rules(memory, terms, all, error) ||
        (path &&
         !file_spares(path, STRINGS(current_path, request.baseline.file, given->contract.path),
                      error)))
        return EXIT_TROUBLE;

    const comparison *compared = stored_compare(memory, &request, current);
    if (!compared->cases.count && (given->chosen.filters.count || given->chosen.excludes.count))
        return TROUBLE(error, "--filter and --exclude leave no case; the cases are %s",
                       text_some(memory, all, 8));
    const char *document = path || given->json ? verdict_text(memory, compared) : NULL;
    if (path && !file_write(path, document, error))
        return EXIT_TROUBLE;
    return verdict_announce(memory, given, compared, document, error);
}
