#include "run/paired.h"

#include "measure/metrics.h"
#include "measure/relink.h"
#include "run/audit.h"
#include "run/outside.h"
#include "run/terms.h"
#include "run/traced.h"
#include "util/contents.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

typedef struct {
    pool *memory;
    const base_side *side;
    bench_program *current;
    progress_hook *progress;
    compare_request *asked;
    strings *used;
    bool is_confirming; /* a stored failure, which is of time alone */
} pairing;

/* Code that both sides share would cancel out, and hide the very change that is under test. */
static bool check_apart(const bench_program *old, const bench_program *current, bool uses_own_code,
                        fault *error)
{
    /* A command may be an interpreter, whose arguments name the two builds. */
    bool same = !uses_own_code && file_same(old->built.program, current->built.program);
    for (size_t i = 1; !current->found.is_certain && i < current->plan.command.count; i++)
        same = same && text_is(old->plan.command.at[i], current->plan.command.at[i]);
    if (same)
        return FAIL_IN(error, current->built.program,
                       "is both the base and the current program; name a separate build");
    const bench_program *sides[] = {old, current};
    for (int side = OLD; side < SIDES; side++)
        EACH (library, sides[side]->built.libraries)
            EACH (loaded, sides[!side]->found.loaded)
                if (file_same(*library, *loaded))
                    return FAIL_IN(error, *library,
                                   "is loaded by both sides, so a change in it would not show; "
                                   "check LD_LIBRARY_PATH and each program's RPATH");
    return true;
}

static void add_new(pool *memory, strings *list, strings more)
{
    EACH (text, more)
        if (!strings_have(*list, *text))
            PUSH(memory, *list, *text);
}

static bench_program *open_old(const pairing *self, const old_program *from, fault *error)
{
    bench_program *current = self->current;
    compare_request *asked = self->asked;
    audited_base audited = {0};
    if (!from->build) {
        strings_append(self->memory, &audited.plan.command, current->plan.command);
        audited.plan.command.at[0] = from->program;
    } else if (!audit_base(from, record_get(&self->side->current, "program"), current, asked,
                           &audited, error)) {
        return NULL;
    }
    if (self->is_confirming && audited.has_new_input) {
        fault_set(error, (place){0}, "%s", audited.warnings.at[0]);
        return NULL;
    }
    add_new(self->memory, &asked->warnings, audited.warnings);
    add_new(self->memory, &asked->notes, audited.notes);
    add_new(self->memory, self->used, audited.products);
    program_request wanted = {current->driver, audited.plan, asked->name, current};
    bench_program *old = program_open(current->watch, wanted, asked->terms, &asked->chosen, error);
    if (!old && current->driver->rest) {
        /* A program that takes the GPU as it starts may need the other to have ended. */
        program_rest(current);
        old = program_open(current->watch, wanted, asked->terms, &asked->chosen, error);
    }
    if (!old)
        fault_set(error, (place){0}, "the base does not start: %s", error->text);
    return old && check_apart(old, current, audited.uses_own_code, error) ? old : NULL;
}

/* `from` is null for a program that the user named. */
static run_result *measure(const pairing *self, bench_program *old, const other_build *from,
                           size_t total, fault *error)
{
    const compare_request *asked = self->asked;
    relink_request linking = {
        .sides = {old, self->current},
        .builds = {from ? from->trees.build : NULL, from ? from->current->folder : NULL}};
    paired_request request = {.sides = {old, self->current},
                              .terms = asked->terms,
                              .base_terms = asked->base_terms,
                              .progress = self->progress,
                              .total = total,
                              .layouts = relink_open(linking),
                              .is_same = traced_are_same(old, self->current, asked, from)};
    if (!paired_measure(&request, error))
        return NULL;
    const names *shared = names_of(self->memory, program_selected_names(old));
    EACH (each, self->current->cases)
        if (names_get(shared, each->which.name))
            each->base = old;
    if (!self->is_confirming)
        metrics_measure(old, asked->terms);
    return program_result(old, provenance_head(self->memory, &old->built));
}

/* Then a verdict may be about the benchmark, and not about the code that it measures. */
static void remark_on_sources(const pairing *self, const bench_program *old)
{
    pool *memory = self->memory;
    const other_build *build = self->side->old.build;
    names *seen = names_new(memory);
    strings edited = {0};
    EACH (listed, self->current->found.cases) {
        const char *file = listed->source.file;
        if (!file || !names_add(seen, file, file))
            continue;
        const char *name = provenance_source(memory, &self->current->built, file),
                   *root = json_text(old->built.built, "source_root");
        twin_paths twin = {.own = root && *name != '/' ? path_join(memory, root, name) : NULL};
        if (build && !twin.own)
            trees_twin(build, file, &twin);
        if (twin.own && file_exists(twin.own) && file_exists(file) &&
            !contents_equal(twin.own, file))
            PUSH(memory, edited, name);
    }
    if (edited.count)
        PUSH(
            memory, self->asked->warnings,
            pool_format(
                memory,
                "the benchmark's own source changed, so the sides may measure different things: %s",
                text_some(memory, edited, 5)));
}

static strings cases_lacking(const pairing *self, const bench_program *old)
{
    const names *known = names_of(self->memory, old ? program_case_names(old) : (strings){0});
    strings lacking = {0};
    EACH (each, self->current->cases)
        if (!names_get(known, each->which.name))
            PUSH(self->memory, lacking, each->which.name);
    return lacking;
}

