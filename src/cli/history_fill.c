#include "cli/commands.h"

#include "cli/benchmark.h"
#include "cli/console.h"
#include "history/path.h"
#include "history/remote.h"
#include "plan/fill.h"
#include "report/escape.h"

int command_history_fill(pool *memory, const options *given, fault *error)
{
    suite tests;
    repository git;
    history_store store;
    const char *ends[SIDES];
    strings line = {0};
    if (!suite_from_options(memory, given, &tests, error) ||
        !git_open(memory, tests.build.source, &git, error) ||
        !store_open(memory, git.top, &store, error) ||
        !path_read_range(&git, given->operands.at[0], ends, error) ||
        !path_between(&git, ends[OLD], ends[NEW], &line, error) ||
        (given->push && !remote_fetch(&store, given->push, error)))
        return EXIT_TROUBLE;
    if (!ends[OLD] && git.is_shallow)
        console_say(
            "this clone is shallow, and has only %zu commit%s; for the others, " FETCH_ADVICE,
            line.count, plural(line.count));
    filling job = {&tests, &store, .say = console_say};
    /* The newest matter most, should this be stopped. As in git, the old end is not in the range.
     */
    for (size_t end = line.count; end > (ends[OLD] != NULL); end--)
        PUSH(memory, job.commits, line.at[end - 1]);
    if (!fill_history(&job, error))
        return EXIT_TROUBLE;
    if (!job.added && !job.known)
        return TROUBLE(error, "no commit could be measured: %s", text_some(memory, job.missed, 5));
    printf("measured %zu of %zu commit%s; %zu had been measured before\n", job.added,
           job.commits.count, plural(job.commits.count), job.known);
    EACH (missed, job.missed)
        printf("left out: %s\n", escape_lines(memory, *missed, escape_plain, "\n  | "));
    return !given->push || remote_push(&store, given->push, error) ? EXIT_PASSED : EXIT_TROUBLE;
}
