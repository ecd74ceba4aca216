#include "run/job.h"

#include "measure/alone.h"
#include "results/document.h"
#include "results/mask.h"
#include "run/benchmark.h"
#include "run/between.h"
#include "run/budgets.h"
#include "run/paired.h"
#include "util/globs.h"
#include "util/text.h"

/* A past commit gets no verdict, only an estimate that is about this good. */
#define PAST_PRECISION 0.02
#define PAST_TIME_LIMIT_US 2e6
#define NO_BUDGET 1e3

/* A search comes back to its commits. */
enum { KEPT_FOR_A_SEARCH = 16 };

typedef struct {
    pool *memory;
    benchmark_request request;
    contract *terms; /* the request's */
    base_request where;
    const char *const *commits;
    cJSON *reply;
    fault *error;
} job;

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
    EACH (rule, terms->rules) {
        case_settings *own = &rule->settings;
        own->budget.relative = own->drift.relative;
        *own = (case_settings){.run = own->run,
                               .budget = own->budget,
                               .dims = own->dims,
                               .optional = own->optional,
                               .was = own->was};
        if (!with_metrics)
            rule->metrics.count = 0;
    }
}

static bool excuse(job *self, const char *why)
{
    json_put_text(self->reply, "excuse", why);
    return true;
}

/* Null if there is nothing more to do, and then `*is_done` is false for an error. */
static bench_program *open_program(job *self, bool *is_done)
{
    bench_program *program = benchmark_open(self->memory, &self->request, self->error);
    *is_done = program != NULL;
    if (program && !program->cases.count)
        json_put_bool(self->reply, "left_out", true);
    if (program)
        program_rest(program);
    return program && program->cases.count ? program : NULL;
}

/* False with `*is_done` for a commit that does not build. */
static bool open_commit(job *self, const char *commit, base_side *side, bool *is_done)
{
    self->where.against = commit;
    bool is_open = base_find(self->memory, &self->where, self->request.name, side, self->error);
    self->where.shared = side->base.build.current;
    *is_done = !is_open && side->base.build.is_broken;
    if (*is_done) {
        json_put_text(self->reply, "broken", commit);
        excuse(self, pool_format(self->memory, "%.12s does not build; the logs are in %s", commit,
                                 side->base.build.folder));
    }
    return is_open;
}

static compare_request request_for(const job *self)
{
    return (compare_request){
        .terms = self->terms, .name = self->request.name, .chosen = self->request.chosen};
}

static void put_manifest(job *self, const run_result *result)
{
    json_put(self->reply, "manifest",
             json_new_copy(masked(manifest_to_json(self->memory, result))));
}

static bool put_comparison(job *self, const comparison *compared)
{
    json_put(self->reply, "comparison",
             json_new_copy(masked(comparison_to_json(self->memory, compared))));
    return true;
}

static const run_result *result_now(const job *self, const bench_program *program)
{
    return program_result(program, provenance_head(self->memory, &program->built));
}

static bool do_alone(job *self)
{
    bool is_done = false;
    bench_program *program = open_program(self, &is_done);
    if (!program || !alone_measure(program, NULL, self->error))
        return !program && is_done;
    put_manifest(self, result_now(self, program));
    return true;
}

static bool do_past(job *self)
{
    keep_how_to_measure(self->terms, true);
    self->terms->overrides.budget.relative = given_as(NO_BUDGET);
    run_settings *run = &self->terms->top.run;
    run->precision = run->precision.given ? run->precision : given_as(PAST_PRECISION);
    run->time_limit = run->time_limit.given ? run->time_limit : given_as(PAST_TIME_LIMIT_US);
    bool is_done = false;
    base_side side;
    bench_program *program = NULL;
    if (!open_commit(self, self->commits[OLD], &side, &is_done) ||
        !(program = open_program(self, &is_done)))
        return is_done;
    compare_request asked = request_for(self);
    strings used = {0};
    if (!run_beside_base(&side, program, NULL, &asked, &used, self->error))
        return excuse(self, self->error->text);
    if (!asked.runs[OLD])
        return excuse(self, text_join(self->memory, asked.notes, "; "));
    asked.runs[NEW] = result_now(self, program);
    put_manifest(self, asked.runs[OLD]);
    return put_comparison(self, compare_runs(self->memory, &asked));
}

