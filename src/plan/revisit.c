#include "plan/revisit.h"

#include "measure/alone.h"
#include "plan/benchmark.h"
#include "plan/between.h"
#include "plan/budgets.h"
#include "plan/freshness.h"
#include "plan/paired.h"
#include "util/globs.h"
#include "util/text.h"

/* A past commit gets no verdict, only an estimate that is about this good. */
#define PAST_PRECISION 0.02
#define PAST_TIME_LIMIT_US 2e6
#define NO_BUDGET 1e3

static setting given_as(double number)
{
    return (setting){.given = true, .number = number};
}

/* Today's limits, and the budgets for one change, say nothing about commits that are far apart. */
static void keep_how_to_measure(contract *terms, bool with_metrics)
{
    terms->top.strict.on = false;
    terms->hardware = NULL;
    if (!with_metrics)
        terms->metrics.count = 0;
    EACH (each, terms->rules) {
        case_settings *own = &each->settings;
        own->budget.relative = own->drift.relative;
        *own = (case_settings){.run = own->run,
                               .budget = own->budget,
                               .dims = own->dims,
                               .optional = own->optional,
                               .was = own->was};
        if (!with_metrics)
            each->metrics.count = 0;
    }
}

/* Its process is ended again, as a build may come before it is needed. */
static bool open_today(const revisit_question *asked, side *today, revisit_answer *reply,
                       fault *error)
{
    if (!benchmark_open(&asked->request, today, error))
        return false;
    program_release(today->program);
    reply->is_left_out = !today->program->cases.count;
    return true;
}

/* A commit that does not build is an answer, and no error. */
static bool open_commit(const revisit_question *asked, const char *commit, version *opened,
                        revisit_answer *reply, fault *error)
{
    const benchmark_request *request = &asked->request;
    if (request->builder->open(request, commit, opened, error))
        return true;
    reply->broken = commit;
    reply->problem = pool_format(request->memory,
                                 "%.12s does not build; the logs are in %s/" BASE_FOLDER "/%.12s",
                                 commit, request->project->build, commit);
    return opened->is_broken;
}

bool revisit_budgets(revisit_question *asked, revisit_answer *reply, fault *error)
{
    side today;
    return open_today(asked, &today, reply, error) &&
           (reply->is_left_out || (reply->text = budgets_find(&asked->request, &today, error)));
}

bool revisit_alone(revisit_question *asked, revisit_answer *reply, fault *error)
{
    side today;
    if (!open_today(asked, &today, reply, error) || !alone_measure(today.program, NULL, error))
        return false;
    reply->result = reply->is_left_out ? NULL : side_result(&asked->request, &today);
    return true;
}

bool revisit_past(revisit_question *asked, revisit_answer *reply, fault *error)
{
    pool *memory = asked->request.memory;
    keep_how_to_measure(asked->terms, true);
    asked->terms->overrides.budget.relative = given_as(NO_BUDGET);
    run_settings *run = &asked->terms->top.run;
    run->precision = run->precision.given ? run->precision : given_as(PAST_PRECISION);
    run->time_limit = run->time_limit.given ? run->time_limit : given_as(PAST_TIME_LIMIT_US);
    version past;
    side today;
    old_sides old;
    if (!open_commit(asked, asked->commits[OLD], &past, reply, error) ||
        (!reply->broken && !open_today(asked, &today, reply, error)))
        return false;
    if (reply->broken || reply->is_left_out)
        return true;
    if (!paired_open(&past, &today, &old, error) || !paired_run(&old, &today, error))
        reply->problem = pool_copy(memory, error->text);
    else if (!(reply->result = old.result))
        reply->problem = text_join(memory, old.said.notes, "; ");
    else
        reply->compared = paired_compare(&old, side_result(&asked->request, &today));
    return true;
}

