#include "cli/commands.h"

#include "cli/console.h"
#include "report/escape.h"
#include "results/document.h"
#include "results/run_folder.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

/* With neither --to nor --contract, a result goes where its test looked for a baseline. */
typedef struct {
    pool *memory;
    const options *given;
    const contract *terms; /* null without --contract */
    names *written;
    size_t recorded, refused;
    fault error;
} recorder;

static bool has_nowhere_to_go(recorder *self, const char *path)
{
    return FAIL_IN(&self->error, path, "%s",
                   self->terms ? "the contract has no 'baseline:'; add one, or use --to PATH"
                               : "say where to record it, with --contract FILE or --to PATH");
}

static bool find_store(recorder *self, const char *path, baseline_store *store)
{
    if (!self->given->to && !self->terms)
        return run_folder_store(self->memory, path, store, &self->error);
    *store =
        baseline_store_at(self->terms ? self->terms->top.baseline.text : self->given->to, true);
    return true;
}

static bool record_manifest(recorder *self, const char *path, const char **file)
{
    baseline_store store;
    if (!find_store(self, path, &store))
        return false;
    return store.path ? baseline_record(self->memory, path, store, self->given->force,
                                        self->written, file, &self->error)
                      : has_nowhere_to_go(self, path);
}

static const char *gate_destination(recorder *self, const gate_result *result, const char *path,
                                    baseline_store store)
{
    if (self->terms)
        return contract_gate_baseline(self->memory, self->terms, result->name, &self->error);
    if (!store.path)
        has_nowhere_to_go(self, path);
    return store.is_folder ? path_join(self->memory, store.path, path_name(path)) : store.path;
}

/* A folder also holds results that are no baseline of anything, and those are passed over. */
static bool record_gate(recorder *self, cJSON *document, const char *path, bool in_folder,
                        const char **file)
{
    gate_result result;
    baseline_store store;
    if (!gate_result_from_json(self->memory, document, path, &result, &self->error) ||
        !find_store(self, path, &store))
        return false;
    const char *destination = gate_destination(self, &result, path, store);
    if (in_folder &&
        (!destination || !json_get(document, "resources_complete") || result.status == GATE_SKIP))
        return true;
    *file = destination;
    return destination && baseline_claim(self->written, destination, path, &self->error) &&
           gate_result_record(self->memory, &result, path, destination, &self->error);
}

static void refuse(recorder *self)
{
    console_error(self->memory, &self->error);
    self->refused++;
}

static void record(recorder *self, const char *path, bool in_folder)
{
    const char *file = NULL;
    cJSON *document = document_load(self->memory, path, &self->error);
    bool all_skipped = json_first(json_get(document, "skipped")) &&
                       !json_first(json_get(document, "cases")) &&
                       !json_first(json_get(document, "failed"));
    if (in_folder && all_skipped)
        printf("passed over %s, whose cases were all skipped\n", escape_plain(self->memory, path));
    else if (!document ||
             !(is_gate_result(document) ? record_gate(self, document, path, in_folder, &file)
                                        : record_manifest(self, path, &file)))
        refuse(self);
    else if (file && ++self->recorded)
        printf("recorded %s\n", escape_plain(self->memory, file));
}

static void record_folder(recorder *self, const char *folder)
{
    if (!run_folder_check(self->memory, folder, &self->error)) {
        refuse(self);
        return;
    }
    strings paths = run_folder_results(self->memory, folder, MANIFEST_SUFFIX);
    strings_append(self->memory, &paths, run_folder_results(self->memory, folder, GATE_SUFFIX));
    EACH (path, paths)
        record(self, *path, true);
    test_markers markers = run_folder_markers(self->memory, folder);
    EACH (marker, markers) {
        if (marker->skipped || file_within(self->memory, folder, marker->result))
            continue;
        fault_set(&self->error, (place){0}, "%s left no result to record", marker->test);
        refuse(self);
    }
}

int command_accept(pool *memory, const options *given, fault *error)
{
    recorder self = {.memory = memory, .given = given, .written = names_new(memory)};
    if (given->to && given->contract.path)
        return TROUBLE(error, "give --contract or --to, not both");
    if (given->contract.path &&
        !(self.terms = options_contract(memory, given, USE_BASELINE, error)))
        return EXIT_TROUBLE;
    EACH (path, given->operands) {
        if (folder_exists(*path))
            record_folder(&self, *path);
        else
            record(&self, *path, false);
    }
    if (self.refused)
        return TROUBLE(error, "%zu result%s refused, %zu recorded", self.refused,
                       plural(self.refused), self.recorded);
    return self.recorded ? EXIT_PASSED
                         : TROUBLE(error, "there are no results to record; run the benchmarks, or "
                                          "a gate that has a 'baseline'");
}
