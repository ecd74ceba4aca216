#include "cli/commands.h"

#include "cli/benchmark.h"
#include "cli/console.h"
#include "history/path.h"
#include "report/culprits.h"
#include "report/rows.h"

#define LEAST_SLOWDOWN 0.02

typedef struct {
    pool *memory;
    const suite *tests;
    const ctest_test *test;
} asker;

static const char *worst_of(pool *memory, const comparison *compared)
{
    const compared_case *worst = NULL;
    EACH (row, compared->cases)
        if (!worst || !(row->relative_delta <= worst->relative_delta))
            worst = row;
    return worst ? pool_format(memory, "%s %s", worst->name,
                               row_change(memory, worst->relative_delta))
                 : "no case";
}

static bool ask(void *context, bisect_question question, bisect_answer *reply, fault *error)
{
    const asker *self = context;
    pool *memory = self->memory;
    suite_question asked = {revisit_between,
                            {question.old, question.fresh},
                            question.cases,
                            &(setting){.given = true, .number = question.least},
                            .never_explains = question.apart > 1};
    console_say("%s: measuring %.12s..%.12s, %zu commit%s", suite_name(self->test), question.old,
                question.fresh, question.apart, plural(question.apart));
    revisit_answer done;
    if (!suite_ask(memory, self->tests, self->test, asked, &done, error))
        return false;
    *reply = (bisect_answer){done.compared, done.problem, done.broken, done.is_left_out};
    console_say("  %s", done.compared  ? worst_of(memory, done.compared)
                        : done.problem ? done.problem
                                       : "--filter leaves it no case");
    return true;
}

int command_bisect(pool *memory, const options *given, fault *error)
{
    suite tests;
    repository git;
    const char *range = given->operands.at[0], *ends[SIDES];
    strings commits = {0};
    if (!suite_from_options(memory, given, &tests, error) ||
        !git_open(memory, tests.build.source, &git, error) ||
        !path_read_range(&git, range, ends, error))
        return EXIT_TROUBLE;
    if (!ends[OLD])
        return TROUBLE(error, "give both ends, as in %s..HEAD", range);
    if (!path_between(&git, ends[OLD], ends[NEW], &commits, error))
        return EXIT_TROUBLE;
    const setting *least = &given->contract.overrides.budget.relative;
    asker asking = {memory, &tests, NULL};
    bisection search = {&git, least->given ? least->number : LEAST_SLOWDOWN, ask,
                        .context = &asking};
    EACH (test, tests.tests) {
        asking.test = test;
        if (!bisect_search(&search, suite_name(test), commits, error))
            return EXIT_TROUBLE;
    }
    if (!search.ends.count)
        return TROUBLE(error, "the two ends could not be compared: %s",
                       search.warnings.count ? text_join(memory, search.warnings, "\n")
                                             : "--filter matches no case");
    report_target to = console_target(memory);
    (given->json ? culprits_json : culprits_text)(&to, &search);
    return EXIT_PASSED;
}
