#include "run/freshness.h"

#include "revision/choices.h"
#include "revision/code.h"
#include "revision/stale.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

static strings files_used(const current_build *build, const bench_program *program, strings seen,
                          bool is_paired)
{
    pool *memory = build->memory;
    cmake_record project = records_project(memory, build->folder, build->config);
    products all = records_products(&project);
    strings candidates = {0}, files = {0};
    PUSH(memory, candidates, program->built.program);
    strings_append(memory, &candidates, seen);
    if (!is_paired)
        strings_append(memory, &candidates, record_all(&project, "module"));
    EACH (each, all)
        EACH (word, program->plan.command)
            if (strstr(*word, each->file))
                PUSH(memory, candidates, each->file);
    EACH (file, candidates) {
        const product *made = records_product_at(all, *file);
        if (made)
            PUSH(memory, files, made->file);
    }
    strings_sort_unique(&files);
    return files;
}

/* A cache keeps the old code's default after the change has given it a new one. */
static void check_cache(pool *memory, const other_build *base, compare_request *asked)
{
    const char *leftovers = build_leftovers(base);
    if (!leftovers)
        return;
    const char *text =
        pool_format(memory,
                    "its cache still has the base's %s, which the change sets differently; "
                    "configure afresh, or give that with -D if it is your choice",
                    leftovers);
    if (base->current->chosen->is_complete)
        asked->stale = text;
    else
        PUSH(memory, asked->warnings, pool_format(memory, "the build may be stale: %s", text));
}

void freshness_check(const base_request *where, const base_side *side, const bench_program *program,
                     strings used, compare_request *asked)
{
    pool *memory = program->memory;
    current_build build;
    fault error;
    bool checked =
        current_build_load(memory, where->build, where->config, (strings){0}, &build, &error);
    strings files = checked ? files_used(&build, program, used, side != NULL) : (strings){0};
    EACH (file, files)
        if (checked && !asked->stale)
            checked = stale_check(&build, *file, false, &asked->stale, &error);
    const char *submodule = side && side->base.start
                                ? git_submodule_left_behind(&side->base.build.git, side->base.start)
                                : NULL;
    if (submodule)
        asked->stale = pool_format(
            memory, "the submodule %s is still at the base's commit; run `git submodule update`",
            submodule);
    if (side && side->old.build && !asked->stale)
        check_cache(memory, side->old.build, asked);
    if (checked)
        return;
    const char *text =
        pool_format(memory, "nothing shows that the build matches its sources: %s", error.text);
    if (compare_is_strict(asked))
        asked->stale = text;
    else
        PUSH(memory, asked->warnings, text);
}
