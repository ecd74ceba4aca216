#include "history/bisect.h"

#include "history/path.h"
#include "util/names.h"
#include "util/text.h"

#include <math.h>

/* Inside the range, the budget is this share of the least slowdown, so that one which only just
 * showed between the ends is not lost on the way. */
#define INNER_SHARE 0.75

enum { MOST_BROKEN_AT_AN_END = 10 };

typedef LIST(const compared_case *) suspects;

/* The commits that some cases can't be measured at. */
typedef struct detour {
    size_t at;
    const char *why;
    const struct detour *earlier;
} detour;

typedef struct {
    strings commits;
    size_t first, last;
    const detour *detours;
} span;

typedef struct {
    bisection *all;
    pool *memory;
    const char *benchmark;
    fault *error;
} searcher;

static bool search(const searcher *self, span part, suspects slower);

bool bisect_is_slower(const compared_case *row, double least)
{
    return row->verdict == VERDICT_FAIL ||
           (row->verdict == VERDICT_NOISY && row->relative_delta > least && row->low > 0);
}

static bool ask(const searcher *self, span part, suspects cases, bisect_answer *reply)
{
    bisection *all = self->all;
    bisect_question question = {part.commits.at[part.first], part.commits.at[part.last],
                                .least = cases.count ? INNER_SHARE * all->least : all->least,
                                .apart = part.last - part.first};
    EACH (row, cases)
        PUSH(self->memory, question.cases, (*row)->name);
    *reply = (bisect_answer){0};
    if (!all->ask(all->context, question, reply, self->error))
        return false;
    if (reply->broken && !strings_have(all->broken, reply->broken))
        PUSH(self->memory, all->broken, reply->broken);
    return true;
}

static names *rows_of(const searcher *self, const bisect_answer *reply)
{
    names *rows = names_new(self->memory);
    for (size_t i = 0; reply->compared && i < reply->compared->cases.count; i++) {
        const compared_case *row = &reply->compared->cases.at[i];
        if (verdict_is_class(row->verdict) && isfinite(row->relative_delta))
            names_add(rows, row->name, row);
    }
    return rows;
}

static void note(const searcher *self, bisect_kind kind, span part, const compared_case *row,
                 const char *reason)
{
    PUSH(self->memory, self->all->found,
         (bisect_finding){kind,
                          self->benchmark,
                          row->name,
                          part.commits.at[part.first],
                          {part.commits.at + part.first + 1, part.last - part.first, 0},
                          row->relative_delta,
                          kind == FOUND_DRIFT ? NULL : row,
                          reason});
}

/* Searches the branch that a merge brought in, and leaves in `slower` what that does not explain.
 */
static bool enter_branch(const searcher *self, const char *trunk, const char *tip, suspects *slower)
{
    const repository *git = self->all->git;
    fault unrelated;
    const char *fork =
        git_text(self->memory, git->top, STRINGS("merge-base", trunk, tip), &unrelated);
    span branch = {0};
    if (!fork || text_is(fork, tip))
        return true;
    bisect_answer reply;
    if (!path_between(git, fork, tip, &branch.commits, self->error))
        return false;
    branch.last = branch.commits.count - 1;
    if (!ask(self, branch, *slower, &reply))
        return false;
    const names *rows = rows_of(self, &reply);
    suspects inside = {0}, left = {0};
    EACH (each, *slower) {
        const compared_case *row = names_get(rows, (*each)->name);
        bool is_inside = row && bisect_is_slower(row, self->all->least);
        if (is_inside)
            PUSH(self->memory, inside, row);
        if (!is_inside || (*each)->relative_delta > 2 * row->relative_delta)
            PUSH(self->memory, left, *each);
    }
    *slower = left;
    return search(self, branch, inside);
}

static bool blame(const searcher *self, span part, suspects slower)
{
    const char *trunk = part.commits.at[part.first],
               *line = git_text(
                   self->memory, self->all->git->top,
                   STRINGS("rev-list", "--parents", "-1", part.commits.at[part.last], "--"),
                   self->error);
    strings parents = text_split(self->memory, line ? line : "", " ");
    for (size_t i = 1; i < parents.count && slower.count; i++)
        if (!text_is(parents.at[i], trunk) && !enter_branch(self, trunk, parents.at[i], &slower))
            return false;
    EACH (row, slower)
        note(self, bisect_is_slower(*row, self->all->least) ? FOUND_CULPRIT : FOUND_DRIFT, part,
             *row, NULL);
    return line != NULL;
}

static const detour *detour_at(span part, size_t at)
{
    const detour *each = part.detours;
    while (each && each->at != at)
        each = each->earlier;
    return each;
}

/* Broken commits come in runs, so this tries ever further from the middle before it tries them all.
 * 0 if none is left. */
static size_t middle_of(span part)
{
    size_t middle = (part.first + part.last) / 2, width = part.last - part.first;
    for (int is_thorough = 0; is_thorough < 2; is_thorough++) {
        for (size_t away = 0; away < width; away = is_thorough ? away + 1 : 2 * away + 1) {
            if (middle + away < part.last && middle + away > part.first &&
                !detour_at(part, middle + away))
                return middle + away;
            if (middle > part.first + away && !detour_at(part, middle - away))
                return middle - away;
        }
    }
    return 0;
}

static bool leans_slower(const searcher *self, const compared_case *row)
{
    return row->verdict != VERDICT_PASS && row->relative_delta > INNER_SHARE * self->all->least;
}

