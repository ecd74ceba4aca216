#include "plan/fill.h"

#include "util/names.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

/* The current build's side of one benchmark. */
typedef struct {
    const ctest_test *test;
    run_record now;         /* its times, which a commit's are in proportion to */
    names *known;           /* the commits that have been measured in all of these cases */
    const run_record *link; /* the latest earlier measurement of this kind, until it is used */
} anchor;

static names *times_of(pool *memory, const run_record *run)
{
    names *times = names_new(memory);
    for (size_t i = 0; i < run->names.count; i++)
        if (text_is(run->names.at[i].of.name, time_metric.name))
            names_add(times, run->names.at[i].case_name, &run->values.at[i]);
    return times;
}

static void look_back(const filling *self, anchor *from, run_records runs)
{
    pool *memory = self->tests->memory;
    from->known = names_new(memory);
    EACH (run, runs) {
        if (!run->is_paired || !text_is(run->benchmark, from->now.benchmark) ||
            !text_is(run->machine, from->now.machine) ||
            !text_is(run->configuration, from->now.configuration))
            continue;
        pool *scratch = pool_new();
        const names *times = times_of(scratch, run);
        size_t shared = 0;
        EACH (name, from->now.names)
            shared += names_get(times, name->case_name) != NULL;
        pool_free(scratch);
        if (shared == from->now.names.count)
            names_add(from->known, run->commit.id, run);
        commit_facts facts;
        if (shared && (!from->link || run->commit.seconds > from->link->commit.seconds) &&
            store_find_commit(self->store, run->commit.id, &facts))
            from->link = run;
    }
}

static bool set_anchor(const filling *self, const ctest_test *test, anchor *made, fault *error)
{
    pool *memory = self->tests->memory;
    revisit_answer reply;
    *made = (anchor){.test = test};
    if (!suite_ask(memory, self->tests, test, (suite_question){.ask = revisit_alone}, &reply,
                   error))
        return false;
    strings left_out = {0};
    run_record all = reply.result ? record_of_run(memory, suite_name(test), reply.result, &left_out)
                                  : (run_record){0};
    if (left_out.count)
        self->say("%s: the current build gives no time for %s", suite_name(test),
                  text_some(memory, left_out, 5));
    made->now = all;
    made->now.names = (figures){0};
    made->now.values = (doubles){0};
    for (size_t i = 0; i < all.names.count; i++) {
        if (text_is(all.names.at[i].of.name, time_metric.name)) {
            PUSH(memory, made->now.names, all.names.at[i]);
            PUSH(memory, made->now.values, all.values.at[i]);
        }
    }
    return true;
}

/* `*ratios` leads from a case to its time now, over its time at the commit. */
static bool measure(pool *memory, const filling *self, const anchor *from, const char *commit,
                    revisit_answer *reply, names **ratios, fault *error)
{
    *ratios = names_new(memory);
    if (!suite_ask(memory, self->tests, from->test,
                   (suite_question){revisit_past, .commits = {commit}}, reply, error))
        return false;
    for (size_t i = 0; reply->compared && i < reply->compared->cases.count; i++) {
        const compared_case *row = &reply->compared->cases.at[i];
        double *ratio = pool_alloc(memory, 1, sizeof *ratio);
        *ratio = 1 + row->relative_delta;
        if (verdict_is_class(row->verdict) && isfinite(*ratio) && *ratio > 0)
            names_add(*ratios, row->name, ratio);
    }
    return true;
}

/* An earlier fill had another build, or the machine at another speed. Measuring one of its commits
 * again puts both on one scale. */
static bool tie_to_earlier(pool *memory, const filling *self, anchor *from, fault *error)
{
    revisit_answer reply;
    names *ratios = NULL;
    if (!measure(memory, self, from, from->link->commit.id, &reply, &ratios, error))
        return false;
    const names *stored = times_of(memory, from->link);
    for (size_t i = 0; i < from->now.names.count; i++) {
        const double *then = names_get(stored, from->now.names.at[i].case_name),
                     *ratio = names_get(ratios, from->now.names.at[i].case_name);
        if (then && ratio && isfinite(*then))
            from->now.values.at[i] = *then * *ratio;
    }
    from->link = NULL;
    return true;
}

