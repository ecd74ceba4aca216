#include "history/stored.h"

#include "history/remote.h"
#include "history/timeline.h"
#include "util/names.h"
#include "util/text.h"

#include <math.h>

/* A benchmark on one machine, in one configuration. New flags or a new compiler carry its trends
 * on, since the step that they make is of interest. Several toolchains at the same commits are jobs
 * of a matrix, though, and then each has trends of its own. */
typedef struct {
    size_t commits, doubled;
    const placed_run *last;
    bool is_last_doubled;
} track;

enum { DOUBLED_IN_A_MATRIX = 3 };

typedef struct {
    pool *memory;
    history *into;
    names *tracks, *trends;
    names *columns; /* the trend of each value, for a track and a file of names */
} sorter;

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static const char *track_key(pool *memory, const run_record *run, const char *configuration)
{
    return pool_format(memory, "%s\n%s\n%s", run->benchmark, or_empty(run->machine),
                       or_empty(configuration));
}

static track *track_of(sorter *self, const run_record *run)
{
    const char *id = track_key(self->memory, run, run->configuration);
    if (!names_get(self->tracks, id))
        names_add(self->tracks, id, pool_alloc(self->memory, 1, sizeof(track)));
    return names_get(self->tracks, id);
}

static void count_toolchains(track *self, const placed_run *placed)
{
    if (placed->run->is_paired)
        return;
    bool is_new = !self->last || self->last->commit != placed->commit;
    if (is_new) {
        self->commits++;
        self->is_last_doubled = false;
    } else if (!self->is_last_doubled &&
               !text_is(self->last->run->toolchain, placed->run->toolchain)) {
        self->doubled++;
        self->is_last_doubled = true;
    }
    self->last = placed;
}

static const char *configuration_of(sorter *self, const run_record *run)
{
    const track *own = track_of(self, run);
    bool is_matrix =
        own->doubled >= DOUBLED_IN_A_MATRIX || (own->doubled && 2 * own->doubled >= own->commits);
    return is_matrix && run->toolchain ? pool_format(self->memory, "%s, toolchain %.6s",
                                                     or_empty(run->configuration), run->toolchain)
                                       : run->configuration;
}

static trend *trend_of(sorter *self, const run_record *run, const char *configuration,
                       const figure *name)
{
    pool *memory = self->memory;
    const char *id = pool_format(memory, "%s\n%s\n%s\n%s", track_key(memory, run, configuration),
                                 name->of.name, or_empty(name->of.unit), name->case_name);
    trend *found = names_get(self->trends, id);
    if (!found) {
        found = pool_alloc(memory, 1, sizeof *found);
        *found =
            (trend){.name = pool_format(
                        memory, text_is(name->of.name, time_metric.name) ? "%s/%s" : "%s/%s: %s",
                        run->benchmark, name->case_name, name->of.name),
                    .benchmark = run->benchmark,
                    .case_name = name->case_name,
                    .machine = run->machine,
                    .configuration = configuration,
                    .of = name->of};
        names_add(self->trends, id, found);
    }
    found->of.exact &= name->of.exact;
    found->of.higher_is_better = name->of.higher_is_better;
    return found;
}

static void add_run(sorter *self, const placed_run *placed)
{
    pool *memory = self->memory;
    const run_record *run = placed->run;
    const char *configuration = configuration_of(self, run),
               *id = pool_format(memory, "%s\n%s", track_key(memory, run, configuration),
                                 run->names_path);
    trend **columns = names_get(self->columns, id);
    if (!columns) {
        columns = pool_alloc(memory, run->names.count, sizeof(trend *));
        for (size_t i = 0; i < run->names.count; i++)
            columns[i] = trend_of(self, run, configuration, &run->names.at[i]);
        names_add(self->columns, id, columns);
    }
    for (size_t i = 0; i < run->values.count; i++) {
        if (isnan(run->values.at[i]))
            continue;
        if (!columns[i]->points.count)
            PUSH(memory, self->into->trends, columns[i]);
        PUSH(memory, columns[i]->points,
             (trend_point){run->values.at[i], placed->commit, run->is_paired});
    }
}

bool history_from_store(const history_store *store, const char *revision, history *into,
                        fault *error)
{
    pool *memory = store->memory;
    run_records runs = {0};
    placed_runs placed = {0};
    if (!runs_load(store, &runs, &into->warnings, error) ||
        !timeline_place(store, revision, runs, into, &placed, error))
        return false;
    sorter self = {memory, into, names_new(memory), names_new(memory), names_new(memory)};
    EACH (each, placed)
        count_toolchains(track_of(&self, each->run), each);
    EACH (each, placed)
        add_run(&self, each);
    into->commit_url = remote_commit_url(store);
    if (into->trends.count)
        return true;
    return into->warnings.count
               ? FAIL(error, "there is nothing to show: %s",
                      text_join(memory, into->warnings, "\n"))
               : FAIL(error, "this clone has no history. `git clone` leaves it behind, so get it "
                             "with `--fetch origin`; or start one with `myelin history add` or "
                             "`myelin history fill`");
}
