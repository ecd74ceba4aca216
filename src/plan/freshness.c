#include "plan/freshness.h"

#include "project/choices.h"
#include "project/clean_build.h"
#include "project/stale.h"
#include "project/unseen.h"
#include "util/text.h"

#include <string.h>

/* A cache keeps the old code's default after the change has given it a new one. */
static void check_cache(pool *memory, const other_build *base, freshness *found)
{
    const char *leftovers = steps_leftovers(base);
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
    freshness found = {.stale = base ? base->choice.left_behind : NULL};
    cmake_record project = records_project(memory, where->build, where->config);
    products all = records_products(&project, "product");
    bool checked =
        current_build_load(memory, where->build, where->config, (strings){0}, &build, &error);
    if (checked && build.has_own_build) {
        build_difference differs = base && base->build.commit && !found.stale
                                       ? clean_build_check(&base->build)
                                       : (build_difference){0};
        if (differs.detail)
            *(differs.is_behind ? &found.stale : &found.doubt) = differs.detail;
        return found;
    }
    EACH (file, files) {
        /* By the path that the build tool knows. */
        const product *made = records_product_at(all, *file);
        if (checked && !found.stale)
            checked = stale_check(&build, made ? made->file : *file, false, &found.stale, &error);
        if (checked && !found.stale && made && base && base->build.commit)
            found.stale = unseen_change(&base->build, made->file);
    }
    if (base && base->build.current && !found.stale)
        check_cache(memory, &base->build, &found);
    if (!checked)
        found.doubt =
            pool_format(memory, "nothing shows that the build matches its sources: %s", error.text);
    return found;
}

freshness freshness_of_benchmark(pool *memory, const base_request *where, const char *name,
                                 const strings *command)
{
    cmake_record own, project = records_project(memory, where->build, where->config);
    fault error;
    if (!records_load(memory, where->build, "benchmarks", name, where->config, &own, &error))
        return (freshness){.doubt = pool_copy(memory, error.text)};
    strings words = record_all(&own, "program"), files = {0};
    strings_append(memory, &words, record_all(&own, "word"));
    if (command)
        strings_append(memory, &words, *command);
    if (!where->against)
        strings_append(memory, &words, record_all(&project, "module"));
    products all = records_products(&project, "product");
    EACH (each, all)
        EACH (word, words)
            if (strstr(*word, each->file) || file_same(*word, each->file))
                PUSH(memory, files, each->file);
    strings_sort_unique(&files);
    freshness found = freshness_of_files(memory, where, NULL, files);
    if (where->choice && where->choice->left_behind)
        found.stale = where->choice->left_behind;
    return found;
}
