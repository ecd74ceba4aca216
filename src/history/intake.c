#include "history/intake.h"

#include "results/comparison.h"
#include "results/document.h"
#include "results/mask.h"
#include "results/run_folder.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>
#include <string.h>
#include <time.h>

typedef struct {
    intake *into;
    pool *memory;
    names *facts;  /* by the name that was asked for */
    names *of_run; /* the `git` of a manifest, by its run's id */
    fault *error;
} reader;

static void remark(const reader *self, const char *path, const char *text)
{
    PUSH(self->memory, self->into->remarks, pool_format(self->memory, "%s: %s", path, text));
}

static const commit_facts *facts_of(const reader *self, const char *name)
{
    commit_facts *found = names_get(self->facts, name);
    if (!found) {
        found = pool_alloc(self->memory, 1, sizeof *found);
        store_find_commit(self->into->store, name, found);
        names_add(self->facts, name, found);
    }
    return found->id ? found : NULL;
}

static double seconds_of(const char *timestamp)
{
    struct tm parts = {0};
    return timestamp && strptime(timestamp, "%Y-%m-%dT%H:%M:%S", &parts) ? (double)timegm(&parts)
                                                                         : NAN;
}

/* `git` is what the result says of its build, and may be null. */
static bool find_commit(const reader *self, const char *path, const cJSON *git, run_record *record)
{
    const char *named = self->into->revision, *own = json_text(git, "commit"), *edits = "";
    if (!named && !own &&
        !(edits = git_text(self->memory, self->into->store->folder,
                           STRINGS("status", "--porcelain", "--untracked-files=no"), self->error)))
        return false;
    if (!named && (*edits || json_true(git, "dirty")))
        return FAIL_IN(self->error, path,
                       "%s, so it belongs to no commit. Commit, build and measure again, or say "
                       "which it is of with --commit",
                       own ? "was measured with uncommitted changes"
                           : "names no commit, and the checkout has uncommitted changes");
    const commit_facts *known = facts_of(self, named ? named : own ? own : "HEAD");
    if (known && !named && !own)
        remark(self, path,
               pool_format(self->memory, "names no commit, so it is taken to be of HEAD, %.12s",
                           known->id));
    if (known) {
        record->commit = *known;
        return true;
    }
    if (named || !own)
        return FAIL(self->error, "git knows no revision '%s'", named ? named : "HEAD");
    remark(self, path,
           pool_format(self->memory,
                       "this clone lacks its commit %.12s, so it is placed by the time "
                       "of the run",
                       own));
    record->commit = (commit_facts){.id = own, .seconds = seconds_of(record->timestamp)};
    return true;
}

static bool keep(const reader *self, const char *path, const cJSON *git, run_record record)
{
    if (!record.values.count)
        return true;
    if (!find_commit(self, path, git, &record))
        return false;
    record_write(self->memory, &record, &self->into->files);
    self->into->runs++;
    return true;
}

static bool read_manifest(const reader *self, const char *path, cJSON *document)
{
    pool *memory = self->memory;
    const run_result *run = manifest_from_json(memory, document, path, self->error);
    /* Another tool's file has not been masked yet. */
    if (run && run->is_foreign)
        run = manifest_from_json(memory, masked(manifest_to_json(memory, run)), path, self->error);
    if (!run)
        return false;
    const cJSON *git = json_get(run->provenance, "git");
    if (run->run_id && git)
        names_add(self->of_run, run->run_id, git);
    if (run->is_smoke) {
        remark(self, path, "is a smoke run, whose times mean nothing, and is left out");
        return true;
    }
    strings left_out = {0};
    run_record record = record_of_run(memory, benchmark_name(memory, run, path), run, &left_out);
    if (left_out.count)
        remark(
            self, path,
            pool_format(memory, "has no sound measurement of %s", text_some(memory, left_out, 5)));
    return keep(self, path, git, record);
}

static bool read_file(const reader *self, const char *path)
{
    pool *memory = self->memory;
    /* The samples are in the manifest beside it. */
    if (text_ends(path, COMPARISON_SUFFIX)) {
        path = pool_format(memory, "%.*s" MANIFEST_SUFFIX,
                           (int)(strlen(path) - strlen(COMPARISON_SUFFIX)), path);
        if (!run_folder_may_read(memory, path, self->error))
            return false;
    }
    cJSON *document = document_load(memory, path, self->error);
    if (!document || !is_gate_result(document))
        return document && read_manifest(self, path, document);
    gate_result result;
    return gate_result_from_json(memory, document, path, &result, self->error) &&
           keep(self, path, result.run_id ? names_get(self->of_run, result.run_id) : NULL,
                record_of_gate(memory, &result));
}

/* A gate's result gets its commit from the manifests of its run, so those go first. */
static bool read_folder(const reader *self, const char *folder)
{
    pool *memory = self->memory;
    strings inner = {0};
    if (!run_folder_check(memory, folder, self->error) ||
        !run_folder_inner(memory, folder, &inner, self->error))
        return false;
    strings paths = run_folder_results(memory, folder, MANIFEST_SUFFIX);
    strings_append(memory, &paths, run_folder_results(memory, folder, GATE_SUFFIX));
    test_markers markers = run_folder_markers(memory, folder);
    EACH (marker, markers)
        if (!file_within(memory, folder, marker->result))
            remark(self, marker->test, marker->skipped ? "was skipped" : "left no result");
    EACH (path, paths)
        if (!read_file(self, *path))
            return false;
    EACH (entry, inner)
        if (!read_folder(self, *entry))
            return false;
    return true;
}

bool intake_read(intake *self, strings paths, fault *error)
{
    pool *memory = self->store->memory;
    reader reading = {self, memory, names_new(memory), names_new(memory), error};
    EACH (path, paths)
        if (!(folder_exists(*path) ? read_folder : read_file)(&reading, *path))
            return false;
    return true;
}
