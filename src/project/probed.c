#include "project/probed.h"

#include "results/record.h"
#include "util/contents.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>

static const char *record_path(const other_build *build)
{
    return path_join(build->current->memory, build->current->root, PROBED_FOLDER "/used.txt");
}

static cmake_record load(const other_build *build)
{
    cmake_record record = {.memory = build->current->memory};
    fault absent; /* then it has no hash */
    record_load(record.memory, record_path(build), &record, &absent);
    return record;
}

/* From the top, of the files in either checkout that were used in one of these ways. */
static strings names_used(const other_build *build, file_uses uses, use_kind one, use_kind other)
{
    strings found = {0};
    EACH (use, uses) {
        strings paths = STRINGS(use->path, use->real);
        mapped_path mapped;
        EACH (path, paths)
            if ((use->kind == one || use->kind == other) && trees_map(build, *path, &mapped) &&
                mapped.name && !trees_is_of_git(mapped.name))
                PUSH(build->current->memory, found, *mapped.name ? mapped.name : ".");
    }
    strings_sort_unique(&found);
    return found;
}

static const char *hash_today(const other_build *build, strings files)
{
    pool *memory = build->current->memory;
    uint64_t hash = HASH_START;
    EACH (name, files)
        contents_hash_quickly(path_join(memory, build->from.source, *name), &hash);
    return pool_format(memory, "%016" PRIx64, hash);
}

bool probed_note(const other_build *copy, file_uses uses, fault *error)
{
    pool *memory = copy->current->memory;
    const struct {
        const char *key;
        strings names;
    } lists[] = {{"read", names_used(copy, uses, USE_READ, USE_EXECUTE)},
                 {"looked", names_used(copy, uses, USE_LOOK, USE_UPDATE)},
                 {"listed", names_used(copy, uses, USE_LIST, USE_LIST)}};
    text_builder builder;
    FILE *out = text_open(&builder);
    fprintf(out, "hash=%s\n", hash_today(copy, lists[0].names));
    for (size_t i = 0; i < COUNT(lists); i++)
        EACH (name, lists[i].names)
            fprintf(out, "%s=%s\n", lists[i].key, *name);
    return file_write(record_path(copy), text_close(memory, &builder), error);
}

bool probed_is_current(const other_build *any)
{
    cmake_record record = load(any);
    return text_is(record_get(&record, "hash"), hash_today(any, record_all(&record, "read")));
}

/* Of a submodule that has changed, git lists only the folder. */
static bool has_changed_file(const other_build *commit, strings files)
{
    pool *memory = commit->current->memory;
    const names *changed = names_of(memory, commit->changed);
    EACH (file, files)
        for (const char *name = *file; !text_is(name, "."); name = path_folder(memory, name))
            if (names_get(changed, name))
                return true;
    return false;
}

bool probed_reads_changes(const other_build *commit, file_uses uses)
{
    return has_changed_file(commit, names_used(commit, uses, USE_READ, USE_EXECUTE));
}

static bool is_on_both_sides(const other_build *commit, const char *name)
{
    pool *memory = commit->current->memory;
    fault absent;
    return file_exists(path_join(memory, commit->from.source, name)) &&
           git_text(memory, commit->git.top,
                    STRINGS("cat-file", "-e", pool_format(memory, "%s:%s", commit->commit, name)),
                    &absent);
}

bool probed_fits(const other_build *commit)
{
    pool *memory = commit->current->memory;
    cmake_record record = load(commit);
    strings read = record_all(&record, "read"), one_sided = {0};
    fault unlisted;
    if (!read.count || has_changed_file(commit, read) ||
        !git_list(memory, commit->git.top,
                  STRINGS("diff-index", "-z", "--name-only", "--diff-filter=ADT", commit->commit),
                  &one_sided, &unlisted))
        return false;
    names *folders = names_new(memory);
    const names *looked = names_of(memory, record_all(&record, "looked")),
                *listed = names_of(memory, record_all(&record, "listed"));
    EACH (name, one_sided)
        /* A folder comes and goes with its files. */
        for (const char *gone = *name; !text_is(gone, ".") && names_add(folders, gone, gone);
             gone = path_folder(memory, gone))
            if ((names_get(looked, gone) || names_get(listed, path_folder(memory, gone))) &&
                (gone == *name || !is_on_both_sides(commit, gone)))
                return false;
    return true;
}
