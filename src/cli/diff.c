#include "cli/commands.h"

#include "cli/console.h"
#include "cli/tests.h"
#include "project/git.h"
#include "report/answer.h"
#include "report/gather.h"
#include "results/run_folder.h"
#include "util/folders.h"
#include "util/text.h"

#include <stdlib.h>

/* What the remote calls its default, or else the usual names. */
static const char *default_revision(const repository *git, fault *error)
{
    pool *memory = git->memory;
    if (git->edited.count)
        return "HEAD";
    const char *remote = git_text(
        memory, git->top, STRINGS("symbolic-ref", "--short", "refs/remotes/origin/HEAD"), error);
    strings candidates = {0};
    strings_append(memory, &candidates, STRINGS(remote));
    strings_append(memory, &candidates, STRINGS("main", "master", "origin/main", "origin/master"));
    EACH (name, candidates)
        if (git_commit(git, *name, error))
            return *name;
    fault_set(error, (place){0},
              "no tracked file has changed, and there is no default branch; name a revision");
    return NULL;
}

/* The tests read these, as they do under ctest. */
static bool set_variables(const today_build *today, const options *given, fault *error)
{
    repository git;
    if (!git_open(today->memory, today->top, &git, error))
        return false;
    const char *revision =
        given->operands.count ? given->operands.at[0] : default_revision(&git, error);
    /* Before a build that may take minutes. */
    if (!revision || (!folder_exists(revision) && !git_merge_base(&git, revision, error)))
        return false;
    setenv("MYELIN_AGAINST", revision, 1);
    setenv("MYELIN_FILTER", text_join(today->memory, given->chosen.filters, "\n"), 1);
    if (given->contract.overrides.strict.on)
        setenv("MYELIN_STRICT", "1", 1);
    return true;
}

static bool is_all_left_out(pool *memory, const char *results)
{
    test_markers started = run_folder_markers(memory, results);
    size_t left_out = 0;
    EACH (marker, started)
        left_out += marker->is_left_out;
    return left_out && left_out == started.count;
}

int command_diff(pool *memory, const options *given, fault *error)
{
    report_format *render = report_format_named(memory, given->format, error);
    const setting *precision = &given->contract.overrides.run.precision;
    test_run asked = {.label = given->chosen.filters.count ? "^bench$" : "^(bench|gate)$"};
    if (precision->given)
        PUSH(memory, asked.options, pool_format(memory, "--precision=%.9f", precision->number));
    today_build today;
    if (!render || !today_find(memory, given->folder, given->configuration, &today, error) ||
        !set_variables(&today, given, error))
        return EXIT_TROUBLE;
    int code = tests_run(&today, &asked, error);
    if (!asked.has_ended)
        return EXIT_TROUBLE;
    if (is_all_left_out(memory, asked.results))
        return TROUBLE(error, "--filter %s matches no case",
                       text_some(memory, given->chosen.filters, 8));
    report found = {0};
    strings files = {0};
    if (!report_gather(memory, STRINGS(asked.results), &found, &files, error))
        return EXIT_TROUBLE;
    found.answer = report_answer(memory, &found);
    report_target to = console_target(memory);
    render(&to, &found);
    fflush(stdout);
    int judged =
        judgement_exit_code(judge(report_findings(memory, &found), POLICY_ENFORCED), error);
    return code && judged != EXIT_FAILED && judged != EXIT_TROUBLE
               ? TROUBLE(error, "the last test could not judge the run")
               : judged;
}
