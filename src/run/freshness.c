#include "run/freshness.h"

#include "revision/choices.h"
#include "revision/code.h"
#include "revision/stale.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

static strings files_used(const base_request *where, const bench_program *program, strings seen,
                          bool is_paired)
{
    pool *memory = program->memory;
    cmake_record project = records_project(memory, where->build, where->config);
    products all = records_products(&project, "product");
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
static void check_cache(pool *memory, const other_build *base, freshness *found)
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
        found->stale = text;
    else
        found->doubt = pool_format(memory, "the build may be stale: %s", text);
}

freshness freshness_of_files(pool *memory, const base_request *where, const base_build *base,
                             strings files)
{
    current_build build;
    fault error;
    freshness found = {0};
    bool checked =
        current_build_load(memory, where->build, where->config, (strings){0}, &build, &error);
    EACH (file, files)
        if (checked && !found.stale)
            checked = stale_check(&build, *file, false, &found.stale, &error);
    const char *submodule = base && base->start && base->build.current
                                ? git_submodule_left_behind(&base->build.git, base->start)
                                : NULL;
    if (submodule)
        found.stale = pool_format(
            memory, "the submodule %s is still at the base's commit; run `git submodule update`",
            submodule);
    if (base && base->build.current && !found.stale)
        check_cache(memory, &base->build, &found);
    if (!checked)
        found.unknown =
            pool_format(memory, "nothing shows that the build matches its sources: %s", error.text);
    return found;
}

void freshness_check(const base_request *where, const base_side *side, const bench_program *program,
                     strings used, compare_request *asked)
{
    pool *memory = program->memory;
    freshness found = freshness_of_files(memory, where, side ? &side->base : NULL,
                                         files_used(where, program, used, side != NULL));
    asked->stale = found.unknown && compare_is_strict(asked) ? found.unknown : found.stale;
    if (found.doubt)
        PUSH(memory, asked->warnings, found.doubt);
    if (found.unknown && !compare_is_strict(asked))
        PUSH(memory, asked->warnings, found.unknown);
}