static bool do_between(job *self)
{
    keep_how_to_measure(self->terms, false);
    self->terms->overrides.budget.absolute = given_as(0);
    self->where.kept = KEPT_FOR_A_SEARCH;
    bool is_done = false;
    base_side sides[SIDES];
    bench_program *program = open_program(self, &is_done);
    if (!program || !open_commit(self, self->commits[OLD], &sides[OLD], &is_done) ||
        !open_commit(self, self->commits[NEW], &sides[NEW], &is_done))
        return is_done;
    const comparison *compared =
        between_commits(sides, program, request_for(self), self->request.explain, self->error);
    return compared ? put_comparison(self, compared) : excuse(self, self->error->text);
}

static const char *release_of(const job *self, const repository *git, const char **name)
{
    const setting *since = &self->terms->top.drift.since;
    *name = since->text;
    if (is_glob(since->text))
        *name = git_text(self->memory, git->top,
                         STRINGS("describe", "--tags", "--abbrev=0",
                                 pool_format(self->memory, "--match=%s", since->text)),
                         self->error);
    const char *commit = *name ? git_commit(git, *name, self->error) : NULL;
    if (!commit)
        fault_set(self->error, since->at,
                  is_glob(since->text) ? "HEAD has no tag like '%s' behind it; %s"
                                       : "git knows no revision '%s'; %s",
                  since->text,
                  git->is_shallow ? "this clone is shallow, so " FETCH_ADVICE
                                  : "check its spelling, or run `git fetch --tags`");
    return commit;
}

/* A case whose work has changed since the release can't be compared, and must not fail the check
 * until the next one. So the benchmark is judged again without such cases. */
static bool judge_drift(job *self, bench_program *program)
{
    pool *memory = self->memory;
    benchmark_run done;
    if (!benchmark_measure(&self->request, program, &done, self->error))
        return false;
    strings changed = {0};
    EACH (rejected, done.compared->rejections)
        if (rejected->case_name && rejected->fields.count)
            PUSH(memory, changed, rejected->case_name);
    strings_sort_unique(&changed);
    if (!changed.count || changed.count == program->cases.count)
        return put_comparison(self, done.compared);
    program_rest(program);
    strings_append(memory, &self->request.chosen.excludes, changed);
    if (!(program = benchmark_open(memory, &self->request, self->error)) ||
        !benchmark_measure(&self->request, program, &done, self->error))
        return false;
    PUSH(memory, done.compared->warnings,
         pool_format(memory, "not compared, as their work has changed since the release: %s",
                     text_some(memory, changed, 5)));
    return put_comparison(self, done.compared);
}

static bool do_drift(job *self)
{
    pool *memory = self->memory;
    top_settings *top = &self->terms->top;
    if (!top->drift.since.given)
        return true;
    keep_how_to_measure(self->terms, false);
    top->budget.relative = top->drift.relative;
    top->enforce.on = true;
    bool is_done = false;
    current_build build;
    repository git;
    const char *name = NULL, *commit = NULL;
    bench_program *program = open_program(self, &is_done);
    if (!program)
        return is_done;
    if (!current_build_load(memory, self->where.build, NULL, (strings){0}, &build, self->error) ||
        !git_open(memory, build.source, &git, self->error) ||
        !(commit = release_of(self, &git, &name)))
        return false;
    if (text_is(commit, git.head) && !git.edited.count)
        return excuse(self, pool_format(memory, "HEAD is %s, so nothing has drifted yet", name));
    base_side side;
    if (!open_commit(self, commit, &side, &is_done))
        return FAIL(self->error, "the release %s can't be compared with: %s", name,
                    self->error->text);
    side.base.label = pool_format(memory, "%s (%.12s), under the drift budget", name, commit);
    self->request.base = &side;
    return (program = benchmark_open(memory, &self->request, self->error)) &&
           judge_drift(self, program);
}

const char *job_do(pool *memory, const char *name, benchmark_request request,
                   const char *const commits[SIDES], fault *error)
{
    static const struct {
        const char *name;
        bool (*run)(job *self);
    } jobs[] = {
        {"alone", do_alone}, {"past", do_past}, {"between", do_between}, {"drift", do_drift}};
    if (text_is(name, "budgets")) {
        bench_program *program = benchmark_open(memory, &request, error);
        return !program ? NULL : program->cases.count ? budgets_find(&request, program, error) : "";
    }
    for (size_t i = 0; i < COUNT(jobs) && request.cmake; i++) {
        if (!text_is(name, jobs[i].name))
            continue;
        job self = {memory,         request, (contract *)request.terms,
                    *request.cmake, commits, document_new(memory),
                    error};
        self.where.is_exact = true;
        self.request.cmake = &self.where;
        return jobs[i].run(&self) ? json_print(memory, self.reply) : NULL;
    }
    fault_set(error, (place){0}, "there is no job '%s' for this benchmark", name);
    return NULL;
}
