#include "run/project.h"

#include "compare/strict.h"
#include "compare/weakenings.h"
#include "contract/looser.h"
#include "results/document.h"
#include "results/mask.h"
#include "results/run_folder.h"
#include "run/terms.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

typedef struct {
    pool *memory;
    const base_request *request;
    const other_build *base; /* null when there is none */
    comparison *result;
} reviewer;

static cmake_record record_of(const reviewer *self, int side, const char *kind, const char *name)
{
    cmake_record record = {0};
    fault absent;
    records_load(self->memory, side == OLD ? self->base->trees.build : self->request->build, kind,
                 name, self->request->config, &record, &absent);
    return record;
}

static void add(const reviewer *self, const char *subject, const char *change)
{
    PUSH(self->memory, self->result->weakenings, (weakening){.subject = subject, .change = change});
}

static void add_each(const reviewer *self, const char *subject, const char *words, strings these,
                     strings those)
{
    EACH (item, these)
        if (!strings_have(those, *item))
            add(self, subject,
                pool_format(self->memory, "%s %s", words,
                            strchr(*item, '=') ? mask_word(self->memory, *item) : *item));
}

static void review_benchmark(const reviewer *self, const char *name)
{
    cmake_record old = record_of(self, OLD, "benchmarks", name),
                 now = record_of(self, NEW, "benchmarks", name);
    const char *was = record_get(&old, "mode"), *mode = record_get(&now, "mode");
    if (!now.memory) {
        add(self, name, "the benchmark is gone");
    } else if (text_is(was, "ON") && !text_is(mode, "ON")) {
        add(self, name, pool_format(self->memory, "MYELIN_BENCHMARKS went from ON to %s", mode));
    } else if (was && !text_is(mode, "OFF")) {
        add_each(self, name, "its test now has", record_all(&now, "muted"),
                 record_all(&old, "muted"));
        add_each(self, name, "its test now sets", record_all(&now, "override"),
                 record_all(&old, "override"));
        add_each(self, name, "its test lost the label", record_all(&old, "label"),
                 record_all(&now, "label"));
    }
}

static void review_gate(const reviewer *self, const char *subject,
                        const contract *const terms[SIDES], const gate *listed)
{
    const gate *kept = NULL;
    if (terms[NEW])
        EACH (each, terms[NEW]->gates)
            if (text_is(each->name, listed->name))
                kept = each;
    gate old, now;
    fault unusable; /* its test says so */
    if (!kept) {
        add(self, subject, "the gate is gone");
    } else if (contract_use_gate(self->memory, terms[OLD], listed, &old, &unusable) &&
               contract_use_gate(self->memory, terms[NEW], kept, &now, &unusable)) {
        strings changes = looser_gate(self->memory, &old, &now);
        EACH (change, changes)
            add(self, subject, *change);
    }
}

static void review_gates(const reviewer *self, const char *name)
{
    pool *memory = self->memory;
    cmake_record old = record_of(self, OLD, "gates", name),
                 now = record_of(self, NEW, "gates", name);
    /* So that a file of the base's is not taken for another file. */
    EACH (line, old.lines)
        if (text_starts(*line, "define="))
            *line = cache_replace_trees(memory, *line, self->base->trees, self->base->from);
    fault unreadable;
    const contract *terms[] = {terms_of_record(memory, &old, 0, &unreadable),
                               now.memory ? terms_of_record(memory, &now, 0, &unreadable) : NULL};
    if (!terms[OLD] || (now.memory && !terms[NEW]))
        return;
    EACH (listed, terms[OLD]->gates)
        review_gate(self, pool_format(memory, "gate.%s.%s", name, listed->name), terms, listed);
    if (now.memory)
        add_each(self, pool_format(memory, "gate.%s", name), "its tests lost the label",
                 record_all(&old, "label"), record_all(&now, "label"));
}

