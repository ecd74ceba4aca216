#include "results/run_folder.h"

#include "os/host.h"
#include "results/comparison.h"
#include "results/document.h"
#include "results/gate_result.h"
#include "results/mask.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ID_FILE "run.id"
#define SHARD_FILE "shard"
#define MARKER_SUFFIX ".started"

/* True of a link that leads out of the folder, and of a FIFO or a device. */
static bool is_stray(pool *memory, const char *path)
{
    return file_exists(path) && !file_within(memory, path_folder(memory, path), path_name(path));
}

/* Null for a file that is absent or stray. */
static const char *own_text(pool *memory, const char *path)
{
    return is_stray(memory, path) ? NULL : file_text(memory, path);
}

bool run_folder_may_read(pool *memory, const char *path, fault *error)
{
    return !is_stray(memory, path) ||
           FAIL_IN(error, path, "is not a regular file inside its folder, so it is not read");
}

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
    const char *text = own_text(memory, path_join(memory, folder, SHARD_FILE));
    shard found;
    return text && shard_parse(text_trim(memory, text), &found) ? found : (shard){0};
}

const char *run_folder_id(pool *memory, const char *folder)
{
    const char *text = own_text(memory, path_join(memory, folder, ID_FILE));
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
    json_put_text(document, "excuse", marker->problem);
    json_put_bool(document, "skipped", marker->skipped);
    json_put_bool(document, "left_out", marker->is_left_out);
    const char *path =
        path_join(memory, folder, pool_format(memory, "%s" MARKER_SUFFIX, marker->test));
    return file_write(path, json_print(memory, masked(document)), error);
}

bool run_folder_check(pool *memory, const char *folder, fault *error)
{
    strings suffixes = STRINGS(MANIFEST_SUFFIX, GATE_SUFFIX);
    if (!run_folder_may_read(memory, path_join(memory, folder, ID_FILE), error))
        return false;
    /* In a folder with a run id, a stray result counts against its own test. */
    if (run_folder_id(memory, folder))
        return true;
    EACH (suffix, suffixes) {
        strings paths = folder_list(memory, folder, *suffix);
        EACH (path, paths)
            if (!run_folder_may_read(memory, *path, error))
                return false;
    }
    return true;
}

bool run_folder_inner(pool *memory, const char *folder, strings *found, fault *error)
{
    strings entries = folder_list(memory, folder, "");
    EACH (entry, entries) {
        if (!file_exists(path_join(memory, *entry, ID_FILE)))
            continue;
        const char *top = path_real(memory, folder);
        if (!top || !text_is(path_real(memory, *entry), path_join(memory, top, path_name(*entry))))
            return FAIL_IN(error, *entry,
                           "is a link, which is not followed; if you trust it, name it yourself");
        if (!run_folder_check(memory, *entry, error))
            return false;
        PUSH(memory, *found, *entry);
    }
    return true;
}

test_markers run_folder_markers(pool *memory, const char *folder)
{
    test_markers markers = {0};
    const char *id = run_folder_id(memory, folder);
    strings paths = folder_list(memory, folder, MARKER_SUFFIX);
    EACH (path, paths) {
        fault unreadable;
        const cJSON *document =
            is_stray(memory, *path) ? NULL : json_load(memory, *path, &unreadable);
        test_marker marker = {json_text(document, "test"),    json_text(document, "result"),
                              json_text(document, "run_id"),  json_text(document, "excuse"),
                              json_true(document, "skipped"), json_true(document, "left_out")};
        if (!marker.test || !marker.result || strchr(marker.result, '/') || !*marker.result ||
            is_stray(memory, path_join(memory, folder, marker.result)))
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

/* The first line of a note. No archive or copy can set the time at which a file last changed, so
 * a note from elsewhere never starts with it. Null in a folder with no run id. */
static const char *seal(pool *memory, const char *path)
{
    const char *folder = path_folder(memory, path), *id = path_join(memory, folder, ID_FILE);
    return run_folder_id(memory, folder)
               ? pool_format(memory, "%" PRId64 "\n", contents_state(id).changed_ns)
               : NULL;
}

bool run_folder_note_store(pool *memory, const char *path, baseline_store store, fault *error)
{
    const char *first_line = seal(memory, path);
    if (!store.path || !first_line)
        return file_remove(store_note(memory, path), error);
    const char *here = path_real(memory, ".");
    const char *absolute = path_join(memory, here ? here : ".", store.path);
    return file_write(store_note(memory, path),
                      pool_format(memory, "%s%s%s", first_line, absolute,
                                  store.is_folder && !text_ends(absolute, "/") ? "/" : ""),
                      error);
}

bool run_folder_store(pool *memory, const char *path, baseline_store *store, fault *error)
{
    *store = (baseline_store){0};
    if (!file_exists(store_note(memory, path)))
        return true;
    const char *note = own_text(memory, store_note(memory, path)), *first_line = seal(memory, path);
    if (!note || !first_line || !text_starts(note, first_line))
        return FAIL_IN(error, path,
                       "is not known to be from the last run in this very folder, so say where to "
                       "record it, with --contract FILE or --to PATH, or run the tests again");
    *store = baseline_store_at(note + strlen(first_line), false);
    return true;
}
