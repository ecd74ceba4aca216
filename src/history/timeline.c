#include "history/timeline.h"

#include "util/names.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct {
    commit_facts facts;
    bool is_on_line;
    size_t position; /* on the line from 1, or of the line's commit that it follows */
    size_t depth;    /* how many recorded commits off the line lead up to it, itself included */
    double latest;   /* of the times of it and those before it */
    const char *first_run;
    bool is_placed, is_tree_shared;
} stop;

typedef struct {
    pool *memory;
    const history_store *store;
    LIST(stop) line;
    names *by_id, *by_tree;
    names *reachable; /* null until it is needed */
    strings strays, elsewhere;
} planner;

static bool read_line(planner *self, const char *tip, fault *error)
{
    const char *text = git_text(self->memory, self->store->folder,
                                STRINGS("log", "--first-parent", "--reverse", "--no-show-signature",
                                        "--format=%H %T %ct", tip, "--"),
                                error);
    strings words = text_split(self->memory, text ? text : "", " \n");
    double latest = 0;
    for (size_t i = 0; i + 2 < words.count; i += 3) {
        double seconds = strtod(words.at[i + 2], NULL);
        latest = fmax(latest, seconds);
        PUSH(self->memory, self->line,
             (stop){{.id = words.at[i], .tree = words.at[i + 1], .seconds = seconds},
                    true,
                    i / 3 + 1,
                    .latest = latest,
                    .is_placed = true});
    }
    EACH (each, self->line) {
        names_add(self->by_id, each->facts.id, each);
        if (!names_add(self->by_tree, each->facts.tree, each))
            ((stop *)names_get(self->by_tree, each->facts.tree))->is_tree_shared = true;
    }
    return text != NULL;
}

static bool find_reachable(planner *self, fault *error)
{
    const char *text = self->line.count
                           ? git_text(self->memory, self->store->folder,
                                      STRINGS("rev-list", "--branches", "--remotes",
                                              self->line.at[self->line.count - 1].facts.id, "--"),
                                      error)
                           : "";
    self->reachable = names_of(self->memory, text_split(self->memory, text ? text : "", "\n"));
    return text != NULL;
}

/* Null for a commit of another branch. */
static stop *stop_off_line(planner *self, const run_record *run)
{
    const char *brief = pool_format(self->memory, "%.12s", run->commit.id);
    if (names_get(self->reachable, run->commit.id)) {
        PUSH(self->memory, self->elsewhere, brief);
        return NULL;
    }
    /* A commit that was only reworded has the same files. */
    stop *found = run->commit.tree && !self->store->is_shallow
                      ? names_get(self->by_tree, run->commit.tree)
                      : NULL;
    if (!found || found->is_tree_shared) {
        found = pool_alloc(self->memory, 1, sizeof *found);
        *found = (stop){.facts = run->commit};
        PUSH(self->memory, self->strays, brief);
    }
    names_add(self->by_id, run->commit.id, found);
    return found;
}

static stop *parent_of(const planner *self, const stop *child)
{
    return child->facts.parent ? names_get(self->by_id, child->facts.parent) : NULL;
}

/* After the line's older commits, and never before its own parent. */
static void place_stray(const planner *self, stop *stray)
{
    pool *scratch = pool_new();
    LIST(stop *) chain = {0};
    for (stop *each = stray; each && !each->is_placed; each = parent_of(self, each)) {
        each->is_placed = true;
        PUSH(scratch, chain, each);
    }
    while (chain.count) {
        stop *each = chain.at[--chain.count];
        const stop *parent = parent_of(self, each);
        each->latest = fmax(each->facts.seconds, parent ? parent->latest : NAN);
        each->depth = parent ? parent->depth + 1 : 1;
        size_t low = parent ? parent->position : 0, high = self->line.count;
        while (low < high) {
            size_t middle = (low + high) / 2;
            if (self->line.at[middle].latest >= each->latest)
                high = middle;
            else
                low = middle + 1;
        }
        each->position = low;
        each->latest = isnan(each->latest) ? INFINITY : each->latest;
    }
    pool_free(scratch);
}

