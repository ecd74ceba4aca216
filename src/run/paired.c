#include "run/paired.h"

#include "measure/metrics.h"
#include "measure/paired.h"
#include "util/text.h"

/* Code that both sides share would cancel out, and hide the very change that is under test. */
static bool check_apart(const bench_program *old, const bench_program *current, fault *error)
{
    /* A command may be an interpreter, whose arguments name the two builds. */
    bool same = file_same(old->built.program, current->built.program);
    for (size_t i = 1; !current->found.is_certain && i < current->plan.command.count; i++)
        same = same && text_is(old->plan.command.at[i], current->plan.command.at[i]);
    if (same)
        return FAIL_IN(error, current->built.program,
                       "is both the base and the current program; name a separate build");
    const bench_program *sides[] = {old, current};
    for (int side = OLD; side < SIDES; side++)
        EACH (library, sides[side]->built.libraries)
            EACH (loaded, sides[!side]->found.loaded)
                if (file_same(*library, *loaded))
                    return FAIL_IN(error, *library,
                                   "is loaded by both sides, so a change in it would not show; "
                                   "check LD_LIBRARY_PATH and each program's RPATH");
    return true;
}

/* Only its `accept` entries matter. Without them, an entry that was merged long ago would let a new
 * slowdown through; but a change that has none must be able to mend the contract. */
static bool load_base_terms(pool *memory, const base_side *base, compare_request *asked,
                            strings *warnings, fault *error)
{
    contract_request wanted = {
        .path = base->contract, .defines = base->defines, .uses = USE_VERDICT};
    if ((asked->base_terms = contract_load(memory, &wanted, error)))
        return true;
    EACH (rule, asked->terms->rules)
        if (rule->settings.accept.relative.given)
            return FAIL(error,
                        "the base's contract can't be read, so the `accept` entry of '%s' may have "
                        "expired: %s",
                        rule->pattern, error->text);
    PUSH(memory, *warnings,
         pool_format(memory, "the base's contract can't be read: %s", error->text));
    return true;
}

bool run_beside_base(const base_side *base, bench_program *current, progress_hook *progress,
                     compare_request *asked, strings *warnings, fault *error)
{
    pool *memory = current->memory;
    asked->base_label = base->label;
    if (!base->command.count)
        return true;
    if (!load_base_terms(memory, base, asked, warnings, error))
        return false;
    program_request wanted = {current->driver,
                              {.command = base->command, .environment = base->environment},
                              asked->name,
                              true};
    bench_program *old = program_open(current->watch, wanted, asked->terms, &asked->chosen, error);
    if (!old && current->driver->rest) {
        /* A program that takes the GPU as it starts may need the other to have ended. */
        program_rest(current);
        old = program_open(current->watch, wanted, asked->terms, &asked->chosen, error);
    }
    if (!old)
        return FAIL(error, "the base does not start: %s", error->text);
    if (!check_apart(old, current, error) ||
        !paired_measure(
            &(paired_request){{old, current}, asked->terms, asked->base_terms, progress}, error))
        return false;
    metrics_measure(old, asked->terms);
    asked->runs[OLD] = program_result(old, provenance_head(memory, &old->built));
    return true;
}
