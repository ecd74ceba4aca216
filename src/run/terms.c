#include "run/terms.h"

#include "compare/weakenings.h"
#include "results/mask.h"
#include "util/text.h"

const contract *terms_of_record(pool *memory, const cmake_record *record, unsigned uses,
                                fault *error)
{
    contract_request wanted = {.path = record_get(record, "contract"),
                               .defines = record_all(record, "define"),
                               .uses = uses};
    return contract_load(memory, &wanted, error);
}

/* Without it, an `accept` entry that was merged long ago would let a new slowdown through; but a
 * change that has none must be able to mend the contract. */
bool terms_load_base(pool *memory, const base_side *side, compare_request *asked, fault *error)
{
    if (!side->terms.memory || side->base.is_exact ||
        (asked->base_terms = terms_of_record(memory, &side->terms, USE_RUN | USE_VERDICT, error)) ||
        (asked->base_terms = terms_of_record(memory, &side->terms, USE_VERDICT, error)))
        return true;
    EACH (rule, asked->terms->rules)
        if (rule->settings.accept.relative.given)
            return FAIL(error,
                        "the base's contract can't be read, so the `accept` entry of '%s' may have "
                        "expired: %s",
                        rule->pattern, error->text);
    PUSH(memory, asked->warnings,
         pool_format(memory, "the base's contract can't be read: %s", error->text));
    return true;
}

/* By hand, the two programs' provenance says which commits they are. */
static const char *messages_of(const base_side *side, const bench_program *old,
                               const bench_program *current, fault *error)
{
    if (side->old.build)
        return base_messages(&side->base, error);
    const char *from = json_text(json_get(old->built.built, "git"), "commit"),
               *to = json_text(json_get(current->built.built, "git"), "commit"),
               *root = json_text(current->built.built, "source_root");
    fault none;
    const char *messages =
        from && to && root ? git_messages(current->memory, root, from, to, &none) : NULL;
    return messages ? messages : "";
}

static strings newly_skipped(const bench_program *old, const bench_program *current)
{
    names *measured = names_new(current->memory);
    strings skipped = {0};
    EACH (each, old->cases)
        if (each->result.ending == CASE_MEASURED)
            names_add(measured, each->which.name, each);
    EACH (each, current->cases)
        if (each->result.ending == CASE_SKIPPED && names_get(measured, each->which.name))
            PUSH(current->memory, skipped, each->which.name);
    return skipped;
}

/* Arguments can choose cases, as --benchmark_filter does, so the base is asked with its own. */
static const bench_program *with_own_arguments(const base_side *side, const bench_program *old,
                                               const compare_request *asked)
{
    strings now = record_all(&side->current, "argument"),
            then = record_all(&side->terms, "argument");
    if (!text_is(record_get(&side->terms, "version"), "2") ||
        old->plan.command.count <= now.count ||
        text_is(text_join(old->memory, now, "\n"), text_join(old->memory, then, "\n")))
        return old;
    child_plan plan = old->plan;
    plan.command = (strings){0};
    strings_append(old->memory, &plan.command,
                   (strings){old->plan.command.at, old->plan.command.count - now.count, 0});
    strings_append(old->memory, &plan.command, then);
    fault ignored;
    bench_program *own =
        program_open(old->watch, (program_request){old->driver, plan, asked->name, old},
                     asked->terms, &asked->chosen, &ignored);
    if (own)
        program_rest(own);
    return own ? own : old;
}

/* The current arguments drive both sides, so less work would not show. */
static void remark_on_words(const base_side *side, compare_request *asked)
{
    const other_build *build = side->old.build;
    if (!build || !text_is(record_get(&side->terms, "version"), "2"))
        return;
    pool *memory = build->current->memory;
    strings now = record_all(&side->current, "word"), then = record_all(&side->terms, "word"),
            changed = {0};
    EACH (word, then)
        *word = cache_replace_trees(memory, *word, side->terms_trees, build->from);
    EACH (word, now)
        if (!strings_have(then, *word))
            PUSH(memory, changed, mask_word(memory, *word));
    EACH (word, then)
        if (!strings_have(now, *word))
            PUSH(memory, changed, mask_word(memory, *word));
    strings_sort_unique(&changed);
    if (!text_is(text_join(memory, now, "\n"), text_join(memory, then, "\n")))
        PUSH(memory, asked->warnings,
             pool_format(memory,
                         "the benchmark's command or environment changed (%s), and both sides ran "
                         "with the new one",
                         text_some(memory, changed, 8)));
}

bool terms_find_weakenings(const base_side *side, const bench_program *old,
                           const bench_program *current, compare_request *asked, fault *error)
{
    pool *memory = current->memory;
    demands sides[] = {{asked->base_terms ? asked->base_terms : asked->terms, asked->chosen, {0}},
                       {asked->terms, asked->chosen, program_case_names(current)}};
    sides[OLD].chosen.narrow = (strings){0};
    if (text_is(record_get(&side->terms, "version"), "2"))
        sides[OLD].chosen = (selection){.filters = record_all(&side->terms, "filter"),
                                        .excludes = record_all(&side->terms, "exclude"),
                                        .exact = asked->chosen.exact};
    strings functions = {0};
    swept_cases swept = {0};
    const bench_program *as_it_ran = with_own_arguments(side, old, asked);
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
    remark_on_words(side, asked);
    weakenings found =
        weakenings_of_benchmark(memory, asked->name, sides, newly_skipped(old, current));
    const char *messages = found.count ? messages_of(side, old, current, error) : "";
    if (!messages)
        return false;
    weakenings_accept(memory, found, messages);
    asked->weakenings = weakenings_merge(memory, found, asked->name, selected);
    return true;
}
