#include "results/run_folder.h"

#include "linux/host.h"
#include "results/comparison.h"
#include "results/document.h"
#include "results/mask.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ID_FILE "run.id"
#define SHARD_FILE "shard"
#define MARKER_SUFFIX ".started"

bool run_folder_begin(pool *memory, const char *folder, fault *error)
{
    /* First, so that the last run's results are disowned even if there is no room for a new id. */
    strings markers = folder_list(memory, folder, MARKER_SUFFIX);
    EACH (marker, markers)
        if (!file_remove(*marker, error))
            return false;
    if (!file_remove(path_join(memory, folder, PROJECT_COMPARISON), error))
        return false;
    const char *id = pool_format(memory, "%s-%ld\n", host_timestamp(memory), (long)getpid());
    return file_write(path_join(memory, folder, ID_FILE), id, error);
}

bool shard_parse(const char *text, shard *found)
{
    char *slash = NULL, *end = NULL;
    found->number = isdigit((unsigned char)*text) ? strtoul(text, &slash, 10) : 0;
    found->count = slash && *slash == '/' ? strtoul(slash + 1, &end, 10) : 0;
    return end && !*end && found->number >= 1 && found->number <= found->count &&
           found->count <= MOST_SHARDS;
}

bool run_folder_note_shard(pool *memory, const char *folder, shard which, fault *error)
{
    const char *path = path_join(memory, folder, SHARD_FILE);
    return which.count
               ? file_write(path, pool_format(memory, "%zu/%zu\n", which.number, which.count),
                            error)
               : file_remove(path, error);
}

shard run_folder_shard(pool *memory, const char *folder)
{
    const char *text = file_text(memory, path_join(memory, folder, SHARD_FILE));
    shard found;
    return text && shard_parse(text_trim(memory, text), &found) ? found : (shard){0};
}

const char *run_folder_id(pool *memory, const char *folder)
{
    const char *text = file_text(memory, path_join(memory, folder, ID_FILE));
    return text ? text_trim(memory, text) : NULL;
}

bool run_folder_mark(pool *memory, const char *folder, test_marker *marker, fault *error)
{
    if (!run_folder_id(memory, folder) && !run_folder_begin(memory, folder, error))
        return false;
    if (!marker->run_id)
        marker->run_id = run_folder_id(memory, folder);
    cJSON *document = document_new(memory);
    json_put_text(document, "test", marker->test);
    json_put_text(document, "result", marker->result);
    json_put_text(document, "run_id", marker->run_id);
    json_put_text(document, "excuse", marker->excuse);
    json_put_bool(document, "skipped", marker->skipped);
    json_put_bool(document, "left_out", marker->is_left_out);
    const char *path =
        path_join(memory, folder, pool_format(memory, "%s" MARKER_SUFFIX, marker->test));
    return file_write(path, json_print(memory, masked(document)), error);
}

/* A folder may come from a fork. A result that was never written is reported as missing. */
static bool is_own_file(pool *memory, const char *folder, const char *name)
{
    return !strchr(name, '/') &&
           (!file_exists(path_join(memory, folder, name)) || file_within(memory, folder, name));
}

test_markers run_folder_markers(pool *memory, const char *folder)
{
    test_markers markers = {0};
    const char *id = run_folder_id(memory, folder);
    strings paths = folder_list(memory, folder, MARKER_SUFFIX);
    EACH (path, paths) {
        fault unreadable;
        const cJSON *document = json_load(memory, *path, &unreadable);
        test_marker marker = {json_text(document, "test"),    json_text(document, "result"),
                              json_text(document, "run_id"),  json_text(document, "excuse"),
                              json_true(document, "skipped"), json_true(document, "left_out")};
        if (!marker.test || !marker.result || !is_own_file(memory, folder, marker.result))
            marker = (test_marker){path_name(*path), "", id, "its marker is damaged", false, false};
        if (text_is(marker.run_id, id))
            PUSH(memory, markers, marker);
    }
    return markers;
}

strings run_folder_results(pool *memory, const char *folder, const char *suffix)
{
    if (!run_folder_id(memory, folder))
        return folder_list(memory, folder, suffix);
    strings paths = {0};
    test_markers markers = run_folder_markers(memory, folder);
    EACH (marker, markers) {
        const char *path = path_join(memory, folder, marker->result);
        if (text_ends(marker->result, suffix) && file_exists(path))
            PUSH(memory, paths, path);
    }
    return paths;
}

/* The path can't be masked, so it goes in a hidden file, which artifact uploads leave out. */
static const char *store_note(pool *memory, const char *path)
{
    return path_join(memory, path_folder(memory, path),
                     pool_format(memory, ".%s.store", path_name(path)));
}

bool run_folder_note_store(pool *memory, const char *path, baseline_store store, fault *error)
{
    if (!store.path)
        return file_remove(store_note(memory, path), error);
    const char *here = path_real(memory, ".");
    const char *absolute = path_join(memory, here ? here : ".", store.path);
    return file_write(store_note(memory, path),
                      pool_format(memory, "%s%s", absolute,
                                  store.is_folder && !text_ends(absolute, "/") ? "/" : ""),
                      error);
}

baseline_store run_folder_store(pool *memory, const char *path)
{
    return baseline_store_at(file_text(memory, store_note(memory, path)), false);
}