/* A case that the commit lacks gets an empty value, so that it is not tried again. */
static run_record record_for(pool *memory, const anchor *from, const run_result *old,
                             const names *ratios)
{
    run_record made = from->now;
    made.is_paired = true;
    made.names = (figures){0};
    made.values = (doubles){0};
    for (size_t i = 0; i < from->now.names.count; i++) {
        const double *ratio = names_get(ratios, from->now.names.at[i].case_name);
        PUSH(memory, made.names, from->now.names.at[i]);
        PUSH(memory, made.values, ratio ? from->now.values.at[i] / *ratio : NAN);
    }
    strings left_out = {0};
    run_record own = record_of_run(memory, from->now.benchmark, old, &left_out);
    for (size_t i = 0; i < own.names.count; i++) {
        if (!text_is(own.names.at[i].of.name, time_metric.name) &&
            names_get(ratios, own.names.at[i].case_name)) {
            PUSH(memory, made.names, own.names.at[i]);
            PUSH(memory, made.values, own.values.at[i]);
        }
    }
    return made;
}

static bool add_record(pool *memory, filling *self, anchor *from, commit_facts commit,
                       record_files *files, fault *error)
{
    revisit_answer reply;
    names *ratios = NULL;
    if ((from->link && !tie_to_earlier(memory, self, from, error)) ||
        !measure(memory, self, from, commit.id, &reply, &ratios, error))
        return false;
    run_record made =
        reply.result ? record_for(memory, from, reply.result, ratios) : (run_record){0};
    bool has_value = false;
    EACH (value, made.values)
        has_value |= isfinite(*value);
    made.commit = commit;
    if (has_value) {
        record_write(memory, &made, files);
        return true;
    }
    const char *why =
                   reply.problem ? reply.problem : "none of its cases can be compared with today's",
               *line = reply.broken
                           ? pool_format(self->tests->memory, "%.12s does not build", commit.id)
                           : pool_format(self->tests->memory, "%.12s: %s can't be measured: %.*s",
                                         commit.id, suite_name(from->test), (int)strcspn(why, "\n"),
                                         why);
    self->say("%s", reply.broken ? why : line);
    if (!strings_have(self->missed, line))
        PUSH(self->tests->memory, self->missed, line);
    return true;
}

typedef LIST(anchor) anchors;

static bool fill_commit(pool *memory, filling *self, anchors all, size_t index, fault *error)
{
    commit_facts commit = {.id = self->commits.at[index], .seconds = NAN};
    record_files files = {0};
    size_t tried = 0, fresh = 0;
    EACH (from, all) {
        if (names_get(from->known, commit.id))
            continue;
        if (!tried++ && store_find_commit(self->store, commit.id, &commit))
            self->say("[%zu/%zu] %.12s %s", index + 1, self->commits.count, commit.id,
                      commit.subject ? commit.subject : "");
        if (!add_record(memory, self, from, commit, &files, error))
            return false;
    }
    self->known += !files.count && tried < all.count;
    self->added += files.count > 0;
    return !files.count || store_add(self->store, files, &fresh, error);
}

bool fill_history(filling *self, fault *error)
{
    pool *memory = self->tests->memory;
    run_records runs = {0};
    strings warnings = {0};
    anchors all = {0};
    if (!runs_load(self->store, &runs, &warnings, error))
        return false;
    EACH (test, self->tests->tests) {
        anchor made;
        if (!set_anchor(self, test, &made, error))
            return false;
        if (!made.now.names.count)
            continue;
        look_back(self, &made, runs);
        PUSH(memory, all, made);
    }
    bool is_going = all.count || FAIL(error, "the current build has no case to measure%s",
                                      self->tests->filters.count ? " that --filter matches" : "");
    for (size_t i = 0; is_going && i < self->commits.count; i++) {
        pool *scratch = pool_new();
        is_going = fill_commit(scratch, self, all, i, error);
        pool_free(scratch);
    }
    return is_going;
}
