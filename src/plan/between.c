#include "plan/between.h"

#include "judge/compare.h"
#include "plan/paired.h"
#include "util/paths.h"
#include "util/text.h"

typedef LIST(const side *) sides;

/* Its own program, and today's benchmark built against its code, as far as it has them. */
static bool open_commit(const version *commit, const side *today, old_sides *opened, sides *found,
                        fault *error)
{
    if (!paired_open(commit, today, opened, error))
        return false;
    const side *both[] = {&opened->own, &opened->overlay};
    for (size_t i = 0; i < COUNT(both); i++) {
        if (both[i]->program)
            program_release(both[i]->program);
        /* One that was built with the current tree's new code is not the commit's. */
        if (both[i]->program && !both[i]->has_new_code)
            PUSH(commit->request->memory, *found, both[i]);
    }
    return true;
}

static const run_result *result_of(const benchmark_request *request, sides all, const names *paired)
{
    run_result *merged = NULL;
    EACH (each, all) {
        program_keep_cases((*each)->program, paired);
        run_result *result = side_result(request, *each);
        if (merged)
            EACH (one, result->cases)
                PUSH(request->memory, merged->cases, *one);
        merged = merged ? merged : result;
    }
    return merged;
}

static bool explain(const version commits[SIDES], sides newer, comparison *compared, fault *error)
{
    const benchmark_request *request = commits[NEW].request;
    const other_build *tree = newer.at[0]->tree;
    explain_request asked = request->explain;
    if (!git_list(request->memory, tree->git.top,
                  STRINGS("diff-tree", "-r", "-z", "--name-only", commits[OLD].commit,
                          commits[NEW].commit),
                  &asked.edited, error))
        return false;
    EACH (name, asked.edited)
        *name = path_join(request->memory, tree->trees.source, *name);
    explain_cases(&asked, newer.at[0]->program, compared);
    /* A program that is built from today's benchmark does not know the top of its checkout. */
    EACH (row, compared->cases) {
        for (size_t i = 0; i < newer.count && row->explanation; i++) {
            EACH (found, row->explanation->functions) {
                const char *name =
                    found->file ? path_inside(found->file, newer.at[i]->tree->trees.source) : NULL;
                found->file = name ? name : found->file;
            }
        }
    }
    return true;
}

const comparison *between_commits(const version commits[SIDES], const side *today, fault *error)
{
    const benchmark_request *request = commits[NEW].request;
    pool *memory = request->memory;
    old_sides opened[SIDES];
    sides found[SIDES] = {{0}};
    for (int which = OLD; which < SIDES; which++)
        if (!open_commit(&commits[which], today, &opened[which], &found[which], error))
            return NULL;
    strings paired = {0};
    EACH (newer, found[NEW]) {
        EACH (older, found[OLD])
            if (!experiment_run(
                    request, (experiment){{*older, *newer}, .cases = today->program->cases.count},
                    error))
                return NULL;
        EACH (each, (*newer)->program->cases)
            if (each->paired)
                PUSH(memory, paired, each->which.name);
    }
    caveats said = opened[OLD].said;
    caveats_append(memory, &said, opened[NEW].said);
    if (!paired.count) {
        fault_set(error, (place){0}, "%.12s and %.12s have no case that runs in both%s%s",
                  commits[OLD].commit, commits[NEW].commit, said.notes.count ? ": " : "",
                  text_join(memory, said.notes, "; "));
        return NULL;
    }
    const names *kept = names_of(memory, paired);
    comparison *compared =
        compare_runs(memory, &(compare_request){.terms = request->terms,
                                                .name = request->name,
                                                .chosen = request->chosen,
                                                .runs = {result_of(request, found[OLD], kept),
                                                         result_of(request, found[NEW], kept)},
                                                .base_label = commits[OLD].label});
    comparison_add_caveats(memory, compared, said);
    return explain(commits, found[NEW], compared, error) ? compared : NULL;
}
