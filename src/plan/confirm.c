#include "plan/confirm.h"

#include "judge/doubts.h"
#include "judge/overall.h"
#include "os/deadline.h"
#include "plan/outside.h"
#include "plan/paired.h"
#include "util/text.h"

#include <string.h>

static bool overall_is_in_question(const comparison *stored)
{
    return geometric_mean_is_held(&stored->overall) && stored->overall.verdict != VERDICT_PASS;
}

bool confirm_is_wanted(pool *memory, const comparison *stored, const compared_case *row)
{
    bool is_part = verdict_is_class(row->verdict) && overall_is_in_question(stored);
    return row->verdict == VERDICT_FAIL || row->is_by_total || is_part ||
           (stored->strict && row->verdict == VERDICT_NOISY &&
            doubt_is_there(memory, stored, RULE_UNBOUNDED, row->name));
}

static const char *commit_of(const run_result *baseline, fault *error)
{
    const cJSON *git = json_get(baseline->provenance, "git");
    const char *commit = json_text(git, "commit");
    if (!commit || !*commit || commit[strspn(commit, "0123456789abcdef")])
        fault_set(error, (place){0}, "the baseline names no commit");
    else if (!cJSON_IsFalse(json_get(git, "dirty")))
        fault_set(
            error, (place){0},
            "the baseline was measured with uncommitted changes; commit, build and accept again");
    else if (!json_get(baseline->provenance, OUTSIDE_KEY))
        fault_set(error, (place){0},
                  "the baseline does not record its outside libraries; accept a new one");
    else
        return commit;
    return NULL;
}

/* Both sides would get today's input and libraries, and hide what those cost. */
static bool check_is_baseline(pool *memory, const side *old, const run_result *baseline,
                              fault *error)
{
    if (old->has_new_files)
        return FAIL(error, "the input has changed since the baseline: %s",
                    text_some(memory, old->changed_input, 5));
    const current_build *current = old->tree->current;
    strings changed = outside_changes(
        memory, json_get(baseline->provenance, OUTSIDE_KEY),
        outside_describe(old->program, old->build_folder, current->folder, current->config));
    return !changed.count || FAIL(error, "outside libraries have changed since the baseline: %s",
                                  text_some(memory, changed, 5));
}

static comparison *pair_up(const benchmark_request *asked, const side *first,
                           const run_result *baseline, const names *wanted, fault *error)
{
    pool *memory = asked->memory;
    const char *commit = commit_of(baseline, error);
    /* The stored budgets hold, no `accept` entry counts, and only time is in question. */
    contract *terms = memcpy(pool_alloc(memory, 1, sizeof *terms), asked->terms, sizeof *terms);
    benchmark_request *request =
        memcpy(pool_alloc(memory, 1, sizeof *request), asked, sizeof *request);
    terms->metrics.count = 0;
    request->terms = terms;
    program_release(first->program);
    version base;
    side today;
    old_sides old = {.base = &base};
    bool was_paused = deadline_pause(!deadline_has_passed()),
         is_open = commit && (!deadline_has_passed() || FAIL(error, "%s", deadline_cause())) &&
                   request->builder->open(request, commit, &base, error);
    deadline_pause(was_paused);
    if (!is_open ||
        !(base.has_benchmark || FAIL(error, "the baseline's commit has no such benchmark")) ||
        !side_open_today(request, first, &today, error))
        return NULL;
    base.terms = terms;
    program_keep_cases(today.program, wanted);
    if (!request->builder->build(&base, READING_USUAL, &today, &old.own, error) ||
        !side_open_old(request, &today, &old.own, error) ||
        !check_is_baseline(memory, &old.own, baseline, error))
        return NULL;
    program_keep_cases(old.own.program, wanted);
    if (!paired_run(&old, &today, error))
        return NULL;
    comparison *compared = paired_compare(&old, side_result(request, &today));
    doubts_append(memory, &compared->doubts, base.said.doubts);
    doubts_append(memory, &compared->doubts, old.own.said.doubts);
    paired_explain(&base, &today, compared);
    return compared;
}

/* A stored verdict stands unless the paired run has cleared it, or at least points that way. */
static void take_rows(pool *memory, const comparison *paired, comparison *stored)
{
    names *decided = names_new(memory), *rows = names_new(memory);
    EACH (row, paired->cases)
        if (row->estimates.count &&
            (row->verdict != VERDICT_NOISY || row->relative_delta <= row->budget.relative))
            names_add(rows, row->name, row);
    EACH (row, stored->cases) {
        const compared_case *better = names_get(rows, row->name);
        double stored_delta = row->is_by_total ? row->total_delta : row->relative_delta;
        if (!better)
            continue;
        *row = *better;
        row->stored_delta = stored_delta;
        names_add(decided, pool_format(memory, "%s/%s", stored->benchmark, row->name), row);
    }
    stored->overall = overall_of(stored->cases, stored->overall.budget);
    doubts kept = {0};
    EACH (each, stored->doubts)
        if (each->kind != RULE_UNBOUNDED || !names_get(decided, each->subject))
            PUSH(memory, kept, *each);
    doubts_append(memory, &kept, paired->doubts);
    stored->doubts = kept;
}

void confirm_failures(const benchmark_request *request, const side *today,
                      const run_result *baseline, comparison *stored)
{
    pool *memory = request->memory;
    const setting *switched = &request->terms->top.compare.confirm;
    strings wanted = {0};
    EACH (row, stored->cases)
        if (confirm_is_wanted(memory, stored, row))
            PUSH(memory, wanted, row->name);
    if (!wanted.count || !switched->on || !(request->project || switched->given))
        return;
    fault why;
    fault_set(&why, (place){0}, "only a test that ctest runs can build a commit");
    const comparison *paired =
        request->project ? pair_up(request, today, baseline, names_of(memory, wanted), &why) : NULL;
    if (paired)
        take_rows(memory, paired, stored);
    PUSH(memory, stored->notes,
         paired ? pool_format(memory,
                              "%s did not pass against the baseline, and got a paired run against "
                              "its commit %.12s",
                              text_some(memory, wanted, 5), paired->baseline)
                : pool_format(memory, "no paired run could confirm the %s, so it stands: %.*s",
                              comparison_judge(stored).outcome == OUTCOME_FAILED ? "failure"
                                                                                 : "verdict",
                              (int)strcspn(why.text, "\n"), why.text));
}
