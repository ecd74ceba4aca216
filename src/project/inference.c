#include "project/inference.h"

#include "project/checkout.h"
#include "project/fetched.h"
#include "project/probed.h"
#include "project/recipe.h"
#include "project/seed.h"
#include "results/mask.h"
#include "util/contents.h"
#include "util/files.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROUNDS = 4 };

static bool is_setting(const cache_entry *entry)
{
    return !text_is(entry->type, "INTERNAL") && !text_is(entry->type, "STATIC") &&
           !text_ends(entry->value, "-NOTFOUND") &&
           (*entry->value || !text_starts(entry->name, "FETCHCONTENT_SOURCE_DIR_"));
}

/* An entry of the current cache, in the cache of another build. */
static bool is_reproduced(const other_build *build, cmake_cache other, const cache_entry *entry)
{
    pool *memory = build->current->memory;
    const char *value = cache_value(other, entry->name);
    if (value && build->prefix)
        value = text_replace(memory, value, build->own_prefix, build->prefix);
    return value &&
           (text_is(value, entry->value) ||
            text_is(cache_replace_trees(memory, value, build->trees, build->from), entry->value));
}

/* Even a failed attempt leaves what it reached in its cache. `uses` has none after one. */
static bool try_choices(const other_build *copy, const choices *chosen, file_uses *uses,
                        fault *error)
{
    build_step step = {.name = "configure"};
    if (!choices_arguments(chosen, copy, &step.arguments, &step.environment, error))
        return false;
    strings_append(copy->current->memory, &step.arguments, fetched_arguments(copy, false));
    *uses = checkout_run(copy, &step, error) ? step.uses : (file_uses){0};
    return step.has_run;
}

/* An entry that the copy lacks may follow from one that it has with another value, so those go
 * first. False when there is no more to learn. */
static bool learn(const other_build *copy, cmake_cache result, choices *chosen, strings *tried)
{
    pool *memory = copy->current->memory;
    cmake_cache kept = {0}, differing = {0}, lacking = {0};
    /* What the project overwrites is not the user's to choose. */
    EACH (entry, chosen->inferred)
        if (!cache_value(result, entry->name) || is_reproduced(copy, result, entry))
            PUSH(memory, kept, *entry);
    EACH (entry, copy->current->settings) {
        if (!is_setting(entry) || is_reproduced(copy, result, entry) ||
            strings_have(*tried, entry->name))
            continue;
        /* The project found that in its own build folder, once something had been built there. */
        if (chosen->is_complete && path_inside(entry->value, copy->from.build))
            continue;
        if (cache_value(result, entry->name))
            PUSH(memory, differing, (cache_entry){entry->name, entry->type, entry->value, true});
        else
            PUSH(memory, lacking, *entry);
    }
    cmake_cache fresh = differing.count ? differing : lacking;
    EACH (entry, fresh) {
        PUSH(memory, kept, *entry);
        PUSH(memory, *tried, entry->name);
    }
    chosen->inferred = kept;
    return fresh.count > 0;
}

static bool is_answer(const char *value)
{
    return strings_have(STRINGS("", "0", "1", "TRUE", "FALSE"), value);
}

/* The result of a feature check, which the cache keeps even when the check has changed. */
static bool is_check(const cache_entry *entry)
{
    return text_is(entry->type, "INTERNAL") && !text_starts(entry->name, "CMAKE_") &&
           !strchr(entry->name, '-') && is_answer(entry->value);
}

static void note_checks(const other_build *copy, cmake_cache result, choices *chosen)
{
    EACH (entry, copy->current->settings) {
        const char *fresh = cache_value(result, entry->name);
        if (is_check(entry) && is_answer(fresh) && !text_is(fresh, entry->value))
            PUSH(copy->current->memory, chosen->inferred,
                 (cache_entry){entry->name, entry->type, entry->value, true});
    }
}

