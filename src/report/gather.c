#include "report/gather.h"

#include "judge/compare.h"
#include "report/benchmark.h"
#include "report/gate.h"
#include "report/rejections.h"
#include "results/document.h"
#include "results/run_folder.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

typedef struct {
    pool *memory;
    report *into;
    strings *files;
    fault *error;
} gatherer;

static const comparison *describe_run(gatherer *self, cJSON *document, const char *path)
{
    const run_result *run = manifest_from_json(self->memory, document, path, self->error);
    return run ? compare_with_nothing(self->memory, benchmark_name(self->memory, run, path), run)
               : NULL;
}

/* A project has no verdict of its own to pass. */
static void add_project(gatherer *self, const comparison *compared)
{
    judgement made = comparison_judge(compared);
    report_part part = {.title = compared->benchmark,
                        .words = made.outcome <= OUTCOME_UNPROVEN ? outcome_name(made.outcome)
                                                                  : "its doubts are accepted",
                        .tally = ""};
    report_settle(&part, made.outcome, made.effect);
    remark_on_rejections(self->memory, &part, compared);
    remark_on_doubts(self->memory, &part.remarks, compared->doubts);
    if (part.remarks.count)
        PUSH(self->memory, self->into->parts, part);
}

static bool add_file(gatherer *self, const char *path, const char *run_id)
{
    PUSH(self->memory, *self->files, path);
    cJSON *document = document_load(self->memory, path, self->error);
    if (!document)
        return false;
    if (run_id && !text_is(json_text(document, "run_id"), run_id))
        return FAIL_IN(self->error, path, "is from another run");
    if (is_gate_result(document)) {
        gate_result result;
        if (!gate_result_from_json(self->memory, document, path, &result, self->error))
            return false;
        PUSH(self->memory, self->into->parts, report_gate(self->memory, &result));
        return true;
    }
    const comparison *compared =
        json_get(document, "rejections")
            ? comparison_from_json(self->memory, document, path, self->error)
            : describe_run(self, document, path);
    if (!compared)
        return false;
    report_add_weakenings(self->memory, self->into, compared->weakenings);
    if (!text_is(path_name(path), PROJECT_COMPARISON))
        PUSH(self->memory, self->into->parts, report_benchmark(self->memory, compared));
    else
        add_project(self, compared);
    return true;
}

/* For a file that the folder led to, and that the user did not name. */
static void add_found(gatherer *self, const char *title, const char *path, const char *run_id)
{
    if (!run_folder_may_read(self->memory, path, self->error) || !add_file(self, path, run_id))
        report_add_absence(self->memory, self->into, title, self->error->text, false);
}

void report_add_absence(pool *memory, report *into, const char *title, const char *why,
                        bool skipped)
{
    report_part part = {
        .title = title, .words = skipped ? "skipped" : "left no result", .tally = ""};
    report_settle(&part, skipped ? OUTCOME_SKIPPED : OUTCOME_ERROR,
                  skipped ? OUTCOME_SKIPPED : OUTCOME_ERROR);
    PUSH(memory, part.remarks,
         (remark){.level = skipped ? REMARK_NOTE : REMARK_PROBLEM, .text = pool_copy(memory, why)});
    PUSH(memory, into->parts, part);
}

/* A comparison says all that its manifest does, and more. */
static const char *fullest(gatherer *self, const char *path)
{
    if (!text_ends(path, MANIFEST_SUFFIX))
        return path;
    const char *verdicts = pool_format(self->memory, "%.*s" COMPARISON_SUFFIX,
                                       (int)(strlen(path) - strlen(MANIFEST_SUFFIX)), path);
    PUSH(self->memory, *self->files, path);
    return file_exists(verdicts) ? verdicts : path;
}

static void add_ctest_folder(gatherer *self, const char *folder)
{
    size_t first = self->into->parts.count;
    PUSH(self->memory, self->into->folders, folder);
    test_markers markers = run_folder_markers(self->memory, folder);
    EACH (marker, markers) {
        const char *path = path_join(self->memory, folder, marker->result);
        if (marker->problem)
            report_add_absence(self->memory, self->into, marker->test, marker->problem,
                               marker->skipped);
        else if (!file_exists(path))
            report_add_absence(
                self->memory, self->into, marker->test,
                "it started and did not finish: it was killed, or ran past CTest's timeout", false);
        else
            add_found(self, marker->test, fullest(self, path), marker->run_id);
    }
    const char *project = path_join(self->memory, folder, PROJECT_COMPARISON);
    if (file_exists(project))
        add_found(self, PROJECT_COMPARISON, project, NULL);
    strings steps = text_split(self->memory, folder, "/");
    bool plain = steps.count > 1 && text_is(steps.at[steps.count - 1], "myelin-results");
    for (size_t i = first; i < self->into->parts.count && steps.count; i++)
        self->into->parts.at[i].origin = steps.at[steps.count - 1 - plain];
}

static bool add_folder(gatherer *self, const char *folder)
{
    if (!run_folder_check(self->memory, folder, self->error))
        return false;
    if (run_folder_id(self->memory, folder)) {
        add_ctest_folder(self, folder);
        return true;
    }
    strings paths = folder_list(self->memory, folder, COMPARISON_SUFFIX),
            manifests = folder_list(self->memory, folder, MANIFEST_SUFFIX);
    strings_append(self->memory, &paths, folder_list(self->memory, folder, GATE_SUFFIX));
    EACH (path, manifests)
        PUSH(self->memory, paths, fullest(self, *path));
    strings_sort_unique(&paths);
    EACH (path, paths)
        add_found(self, path_name(*path), *path, NULL);
    /* One for each configuration of a multi-config build, or for each job of a CI matrix. */
    strings inner = {0};
    if (!run_folder_inner(self->memory, folder, &inner, self->error))
        return false;
    EACH (entry, inner)
        add_ctest_folder(self, *entry);
    return paths.count || inner.count || FAIL_IN(self->error, folder, "holds no results");
}

bool report_gather(pool *memory, strings paths, report *into, strings *files, fault *error)
{
    gatherer self = {memory, into, files, error};
    EACH (path, paths)
        if (!(folder_exists(*path) ? add_folder(&self, *path) : add_file(&self, *path, NULL)))
            return false;
    report_sort(into);
    return true;
}

findings report_findings(pool *memory, const report *self)
{
    findings found = {0};
    EACH (part, self->parts)
        PUSH(memory, found, judgement_of_test(part->title, part->effect));
    return found;
}