/* Today's benchmark against the base's code, with only the cases that the base lacks. Null, with a
 * note that says why, if there is none. */
static bench_program *open_borrowed(const pairing *self, strings lacking, old_program *from)
{
    pool *memory = self->memory;
    compare_request *asked = self->asked;
    const char *listed = text_some(memory, lacking, 5);
    bool is_proof = false;
    fault why;
    bench_program *old = base_borrow(self->side, asked->name, from, &is_proof, &why)
                             ? open_old(self, from, &why)
                             : NULL;
    if (!old) {
        PUSH(memory, asked->notes,
             pool_format(memory,
                         "the base lacks %s, and today's benchmark can't be run on its code: %.*s",
                         listed, (int)strcspn(why.text, "\n"), why.text));
        return NULL;
    }
    const names *wanted = names_of(memory, lacking);
    program_keep_cases(old, wanted);
    asked->unproven = is_proof ? NULL : wanted;
    if (old->cases.count)
        PUSH(memory, asked->notes,
             pool_format(memory,
                         "the base lacks %s, so today's benchmark was built against its code",
                         listed));
    program_rest(old);
    return old;
}

bool paired_open_base(const base_side *side, bench_program *current, compare_request *asked,
                      strings *used, base_programs *opened, fault *error)
{
    pairing self = {current->memory, side, current, NULL, asked, used, false};
    bench_program *old = NULL, *borrowed = NULL;
    if (side->has_it && !(old = open_old(&self, &side->old, error)))
        return false;
    strings lacking = cases_lacking(&self, old);
    if (lacking.count && side->old.build && old)
        program_rest(old);
    old_program lent = {0};
    if (lacking.count && side->old.build)
        borrowed = open_borrowed(&self, lacking, &lent);
    *opened = (base_programs){{old, borrowed},
                              {side->old.build, lent.build},
                              current->cases.count - lacking.count +
                                  (borrowed ? borrowed->cases.count : 0)};
    return true;
}

bool run_beside_base(const base_side *side, bench_program *current, progress_hook *progress,
                     compare_request *asked, strings *used, fault *error)
{
    pool *memory = current->memory;
    pairing self = {memory, side, current, progress, asked, used, false};
    asked->base_label = side->base.label;
    asked->base_lacks_it = !side->has_it;
    strings_append(memory, &asked->warnings, side->warnings);
    base_programs opened;
    if (!terms_load_base(memory, side, asked, error) ||
        !paired_open_base(side, current, asked, used, &opened, error))
        return false;
    bench_program *old = opened.programs[0], *borrowed = opened.programs[1];
    run_result *result = NULL, *more = NULL;
    if ((old && !(result = measure(&self, old, opened.builds[0], opened.cases, error))) ||
        (borrowed && !(more = measure(&self, borrowed, opened.builds[1], opened.cases, error))))
        return false;
    if (result && more)
        EACH (each, more->cases)
            PUSH(memory, result->cases, *each);
    asked->runs[OLD] = result ? result : more;
    if (old)
        remark_on_sources(&self, old);
    /* A commit from the past is no change under review, so it has no gate to weaken. Nor has a
     * program removed the cases that it did not live to name. */
    return !old || side->base.is_exact || current->found.has_failed ||
           terms_find_weakenings(side, old, current, asked, error);
}

bool run_on_base_code(const base_side *side, bench_program *current, progress_hook *progress,
                      compare_request *asked)
{
    strings used = {0};
    pairing self = {current->memory, side, current, progress, asked, &used, false};
    old_program from;
    bool is_proof = false;
    fault why;
    bench_program *old = base_borrow(side, asked->name, &from, &is_proof, &why)
                             ? open_old(&self, &from, &why)
                             : NULL;
    asked->runs[OLD] = old ? measure(&self, old, from.build, current->cases.count, &why) : NULL;
    if (!asked->runs[OLD])
        PUSH(self.memory, asked->notes,
             pool_format(self.memory, "today's benchmark can't be run on the base's code: %.*s",
                         (int)strcspn(why.text, "\n"), why.text));
    return asked->runs[OLD] != NULL;
}

bool run_beside_baseline(const base_side *side, bench_program *current, const run_result *baseline,
                         progress_hook *progress, compare_request *asked, fault *error)
{
    pool *memory = current->memory;
    strings used = {0};
    pairing self = {memory, side, current, progress, asked, &used, true};
    if (!side->has_it)
        return FAIL(error, "the baseline's commit has no such benchmark");
    bench_program *old = open_old(&self, &side->old, error);
    if (!old)
        return false;
    const other_build *build = side->old.build;
    strings changed = outside_changes(
        memory, json_get(baseline->provenance, OUTSIDE_KEY),
        outside_describe(old, build->trees.build, build->current->folder, build->current->config));
    if (changed.count)
        return FAIL(error, "outside libraries have changed since the baseline: %s",
                    text_some(memory, changed, 5));
    return (asked->runs[OLD] = measure(&self, old, build, current->cases.count, error)) != NULL;
}

void explain_paired_run(const base_side *side, explain_request request, bench_program *current,
                        comparison *compared)
{
    pool *memory = current->memory;
    const other_build *build = side->old.build;
    for (size_t i = 0; build && i < build->changed.count; i++)
        PUSH(memory, request.edited, path_join(memory, build->from.source, build->changed.at[i]));
    explain_cases(&request, current, compared);
}