static bool has_strict_contract(const reviewer *self, int side)
{
    strings kinds = STRINGS("benchmarks", "gates");
    EACH (kind, kinds) {
        strings all = records_names(
            self->memory, side == OLD ? self->base->trees.build : self->request->build, *kind);
        EACH (name, all) {
            cmake_record record = record_of(self, side, *kind, *name);
            fault unreadable;
            const contract *terms =
                terms_of_record(self->memory, &record, USE_VERDICT, &unreadable);
            if (!terms)
                terms = terms_of_record(self->memory, &record, 0, &unreadable);
            if (terms && terms->top.strict.on)
                return true;
        }
    }
    return false;
}

static bool review_base(reviewer *self, fault *error)
{
    base_build *base = pool_alloc(self->memory, 1, sizeof *base);
    if (!self->request->against)
        return true;
    if (!base_open(self->memory, self->request, base, error))
        return false;
    if (!base->build.trees.build)
        return true;
    self->base = &base->build;
    strings benchmarks = records_names(self->memory, base->build.trees.build, "benchmarks"),
            gates = records_names(self->memory, base->build.trees.build, "gates");
    EACH (name, benchmarks)
        review_benchmark(self, *name);
    EACH (name, gates)
        review_gates(self, *name);
    const char *messages = self->result->weakenings.count ? base_messages(base, error) : "";
    if (messages)
        weakenings_accept(self->memory, self->result->weakenings, messages);
    return messages != NULL;
}

static bool has_verdict(pool *memory, const char *folder, const test_marker *marker)
{
    const char *path =
        pool_format(memory, "%s/%s" COMPARISON_SUFFIX, folder, marker->test + sizeof "bench");
    fault absent;
    const cJSON *document = document_load(memory, path, &absent);
    const comparison *compared =
        document ? comparison_from_json(memory, document, path, &absent) : NULL;
    /* A test that has failed says enough by itself. */
    return (marker->excuse && !marker->skipped) ||
           (compared &&
            (outcome_is_red(comparison_judge(compared).effect) || strict_has_compared(compared)));
}

/* Null if something was compared, or if only other tests were asked for. */
static const char *why_nothing_compared(const reviewer *self, const char *folder)
{
    test_markers markers = run_folder_markers(self->memory, folder);
    size_t selected = 0, off = 0;
    EACH (marker, markers) {
        if (!text_starts(marker->test, "bench.") || marker->is_left_out)
            continue;
        if (has_verdict(self->memory, folder, marker))
            return NULL;
        selected++;
    }
    strings benchmarks = records_names(self->memory, self->request->build, "benchmarks");
    EACH (name, benchmarks) {
        cmake_record record = record_of(self, NEW, "benchmarks", *name);
        off += text_is(record_get(&record, "mode"), "OFF") ||
               strings_have(record_all(&record, "muted"), "DISABLED");
    }
    return selected ? "every benchmark that ran was skipped, was a smoke run, or had nothing to be "
                      "compared with"
           : off && off == benchmarks.count ? "all benchmarks are turned off"
                                            : NULL;
}

comparison *project_judge(pool *memory, const base_request *request, const char *folder,
                          bool is_strict)
{
    comparison *result = pool_alloc(memory, 1, sizeof *result);
    *result = (comparison){.benchmark = "the project",
                           .run_id = run_folder_id(memory, folder),
                           .baseline_age_days = NAN,
                           .paired_cases = NAN};
    reviewer self = {memory, request, NULL, result};
    fault error;
    bool is_reviewed = review_base(&self, &error);
    result->strict = result->enforced = is_strict || has_strict_contract(&self, NEW) ||
                                        (self.base && has_strict_contract(&self, OLD));
    if (result->strict) {
        const char *nothing = why_nothing_compared(&self, folder);
        strict_reject(memory, result, false);
        if (nothing)
            PUSH(memory, result->rejections,
                 (rejection){.reason = RULE_NOTHING_COMPARED, .detail = nothing});
        if (!is_reviewed)
            PUSH(
                memory, result->rejections,
                (rejection){.reason = RULE_BASE_UNUSABLE, .detail = pool_copy(memory, error.text)});
    }
    return result;
}
