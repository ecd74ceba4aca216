#include "run/between.h"

#include "measure/relink.h"
#include "run/paired.h"
#include "util/paths.h"
#include "util/text.h"

typedef struct {
    pool *memory;
    compare_request asked;
    base_programs sides[SIDES];
    run_result *results[SIDES];
} meeting;

static bool open_side(meeting *self, const base_side *side, bench_program *current,
                      base_programs *opened, fault *error)
{
    strings used = {0};
    self->asked.unproven = NULL;
    if (!paired_open_base(side, current, &self->asked, &used, opened, error))
        return false;
    /* It was built with the current tree's new code, so it is not the commit's. */
    if (self->asked.unproven)
        opened->programs[1] = NULL;
    self->asked.unproven = NULL;
    for (size_t i = 0; i < COUNT(opened->programs); i++)
        if (opened->programs[i])
            program_rest(opened->programs[i]);
    return true;
}

/* One program of each side, in the cases that both have. */
static bool measure(meeting *self, size_t old, size_t fresh, size_t total, fault *error)
{
    bench_program *programs[] = {self->sides[OLD].programs[old], self->sides[NEW].programs[fresh]};
    if (!programs[OLD] || !programs[NEW])
        return true;
    relink_request linking = {.sides = {programs[OLD], programs[NEW]},
                              .builds = {self->sides[OLD].builds[old]->trees.build,
                                         self->sides[NEW].builds[fresh]->trees.build}};
    paired_request request = {.sides = {programs[OLD], programs[NEW]},
                              .terms = self->asked.terms,
                              .total = total,
                              .layouts = relink_open(linking)};
    if (!paired_measure(&request, error))
        return false;
    EACH (each, programs[NEW]->cases)
        if (each->paired && !each->base)
            each->base = programs[OLD];
    return true;
}

static void gather(meeting *self, int side, bench_program *program, const names *paired)
{
    program_keep_cases(program, paired);
    run_result *result = program_result(program, provenance_head(self->memory, &program->built));
    if (!self->results[side])
        self->results[side] = result;
    else
        EACH (each, result->cases)
            PUSH(self->memory, self->results[side]->cases, *each);
}

/* A borrowed program does not know the top of its checkout. */
static void shorten_files(const meeting *self, const base_side *side, const compared_case *row)
{
    const other_build *trees[] = {&side->base.build, self->sides[NEW].builds[1]};
    for (size_t i = 0; i < COUNT(trees) && trees[i] && row->explanation; i++) {
        EACH (found, row->explanation->functions) {
            const char *name =
                found->file ? path_inside(found->file, trees[i]->trees.source) : NULL;
            found->file = name ? name : found->file;
        }
    }
}

const comparison *between_commits(const base_side sides[SIDES], bench_program *current,
                                  compare_request asked, explain_request explain, fault *error)
{
    pool *memory = current->memory;
    meeting self = {.memory = memory, .asked = asked};
    if (!open_side(&self, &sides[OLD], current, &self.sides[OLD], error) ||
        !open_side(&self, &sides[NEW], current, &self.sides[NEW], error))
        return NULL;
    for (size_t i = 0; i < 4; i++)
        if (!measure(&self, i / 2, i % 2, current->cases.count, error))
            return NULL;
    strings paired = {0};
    bench_program *const *newer = self.sides[NEW].programs;
    for (size_t i = 0; i < 2; i++)
        for (size_t at = 0; newer[i] && at < newer[i]->cases.count; at++)
            if (newer[i]->cases.at[at].paired)
                PUSH(memory, paired, newer[i]->cases.at[at].which.name);
    if (!paired.count) {
        fault_set(error, (place){0}, "%.12s and %.12s have no case that runs in both%s%s",
                  sides[OLD].base.start, sides[NEW].base.start, self.asked.notes.count ? ": " : "",
                  text_join(memory, self.asked.notes, "; "));
        return NULL;
    }
    for (int side = OLD; side < SIDES; side++) {
        for (size_t i = 0; i < 2; i++)
            if (self.sides[side].programs[i])
                gather(&self, side, self.sides[side].programs[i], names_of(memory, paired));
        self.asked.runs[side] = self.results[side];
    }
    self.asked.base_label = sides[OLD].base.label;
    comparison *compared = compare_runs(memory, &self.asked);
    const other_build *build = &sides[NEW].base.build;
    if (!git_list(
            memory, build->git.top,
            STRINGS("diff-tree", "-r", "-z", "--name-only", sides[OLD].base.start, build->commit),
            &explain.edited, error))
        return NULL;
    EACH (name, explain.edited)
        *name = path_join(memory, build->trees.source, *name);
    explain_cases(&explain, newer[0] ? newer[0] : newer[1], compared);
    EACH (row, compared->cases)
        shorten_files(&self, &sides[NEW], row);
    return compared;
}
