#include "emulator/gate.h"

#include "emulator/cost.h"
#include "emulator/session.h"
#include "emulator/verdict.h"
#include "os/cleaner.h"
#include "util/paths.h"

#define UNREACHED "; it never reached the emulator. If it uses CUDA statically, don't strip it"
#define SAMPLED "; beyond run.instruction_limit blocks were left out, so its answers are wrong"

typedef struct {
    emulated_review review;
    session_request request;
    session_result runs[SIDES];
} emulation;

static void put_counts(cJSON *row, const double *counts)
{
    for (size_t kind = 0; kind < SHOWN_COUNTS; kind++)
        json_put_number(row, count_names[kind], counts[kind]);
}

static void put_figures(cJSON *to, const char *name, const usage *used, profile_rows rows)
{
    bool is_sampled = false;
    EACH (row, rows)
        is_sampled |= (*row)->done.is_sampled || (*row)->done.skipped > 0;
    json_put_text(to, "name", name);
    json_put_number(to, "launches", used->launches);
    put_counts(to, used->counts);
    json_put_number(to, "predicted_us", used->predicted_us);
    json_put_bool(to, "sampled", is_sampled);
}

static void put_rows(const emulated_review *self, cJSON *details)
{
    cJSON *kernels = json_put_array(details, "kernels"),
          *skipped = json_put_array(details, "not_run");
    EACH (each, self->sides[NEW]) {
        const activity *done = &(*each)->done;
        const kinship *kin = (*each)->kin;
        if (done->skipped > 0) {
            cJSON *row = json_put_object(skipped, NULL);
            json_put_text(row, "name", (*each)->name);
            json_put_number(row, "times", done->skipped);
            json_put_text(row, "reason", done->lack);
        }
        if (done->used.launches == 0)
            continue;
        cJSON *row = json_put_object(kernels, NULL), *lines = json_put_array(row, "lines");
        put_figures(row, (*each)->name, &done->used, (profile_rows){each, 1, 0});
        json_put_number(row, "registers", done->registers);
        profile_row *old = profile_named(self->sides[OLD], (*each)->name);
        if (old && old->done.used.launches > 0)
            put_figures(json_put_object(row, "old"), old->name, &old->done.used,
                        (profile_rows){&old, 1, 0});
        else if (kin && kin->rows[OLD].count && kin->rows[NEW].count == 1)
            put_figures(json_put_object(row, "old"), kin->rows[OLD].at[0]->name, &kin->used[OLD],
                        kin->rows[OLD]);
        EACH (line, done->used.lines) {
            if (!line->at.file)
                continue;
            cJSON *counted = json_put_object(lines, NULL);
            json_put_text(counted, "file", line->at.file);
            json_put(counted, "line", json_new_uint(line->at.line));
            put_counts(counted, line->counts);
        }
    }
}

/* Null unless the run ended badly, or ran no kernel. */
static const char *trouble_with(pool *memory, const session_result *run, const char *program)
{
    profile_rows rows = profile_of(memory, run);
    strings lacks = {0};
    bool any_ran = false;
    EACH (row, rows) {
        if ((*row)->is_culprit)
            return pool_format(memory, "%s %s", (*row)->name, run->failure);
        any_ran |= (*row)->done.used.launches > 0;
        if ((*row)->done.skipped > 0)
            PUSH(memory, lacks, pool_format(memory, "%s (%s)", (*row)->name, (*row)->done.lack));
    }
    if (!run->failure && any_ran)
        return NULL;
    const char *hint = lacks.count
                           ? pool_format(memory, "; not run: %s", text_some(memory, lacks, 5))
                       : run->is_unsure ? SAMPLED
                                        : "";
    const char *words = run->last_words ? run->last_words : "";
    return pool_format(memory, "%s %s%s%s%s%s", path_name(program),
                       run->failure ? run->failure : "ran no kernel", hint,
                       run->model ? "" : UNREACHED, *words ? "\n" : "", words);
}

