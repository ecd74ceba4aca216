#include "plan/traced.h"

#include "measure/alone.h"
#include "object/elf.h"
#include "os/deadline.h"
#include "os/process.h"
#include "project/inputs.h"
#include "project/same_inputs.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/text.h"

/* Nothing shows what those cases use. `traced` may be null. */
static void leave_the_untraced(pool *scratch, const bench_program *traced, bench_program *current)
{
    names *done = names_new(scratch);
    for (size_t i = 0; traced && i < traced->cases.count; i++)
        if (!traced->cases.at[i].result.is_unreached)
            names_add(done, traced->cases.at[i].which.name, "");
    EACH (each, current->cases)
        if (!names_get(done, each->which.name) && !program_samples(each))
            program_leave_unreached(each);
}

/* `cut_short` may be null. */
static bool run_each_once(const benchmark_request *request, bench_program *current, child_plan plan,
                          void (*cut_short)(pool *, const bench_program *, bench_program *))
{
    pool *scratch = pool_new();
    gpu_watch *watch = pool_alloc(scratch, 1, sizeof *watch);
    /* A copy knows whether this run already holds the GPU's lock. */
    *watch = *current->watch;
    watch->memory = scratch;
    fault told_later;
    program_release(current);
    program_request wanted = {current->driver, plan, request->name, current};
    /* A case that is traced will be run at least twice more. */
    bool was_paused = deadline_pause(false);
    double held_us = deadline_hold_back(2.0 / 3);
    bench_program *program =
        program_open(watch, wanted, request->terms, &request->chosen, &told_later);
    bool is_whole = program && alone_smoke(program, request->progress, &told_later);
    if (program)
        EACH (each, program->cases)
            is_whole &= each->result.ending != CASE_FAILED;
    if (deadline_has_passed()) {
        if (cut_short)
            cut_short(scratch, program, current);
        is_whole = false;
    }
    deadline_give_back(held_us);
    deadline_pause(was_paused);
    pool_free(scratch);
    return is_whole;
}

bool traced_run(const benchmark_request *request, bench_program *current, child_plan plan,
                trace_plan trace)
{
    plan.trace = &trace;
    return run_each_once(request, current, plan, leave_the_untraced);
}

/* In the order of their first use, without those that the run wrote. None if tracing failed. */
static strings files_read(const benchmark_request *request, bench_program *current, child_plan plan)
{
    pool *memory = current->memory;
    strings files = {0};
    file_uses uses = {0};
    FILE *log = tmpfile();
    if (!log)
        return files;
    trace_plan trace = {process_path_of(memory, fileno(log)), .folders = STRINGS("")};
    if (traced_run(request, current, plan, trace))
        trace_load(memory, trace.log, &uses);
    fclose(log);
    names *seen = names_new(memory);
    EACH (use, uses)
        if (use->kind != USE_LOOK && names_add(seen, use->real, use) && use->kind != USE_WRITE &&
            use->kind != USE_UPDATE && !trace_is_of_the_system(use) && file_exists(use->real) &&
            !folder_exists(use->real))
            PUSH(memory, files, use->real);
    return files;
}

bool traced_check_apart(const benchmark_request *request, const other_build *base,
                        bench_program *current, fault *error)
{
    strings written = inputs_written_outside(base),
            used = written.count ? files_read(request, current, current->plan) : (strings){0};
    const names *known = names_of(request->memory, written);
    EACH (file, used)
        if (names_get(known, *file))
            return FAIL(error,
                        "the base's build wrote %s, which today's benchmark uses, so both sides "
                        "would run the same code. Have the build write and install only within its "
                        "own checkout",
                        *file);
    return true;
}

bool traced_are_alike(const void *tree, const char *old, const char *current)
{
    const other_build *from = tree;
    if (file_same(old, current) || contents_equal(old, current))
        return true;
    uint64_t size = from ? elf_code_size(old) : 0;
    return size && size == elf_code_size(current) &&
           (elf_same_code(old, current) || products_have_same_inputs(from, current));
}

static bool all_are_alike(strings old, strings current, const other_build *from)
{
    bool alike = old.count == current.count;
    for (size_t i = 0; alike && i < old.count; i++)
        alike = traced_are_alike(from, old.at[i], current.at[i]);
    return alike;
}

bool traced_are_same(const side *old_side, const side *today)
{
    const bench_program *old = old_side->program, *current = today->program;
    const other_build *from = old_side->tree;
    return (!from || json_equal(json_get(old->built.built, "toolchain"),
                                json_get(current->built.built, "toolchain"))) &&
           traced_are_alike(from, old->built.program, current->built.program) &&
           all_are_alike(old->built.libraries, current->built.libraries, from);
}

bool traced_is_untouched(const benchmark_request *request, impact *changes,
                         bench_program *const sides[SIDES])
{
    pool *scratch = pool_new();
    trial_findings found[SIDES];
    bool is_clear = true;
    program_release(sides[OLD]);
    for (int which = NEW; which >= OLD && is_clear; which--) {
        trial *traced = trial_new(scratch);
        child_plan plan = sides[which]->plan;
        impact_arm(changes, which, traced, &plan);
        bool has_run = run_each_once(request, sides[NEW], plan, NULL);
        found[which] = trial_take(scratch, traced);
        changes->is_whole |= which == NEW && has_run && found[NEW].is_whole;
        /* One launch does not show the paths that only some take. */
        is_clear = impact_note(changes, which, found[which]) == REACH_NONE && has_run;
    }
    is_clear = is_clear && impact_same_files(changes, found);
    pool_free(scratch);
    return is_clear;
}
