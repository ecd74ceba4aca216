#include "cli/paired.h"

#include "cli/console.h"
#include "cli/ctest.h"
#include "measure/alone.h"
#include "measure/paired.h"
#include "util/text.h"

bool paired_find_base(pool *memory, const options *given, const char *name, base_side *base,
                      fault *error)
{
    base_request request;
    *base = (base_side){0};
    if (given->against && given->baseline)
        return FAIL(error, "give --against or --baseline, not both");
    if (given->against_contract && !given->against)
        return FAIL(error, "--against-contract needs --against");
    if (given->smoke || given->list)
        return true;
    if (!given->against)
        return !test_base_request(memory, given, &request) ||
               base_find(memory, &request, name, given->operands, base, error);
    *base = (base_side){.label = given->against,
                        .contract = given->against_contract,
                        .defines = given->contract.defines};
    strings_append(memory, &base->command, given->operands);
    base->command.at[0] = given->against;
    return !base->contract || file_exists(base->contract) ||
           FAIL_IN(error, base->contract, "does not exist");
}

/* Code that both sides share would cancel out, and hide the very change that is under test. */
static bool check_apart(const subject *old, const subject *current, fault *error)
{
    /* A command may be an interpreter, whose arguments name the two builds. */
    bool same = file_same(old->built.program, current->built.program);
    for (size_t i = 1; current->launched && i < current->plan.command.count; i++)
        same = same && text_is(old->plan.command.at[i], current->plan.command.at[i]);
    if (same)
        return FAIL_IN(error, current->built.program,
                       "is both the base and the current program; name a separate build");
    const subject *sides[] = {old, current};
    for (int side = OLD; side < SIDES; side++)
        EACH (library, sides[side]->built.libraries)
            EACH (loaded, sides[!side]->found.loaded)
                if (file_same(*library, *loaded))
                    return FAIL_IN(error, *library,
                                   "is loaded by both sides, so a change in it would not show; "
                                   "check LD_LIBRARY_PATH and each program's RPATH");
    return true;
}

bool paired_run(const base_side *base, subject *current, const selection *chosen,
                against_request *request, fault *error)
{
    pool *memory = current->memory;
    request->base_label = base->label;
    if (!base->command.count)
        return alone_measure(current, console_progress(), error);

    /* Only its `accept` entries matter, so one that can't be read just has none. */
    fault unreadable;
    contract_request old_terms = {
        .path = base->contract, .defines = base->defines, .uses = USE_VERDICT};
    request->base_terms = contract_load(memory, &old_terms, &unreadable);
    subject_request wanted = {{.command = base->command, .environment = base->environment},
                              request->name,
                              current->harness,
                              true};
    subject *old = subject_open(current->watch, wanted, request->terms, chosen, error);
    if (!old && current->live.process.pid) {
        /* A program that takes the GPU as it starts may need the other to have ended. */
        subject_rest(current);
        old = subject_open(current->watch, wanted, request->terms, chosen, error);
    }
    if (!old)
        return FAIL(error, "the base does not start: %s", error->text);
    old->rival = current;
    current->rival = old;
    paired_request measured = {
        {old, current}, request->terms, request->base_terms, console_progress()};
    if (!check_apart(old, current, error) ||
        !paired_measure(&measured, &request->evidence, error) ||
        !alone_measure(current, console_progress(), error))
        return false;
    request->runs[OLD] =
        subject_manifest(old, provenance_head(memory, &old->built), &request->terms->top.run);
    return true;
}