static bool read_terms(emulation *self, gate_run *run)
{
    const gate_settings *given = &run->self->settings;
    const gate *old = run->around->base ? run->around->base->terms : NULL;
    emulated_review *review = &self->review;
    contract_request asked = {given->contract.text, run->terms->defines, .uses = 0};
    review->terms = asked.path ? contract_load(run->memory, &asked, run->error) : run->terms;
    if (!review->terms || !verdict_check_terms(run->memory, review->terms, run->error))
        return false;
    if (given->gpu.given && !(review->model = gpu_model_named(given->gpu.text)))
        return FAIL_AT(run->error, given->gpu.at,
                       "there is no model of the GPU '%s'; the models are %s", given->gpu.text,
                       text_join(run->memory, gpu_model_names(run->memory), ", "));
    fault unreadable;
    if (old) {
        asked.path = old->settings.contract.given ? old->settings.contract.text : old->at.file;
        review->base_terms = contract_load(run->memory, &asked, &unreadable);
    }
    /* Then no `accept` entry is known to be new. */
    review->base_terms = old && !review->base_terms ? review->terms : review->base_terms;
    run->result.is_strict =
        review->terms->top.strict.on || (review->base_terms && review->base_terms->top.strict.on);
    return true;
}

static bool run_old(emulation *self, gate_run *run)
{
    const gate_base *base = run->around->base;
    session_result *old = &self->runs[OLD];
    self->request.program = base->program;
    self->request.model = self->review.model;
    if (!session_run(&self->request, old, run->error))
        return false;
    const char *trouble =
        old->failure ? trouble_with(run->memory, old, base->program.command.at[0]) : NULL;
    if (trouble && base->is_named)
        gate_error(run, old->failure_at, "on the old side: %s", trouble);
    else if (trouble) /* the change may be what mends it */
        PUSH(run->memory, run->result.doubts,
             (doubt){gate_subject(run), RULE_NO_VERDICT,
                     .detail = pool_format(run->memory, "in the base, %s", trouble)});
    else
        self->review.sides[OLD] = profile_of(run->memory, old);
    self->review.has_old = !trouble;
    return true;
}

static void sum_up(const emulated_review *review, gate_run *run)
{
    const gate_base *base = run->around->base;
    size_t kernels = 0, sampled = 0;
    double launches = 0;
    EACH (row, review->sides[NEW]) {
        kernels += (*row)->done.used.launches > 0;
        sampled += (*row)->done.is_sampled;
        launches += (*row)->done.used.launches;
    }
    const char *beside = review->has_old     ? pool_format(run->memory, "%zu compared with %s",
                                                           review->compared, base->label)
                         : !base             ? "there is no base to compare with"
                         : base->paths.count ? "the base could not run"
                                             : base->problem;
    run->result.summary = pool_format(
        run->memory, "%zu kernel%s in %.0f launch%s, emulated as the %s%s%s; %s", kernels,
        plural(kernels), launches, launches == 1 ? "" : "es", review->model->name,
        sampled ? pool_format(run->memory, ", %zu from a sample of blocks", sampled) : "",
        review->limited ? ", within limits" : "", beside);
    run->result.proves_nothing = !review->compared && !review->limited;
    json_put_text(run->result.details, "against", review->has_old ? base->label : NULL);
    if ((run->around->is_strict || run->result.is_strict) &&
        (base ? !base->paths.count && !base->is_new : !review->limited))
        gate_error(run, run->self->at, "a strict run must compare these kernels, and %s", beside);
}

bool check_emulated(gate_run *run)
{
    const gate_settings *given = &run->self->settings;
    workbench bench = workbench_open(run->memory);
    emulation self = {.review.run = run};
    emulated_review *review = &self.review;
    if (!read_terms(&self, run))
        return false;
    if (!bench.cuobjdump) {
        gate_lacks(run, "cuobjdump was not found; it comes with the CUDA toolkit, or as "
                        "nvidia-cuda-cuobjdump from PyPI");
        return true;
    }
    EACH (found, run->around->found)
        gate_add(run, *found);
    const run_settings *limits = &review->terms->top.run;
    self.request = (session_request){&bench, gate_command(run, given->command.list), review->model,
                                     limits->instruction_limit.whole, limits->timeout.number};
    self.request.program.folder =
        given->folder.given ? given->folder.text : self.request.program.folder;
    self.request.program.shows_output = run->around->shows_output;
    const session_result *today = &self.runs[NEW];
    if (!(bench.scratch = cleaner_scratch(run->error)) ||
        !session_run(&self.request, &self.runs[NEW], run->error))
        return false;
    const char *trouble = trouble_with(run->memory, today, given->command.list.at[0]);
    review->sides[NEW] = profile_of(run->memory, today);
    review->model = today->model;
    json_put_text(run->result.details, "gpu", today->model ? today->model->name : NULL);
    if (trouble) {
        gate_error(run, today->failure_at, "%s", trouble);
    } else {
        if (run->around->base && run->around->base->paths.count && !run_old(&self, run))
            return false;
        verdict_review(review);
        sum_up(review, run);
    }
    put_rows(review, run->result.details);
    return true;
}
