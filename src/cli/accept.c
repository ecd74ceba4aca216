#include "cli/commands.h"

#include "base/text.h"
#include "cli/console.h"
#include "report/escape.h"
#include "results/run_folder.h"

typedef struct {
    pool *memory;
    baseline_store store; /* with no path, each result goes where its test looked for a baseline */
    bool force;
    names *written;
    size_t recorded, refused;
} recorder;

static void refuse(recorder *self, const fault *error)
{
    console_error(self->memory, error);
    self->refused++;
}

static bool record(recorder *self, const char *path, fault *error)
{
    baseline_store store = self->store.path ? self->store : run_folder_store(self->memory, path);
    if (!store.path)
        return FAIL_IN(error, path, "say where to record it, with --contract FILE or --to PATH");
    const char *file = NULL;
    if (!baseline_record(self->memory, path, store, self->force, self->written, &file, error))
        return false;
    printf("recorded %s\n", escape_plain(self->memory, file));
    self->recorded++;
    return true;
}

static bool is_all_skipped(pool *memory, const char *path)
{
    fault unreadable;
    const manifest *run = manifest_load(memory, path, &unreadable);
    return run && run->cases.count && manifest_count(run, CASE_SKIPPED) == run->cases.count;
}

static void record_folder(recorder *self, const char *folder)
{
    fault error;
    strings paths = run_folder_results(self->memory, folder, MANIFEST_SUFFIX);
    EACH (path, paths) {
        if (is_all_skipped(self->memory, *path))
            printf("passed over %s, whose cases were all skipped\n",
                   escape_plain(self->memory, *path));
        else if (!record(self, *path, &error))
            refuse(self, &error);
    }
    test_markers markers = run_folder_markers(self->memory, folder);
    EACH (marker, markers) {
        if (marker->skipped || file_exists(path_join(self->memory, folder, marker->result)))
            continue;
        fault_set(&error, (place){0}, "%s left no result to record", marker->test);
        refuse(self, &error);
    }
}

static bool choose_store(pool *memory, const options *given, baseline_store *store, fault *error)
{
    if (given->to && given->contract.path)
        return FAIL(error, "give --contract or --to, not both");
    *store = baseline_store_at(given->to, true);
    if (!given->contract.path)
        return true;
    const contract *terms = options_contract(memory, given, USE_BASELINE, error);
    if (!terms)
        return false;
    *store = baseline_store_at(terms->top.baseline.text, true);
    return store->path ||
           FAIL_IN(error, given->contract.path, "has no 'baseline:'; add one, or use --to PATH");
}

int command_accept(pool *memory, const options *given, fault *error)
{
    recorder self = {.memory = memory, .force = given->force, .written = names_new(memory)};
    if (!choose_store(memory, given, &self.store, error))
        return EXIT_TROUBLE;
    EACH (path, given->operands) {
        if (folder_exists(*path))
            record_folder(&self, *path);
        else if (!record(&self, *path, error))
            refuse(&self, error);
    }
    if (self.refused)
        return TROUBLE(error, "%zu result%s refused, %zu recorded", self.refused,
                       plural(self.refused), self.recorded);
    return self.recorded
               ? EXIT_PASSED
               : TROUBLE(error, "there are no results to record; run the benchmarks first");
}