static bool search(const searcher *self, span part, suspects slower)
{
    if (!slower.count)
        return true;
    if (part.last == part.first + 1)
        return blame(self, part, slower);
    size_t middle = middle_of(part);
    if (!middle) {
        EACH (row, slower)
            note(self, bisect_is_slower(*row, self->all->least) ? FOUND_RANGE : FOUND_DRIFT, part,
                 *row, detour_at(part, part.first + 1)->why);
        return true;
    }
    span halves[] = {{part.commits, part.first, middle, part.detours},
                     {part.commits, middle, part.last, part.detours}};
    bisect_answer replies[2] = {{0}, {0}};
    if (!ask(self, halves[0], slower, &replies[0]) ||
        (replies[0].compared && !ask(self, halves[1], slower, &replies[1])))
        return false;
    const names *rows[] = {rows_of(self, &replies[0]), rows_of(self, &replies[1])};
    suspects inside[2] = {{0}, {0}}, unmeasured = {0};
    EACH (each, slower) {
        const compared_case *found[] = {names_get(rows[0], (*each)->name),
                                        names_get(rows[1], (*each)->name)};
        if (!found[0] || !found[1]) {
            PUSH(self->memory, unmeasured, *each);
            continue;
        }
        for (size_t half = 0; half < 2; half++)
            if (leans_slower(self, found[half]))
                PUSH(self->memory, inside[half], found[half]);
        if (!leans_slower(self, found[0]) && !leans_slower(self, found[1]))
            note(self, FOUND_DRIFT, part, *each, NULL);
    }
    const char *why = replies[0].problem ? replies[0].problem : replies[1].problem;
    detour around = {middle,
                     why ? why
                         : pool_format(self->memory, "the case fails or does other work at %.12s",
                                       part.commits.at[middle]),
                     part.detours};
    part.detours = &around;
    return search(self, halves[0], inside[0]) && search(self, halves[1], inside[1]) &&
           search(self, part, unmeasured);
}

/* One finding for all the small changes of a case. Those too small to have been followed count too,
 * since they are what is left of the change between the ends. */
static void join_drift(const searcher *self, span whole_span, const compared_case *end)
{
    bisection *all = self->all;
    double explained = 1, followed = 1;
    bisect_finding joined = {FOUND_DRIFT, self->benchmark, end->name, NULL, {0}, 0, NULL, NULL};
    const char **first = NULL, **after = NULL;
    size_t kept = 0;
    strings line = whole_span.commits;
    EACH (each, all->found) {
        bool is_own = each->benchmark == self->benchmark && text_is(each->case_name, end->name);
        if (is_own)
            *(each->kind == FOUND_DRIFT ? &followed : &explained) *= 1 + each->change;
        if (!is_own || each->kind != FOUND_DRIFT) {
            all->found.at[kept++] = *each;
            continue;
        }
        for (size_t i = 0; i < line.count; i++) {
            if (text_is(line.at[i], each->before) && (!first || line.at + i + 1 < first))
                first = line.at + i + 1;
            if (text_is(line.at[i], each->commits.at[each->commits.count - 1]) &&
                (!after || line.at + i + 1 > after))
                after = line.at + i + 1;
        }
    }
    all->found.count = kept;
    joined.change = fmax(followed, (1 + end->relative_delta) / explained) - 1;
    if (followed == 1 && joined.change < all->least + 0.1 * end->relative_delta)
        return;
    if (!first || !after || after <= first) {
        first = line.at + whole_span.first + 1;
        after = line.at + whole_span.last + 1;
    }
    joined.before = first[-1];
    joined.commits = (strings){first, (size_t)(after - first), 0};
    PUSH(self->memory, all->found, joined);
}

/* An end that does not build gives way to its neighbour. */
static bool ask_ends(const searcher *self, span *part, bisect_answer *reply)
{
    for (size_t tries = 0;; tries++) {
        if (!ask(self, *part, (suspects){0}, reply))
            return false;
        if (!reply->broken || tries == MOST_BROKEN_AT_AN_END || part->last == part->first + 1)
            return true;
        bool is_first = text_is(reply->broken, part->commits.at[part->first]);
        part->first += is_first;
        part->last -= !is_first;
        PUSH(self->memory, self->all->warnings,
             pool_format(self->memory, "%.12s does not build, so the search %s at %.12s",
                         reply->broken, is_first ? "starts" : "ends",
                         part->commits.at[is_first ? part->first : part->last]));
    }
}

bool bisect_search(bisection *self, const char *benchmark, strings commits, fault *error)
{
    pool *memory = self->git->memory;
    searcher own = {self, memory, benchmark, error};
    span part = {commits, 0, commits.count - 1, NULL};
    bisect_answer reply;
    if (!ask_ends(&own, &part, &reply))
        return false;
    if (!reply.compared) {
        if (!reply.has_no_case)
            PUSH(memory, self->warnings,
                 pool_format(memory, "%s was not searched: %s", benchmark, reply.problem));
        return true;
    }
    suspects slower = {0};
    strings unmeasured = {0};
    const names *rows = rows_of(&own, &reply);
    EACH (row, reply.compared->cases) {
        if (!names_get(rows, row->name))
            PUSH(memory, unmeasured, row->name);
        else if (bisect_is_slower(row, self->least))
            PUSH(memory, slower, row);
    }
    if (unmeasured.count)
        PUSH(memory, self->warnings,
             pool_format(memory, "%s: not searched, as it fails or does other work at an end: %s",
                         benchmark, text_some(memory, unmeasured, 5)));
    if (unmeasured.count < reply.compared->cases.count)
        PUSH(memory, self->ends, reply.compared);
    if (!search(&own, part, slower))
        return false;
    EACH (row, slower)
        join_drift(&own, part, *row);
    return true;
}