typedef struct {
    const run_record *run;
    stop *at;
} visit;

static int oldest_first(const void *left, const void *right)
{
    const stop *a = ((const visit *)left)->at, *b = ((const visit *)right)->at;
    double order[][2] = {{(double)a->position, (double)b->position},
                         {!a->is_on_line, !b->is_on_line},
                         {a->latest, b->latest},
                         {(double)a->depth, (double)b->depth}};
    for (size_t i = 0; i < COUNT(order); i++)
        if (order[i][0] != order[i][1])
            return order[i][0] < order[i][1] ? -1 : 1;
    int by_run = strcmp(a->first_run, b->first_run);
    return by_run ? by_run : strcmp(a->facts.id, b->facts.id);
}

static const char *date_of(pool *memory, double seconds)
{
    char text[32];
    time_t moment = seconds >= 0 && seconds < 1e11 ? (time_t)seconds : -1;
    struct tm parts;
    return moment >= 0 && strftime(text, sizeof text, "%F", gmtime_r(&moment, &parts))
               ? pool_copy(memory, text)
               : NULL;
}

static void add_warnings(planner *self, history *into)
{
    pool *memory = self->memory;
    strings_sort_unique(&self->elsewhere);
    if (self->elsewhere.count)
        PUSH(memory, into->warnings,
             pool_format(memory,
                         "the runs of %s are left out, as they are not among this revision's first "
                         "parents; `myelin history show BRANCH` shows another branch's",
                         text_some(memory, self->elsewhere, 3)));
    if (self->strays.count)
        PUSH(memory, into->warnings,
             pool_format(
                 memory,
                 self->store->is_shallow
                     ? "this clone is shallow and lacks %s, so those runs are placed by "
                       "their recorded dates and parents; to be sure of the order, " FETCH_ADVICE
                     : "no branch here has %s, so those runs are placed by their recorded "
                       "dates and parents. Run `git fetch`; if the branch was rewritten, "
                       "`myelin history fill` measures its new commits",
                 text_some(memory, self->strays, 3)));
}

bool timeline_place(const history_store *store, const char *revision, run_records runs,
                    history *into, placed_runs *placed, fault *error)
{
    pool *memory = store->memory;
    planner self = {memory, store, .by_id = names_new(memory), .by_tree = names_new(memory)};
    commit_facts tip;
    if (store_find_commit(store, revision ? revision : "HEAD", &tip)
            ? !read_line(&self, tip.id, error)
            : revision && !FAIL(error, "git knows no revision '%s'", revision))
        return false;
    LIST(visit) visits = {0};
    EACH (run, runs) {
        stop *at = names_get(self.by_id, run->commit.id);
        if (!at && !self.reachable && !find_reachable(&self, error))
            return false;
        if (!at && !(at = stop_off_line(&self, run)))
            continue;
        const char *when = run->timestamp ? run->timestamp : "";
        at->first_run = at->first_run && strcmp(at->first_run, when) < 0 ? at->first_run : when;
        at->facts.subject = at->facts.subject ? at->facts.subject : run->commit.subject;
        PUSH(memory, visits, (visit){run, at});
    }
    EACH (each, visits)
        place_stray(&self, each->at);
    if (visits.count)
        qsort(visits.at, visits.count, sizeof *visits.at, oldest_first);
    EACH (each, visits) {
        const commit_facts *facts = &each->at->facts;
        if (each == visits.at || each[-1].at != each->at)
            PUSH(memory, into->commits,
                 (history_commit){facts->id, date_of(memory, facts->seconds), facts->subject});
        PUSH(memory, *placed, (placed_run){each->run, (uint32_t)into->commits.count - 1});
    }
    add_warnings(&self, into);
    return true;
}