static bool probe(const other_build *beside, choices *chosen, fault *error)
{
    pool *memory = beside->current->memory;
    other_build copy = trees_of_commit(beside->current, &beside->git, beside->git.head,
                                       path_join(memory, beside->current->root, COPY_FOLDER));
    copy.is_current = true;
    strings tried = {0};
    bool going = checkout_make(&copy, error);
    EACH (name, copy.git.edited)
        going = going && checkout_take(&copy, *name, error);
    cmake_cache result = {0};
    file_uses uses = {0}, all = {0};
    for (size_t round = 0; going && round < MOST_ROUNDS; round++) {
        fault absent;
        going = try_choices(&copy, chosen, &uses, error);
        /* A later round may find a file in place that an earlier one made. */
        EACH (use, uses)
            PUSH(memory, all, *use);
        result = (cmake_cache){0};
        cache_load(memory, copy.trees.build, &result, &absent);
        if (going && !learn(&copy, result, chosen, &tried))
            break;
    }
    all.count = uses.count ? all.count : 0;
    note_checks(&copy, result, chosen);
    chosen->difference = recipe_difference(&copy);
    going = going && probed_note(&copy, all, error);
    seed_keep(&copy, all);
    folder_remove(copy.folder);
    return going;
}

static const char *key_of(const other_build *beside, strings cmake_files, const choices *chosen)
{
    pool *memory = beside->current->memory;
    uint64_t hash = recipe_hash(beside->current);
    EACH (name, cmake_files)
        contents_hash(path_join(memory, beside->git.top, *name), &hash);
    cmake_cache settings = {0};
    EACH (entry, beside->current->settings)
        if (is_setting(entry) || is_check(entry))
            PUSH(memory, settings, *entry);
    return pool_format(memory, "%016" PRIx64 "\n%s\n%s", hash, choices_signature(memory, chosen),
                       cache_text(memory, settings));
}

/* A commit is configured in ctest's environment, so what was found in another does not hold. */
static uint64_t inherited_hash(const other_build *beside, strings cmake_files)
{
    pool *memory = beside->current->memory;
    strings settings = {0};
    EACH (file, cmake_files) {
        const char *text = file_text(memory, path_join(memory, beside->git.top, *file));
        while (text && (text = strstr(text, "ENV{"))) {
            text += strlen("ENV{");
            const char *name = pool_slice(memory, text, strcspn(text, "}\n")),
                       *value = getenv(name);
            if (value && !text_starts(name, "MYELIN_") && !text_ends(name, "PWD"))
                PUSH(memory, settings, pool_format(memory, "%s=%s", name, value));
        }
    }
    strings_sort_unique(&settings);
    return contents_hash_text(text_join(memory, settings, "\n"));
}

static bool load_inferred(pool *memory, const char *folder, choices *chosen, fault *error)
{
    const char *difference = file_text(memory, path_join(memory, folder, "difference")),
               *inherited = file_text(memory, path_join(memory, folder, "inherited"));
    chosen->difference = difference && *difference ? difference : NULL;
    chosen->inherited = inherited ? strtoull(inherited, NULL, 16) : 0;
    return cache_load(memory, folder, &chosen->inferred, error);
}

bool inference_run(const other_build *beside, choices *chosen, fault *error)
{
    pool *memory = beside->current->memory;
    strings cmake_files = {0};
    const char *folder = path_join(memory, beside->current->root, PROBED_FOLDER);
    if (beside->current->is_inferred)
        return load_inferred(memory, folder, chosen, error);
    if (!git_cmake_files(memory, beside->git.top, &cmake_files, error) ||
        !git_list(memory, beside->git.top, STRINGS("ls-files", "-z", "--", "*Presets.json"),
                  &cmake_files, error))
        return false;
    chosen->inherited = inherited_hash(beside, cmake_files);
    const char *key = key_of(beside, cmake_files, chosen), *mark = path_join(memory, folder, "key");
    if (text_is(file_text(memory, mark), key) && probed_is_current(beside))
        return load_inferred(memory, folder, chosen, error);
    if (!file_remove(mark, error) || !folder_make(folder, error) || !probe(beside, chosen, error))
        return false;
    file_content files[] = {
        {path_join(memory, folder, "CMakeCache.txt"), cache_text(memory, chosen->inferred)},
        {path_join(memory, folder, "difference"), chosen->difference ? chosen->difference : ""},
        {path_join(memory, folder, "inherited"),
         pool_format(memory, "%" PRIx64, chosen->inherited)},
        {mark, key}};
    return files_write(files, COUNT(files), error);
}

strings inference_leftovers(const choices *chosen, const other_build *base, cmake_cache defaults)
{
    pool *memory = base->current->memory;
    strings found = {0};
    EACH (entry, chosen->inferred)
        if (entry->overrides && is_reproduced(base, defaults, entry))
            PUSH(memory, found,
                 mask_word(memory, pool_format(memory, "%s=%s", entry->name, entry->value)));
    return found;
}
