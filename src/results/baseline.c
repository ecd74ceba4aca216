#include "results/baseline.h"

#include "results/document.h"
#include "util/folders.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

baseline_store baseline_store_at(const char *path, bool may_create)
{
    bool is_folder = path && (file_exists(path) ? folder_exists(path)
                                                : text_ends(path, "/") ||
                                                      (may_create && !text_ends(path, ".json")));
    return (baseline_store){.path = path, .is_folder = is_folder};
}

/* As release 0.1 named it, for every configuration and every CPU of one name. */
static const char *shared_file(pool *memory, baseline_store store, const char *name,
                               const run_result *run)
{
    return path_join(
        memory, store.path,
        pool_format(memory, "%s/%s" MANIFEST_SUFFIX, name, run_machine_by_name(memory, run)));
}

static const char *own_file(pool *memory, baseline_store store, const char *name,
                            const run_result *run)
{
    if (!store.is_folder)
        return store.path;
    if (!json_text(run->provenance, "cpu_id"))
        return shared_file(memory, store, name, run);
    return path_join(memory, store.path,
                     pool_format(memory, "%s/%s.%s" MANIFEST_SUFFIX, name,
                                 run_configuration(memory, run), run_machine(memory, run)));
}

static bool is_absent(const char *file)
{
    return access(file, F_OK) != 0 && errno == ENOENT;
}

/* The run's own file, unless only a shared one is there. */
static const char *file_in_force(pool *memory, baseline_store store, const char *name,
                                 const run_result *run)
{
    const char *own = own_file(memory, store, name, run);
    if (!store.is_folder || !is_absent(own))
        return own;
    const char *shared = shared_file(memory, store, name, run);
    return is_absent(shared) ? own : shared;
}

stored_baseline baseline_find(pool *memory, baseline_store store, const char *name,
                              const run_result *current)
{
    stored_baseline found = {.store = store};
    if (!store.path)
        return found;
    found.file = file_in_force(memory, store, name, current);
    if (store.is_folder && is_absent(found.file)) {
        /* Another configuration's gives a rejection that names the difference, or compares if the
         * contract ignores that. */
        strings others =
            folder_list(memory, path_folder(memory, found.file),
                        pool_format(memory, ".%s" MANIFEST_SUFFIX, run_machine(memory, current)));
        if (!others.count)
            return found;
        found.file = others.at[0];
    }
    fault error;
    found.run = manifest_load(memory, found.file, &error);
    if (!found.run) {
        found.is_readable = access(found.file, R_OK) == 0 && !folder_exists(found.file);
        found.detail = pool_copy(memory, error.text);
    }
    return found;
}

bool baseline_check_name(const char *name, const char *source, fault *error)
{
    if (*name && *name != '.' && !strchr(name, '/'))
        return true;
    return FAIL_IN(
        error, source,
        "the name '%s' can't be a file name: it must not be empty, start with '.' or hold '/'",
        name);
}

const char *benchmark_name(pool *memory, const run_result *run, const char *path)
{
    const char *name = run->benchmark, *file = path_name(path);
    if (name)
        return name;
    size_t suffix = text_ends(file, MANIFEST_SUFFIX) ? strlen(MANIFEST_SUFFIX)
                    : text_ends(file, ".json")       ? strlen(".json")
                                                     : 0;
    return pool_slice(memory, file, strlen(file) - suffix);
}

static bool check_fit(pool *memory, const run_result *run, bool force, const char *path,
                      fault *error)
{
    strings failed = {0};
    names *seen = names_new(memory);
    EACH (checked, run->cases) {
        if (checked->ending == CASE_FAILED)
            PUSH(memory, failed, checked->name);
        if (!force && checked->how.unfit)
            return FAIL_IN(error, path,
                           "is from an unfit runner (%s: %s); run it again, or pass --force",
                           checked->name, checked->how.unfit);
        if (!names_add(seen, checked->name, checked))
            return FAIL_IN(error, path, "is no baseline: it has two cases named '%s'",
                           checked->name);
    }
    if (failed.count)
        return FAIL_IN(error, path, "is no baseline: it has failed cases (%s)",
                       text_some(memory, failed, 5));
    if (!run_count(run, CASE_MEASURED))
        return FAIL_IN(error, path, "is no baseline: it has no measured case");
    if (run->is_smoke)
        return FAIL_IN(error, path, "is no baseline: it is from a smoke run, which times nothing");
    return true;
}

/* A filtered run would silently take the other cases out of the gate. */
static bool check_nothing_lost(pool *memory, const run_result *run, const char *path,
                               const char *file, fault *error)
{
    if (!file_exists(file))
        return true;
    const run_result *old = manifest_load(memory, file, error);
    if (!old)
        return FAIL(error, "%s; pass --force to replace it all the same", error->text);
    names *left_out = names_new(memory);
    EACH (name, run->filtered_out)
        names_add(left_out, *name, *name);
    strings lost = {0};
    EACH (kept, old->cases)
        if (kept->ending == CASE_MEASURED && names_get(left_out, kept->name))
            PUSH(memory, lost, kept->name);
    if (lost.count)
        return FAIL_IN(
            error, path,
            "is from a filtered run, and would drop %s from %s; run every case, or pass --force",
            text_some(memory, lost, 5), file);
    return true;
}

bool baseline_claim(names *written, const char *file, const char *path, fault *error)
{
    return names_add(written, file, path) ||
           FAIL_IN(error, path,
                   "would replace %s in %s; give each its own baseline, or use a folder",
                   (const char *)names_get(written, file), file);
}

bool baseline_record(pool *memory, const char *path, baseline_store store, bool force,
                     names *written, const char **file, fault *error)
{
    buffer content;
    if (!file_read(memory, path, JSON_LIMIT, &content, error))
        return false;
    cJSON *document = document_parse(memory, path, content, error);
    const run_result *run = document ? manifest_from_json(memory, document, path, error) : NULL;
    if (!run || !check_fit(memory, run, force, path, error))
        return false;
    const char *name = benchmark_name(memory, run, path);
    if (store.is_folder && !baseline_check_name(name, path, error))
        return false;
    *file = own_file(memory, store, name, run);
    return baseline_claim(written, *file, path, error) &&
           file_spares(*file, STRINGS(path), error) &&
           (force || check_nothing_lost(memory, run, path, file_in_force(memory, store, name, run),
                                        error)) &&
           file_write(*file, run->is_foreign ? manifest_text(memory, run) : content.bytes, error);
}