bool revisit_between(revisit_question *asked, revisit_answer *reply, fault *error)
{
    keep_how_to_measure(asked->terms, false);
    asked->terms->overrides.budget.absolute = given_as(0);
    version commits[SIDES];
    side today;
    if (!open_today(asked, &today, reply, error))
        return false;
    for (int which = OLD; which < SIDES && !reply->is_left_out && !reply->broken; which++)
        if (!open_commit(asked, asked->commits[which], &commits[which], reply, error))
            return false;
    if (!reply->is_left_out && !reply->broken &&
        !(reply->compared = between_commits(commits, &today, error)))
        reply->problem = pool_copy(asked->request.memory, error->text);
    return true;
}

static const char *release_of(const setting *since, const repository *git, const char **name,
                              fault *error)
{
    *name = since->text;
    if (is_glob(since->text))
        *name = git_text(git->memory, git->top,
                         STRINGS("describe", "--tags", "--abbrev=0",
                                 pool_format(git->memory, "--match=%s", since->text)),
                         error);
    const char *commit = *name ? git_commit(git, *name, error) : NULL;
    if (!commit)
        fault_set(error, since->at,
                  is_glob(since->text) ? "HEAD has no tag like '%s' behind it; %s"
                                       : "git knows no revision '%s'; %s",
                  since->text,
                  git->is_shallow ? "this clone is shallow, so " FETCH_ADVICE
                                  : "check its spelling, or run `git fetch --tags`");
    return commit;
}

/* A case whose work has changed since the release can't be compared, and must not fail the check
 * until the next one. So the benchmark is run again without such cases. */
static const comparison *compare_with_release(benchmark_request *request, const version *release,
                                              side *today, fault *error)
{
    pool *memory = request->memory;
    benchmark_run done;
    if (!benchmark_measure(request, release, today, &done, error))
        return NULL;
    strings changed = {0};
    EACH (rejected, done.compared->rejections)
        if (rejected->case_name && rejected->fields.count)
            PUSH(memory, changed, rejected->case_name);
    strings_sort_unique(&changed);
    if (!changed.count || changed.count == today->program->cases.count)
        return done.compared;
    side again;
    strings_append(memory, &request->chosen.excludes, changed);
    if (!side_open_today(request, today, &again, error) ||
        !benchmark_measure(request, release, &again, &done, error))
        return NULL;
    PUSH(memory, done.compared->warnings,
         pool_format(memory, "not compared, as their work has changed since the release: %s",
                     text_some(memory, changed, 5)));
    return done.compared;
}

bool revisit_drift(revisit_question *asked, revisit_answer *reply, fault *error)
{
    benchmark_request *request = &asked->request;
    pool *memory = request->memory;
    top_settings *top = &asked->terms->top;
    if (!top->drift.since.given)
        return true;
    keep_how_to_measure(asked->terms, false);
    top->budget.relative = top->drift.relative;
    top->enforce.on = true;
    current_build build;
    repository git;
    side today;
    const char *name = NULL, *commit = NULL;
    if (!open_today(asked, &today, reply, error) || reply->is_left_out)
        return reply->is_left_out;
    if (!current_build_load(memory, request->project->build, NULL, (strings){0}, &build, error) ||
        !git_open(memory, build.source, &git, error) ||
        !(commit = release_of(&top->drift.since, &git, &name, error)))
        return false;
    if (text_is(commit, git.head) && !git.edited.count) {
        reply->problem = pool_format(memory, "HEAD is %s, so nothing has drifted yet", name);
        return true;
    }
    const char *stale =
        freshness_of_benchmark(memory, request->project, request->name, &request->command).stale;
    if (stale) {
        reply->compared = benchmark_refuse_stale(request, NULL, stale).compared;
        return true;
    }
    version release;
    side measured; /* its time limit starts once the release is built */
    if (!request->builder->open(request, commit, &release, error))
        return FAIL(error, "the release %s can't be compared with: %s", name, error->text);
    release.label = pool_format(memory, "%s (%.12s), under the drift budget", name, commit);
    return benchmark_open(request, &measured, error) &&
           (reply->compared = compare_with_release(request, &release, &measured, error));
}
