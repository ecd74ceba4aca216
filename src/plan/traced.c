#include "plan/traced.h"

#include "measure/alone.h"
#include "object/elf.h"
#include "os/process.h"
#include "project/inputs.h"
#include "project/same_inputs.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/text.h"

bool traced_run(const benchmark_request *request, bench_program *current, child_plan plan,
                trace_plan trace)
{
    pool *scratch = pool_new();
    gpu_watch *watch = pool_alloc(scratch, 1, sizeof *watch);
    /* A copy knows whether this run already holds the GPU's lock. */
    *watch = *current->watch;
    watch->memory = scratch;
    plan.trace = &trace;
    fault told_later;
    program_release(current);
    program_request wanted = {current->driver, plan, request->name, current};
    bench_program *program =
        program_open(watch, wanted, request->terms, &request->chosen, &told_later);
    bool is_whole = program && alone_smoke(program, &told_later);
    if (program)
        EACH (each, program->cases)
            is_whole &= each->result.ending != CASE_FAILED;
    pool_free(scratch);
    return is_whole;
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

static bool are_alike(const char *old, const char *current, const other_build *from)
{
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
        alike = are_alike(old.at[i], current.at[i], from);
    return alike;
}

bool traced_are_same(const benchmark_request *request, const side *old_side, const side *today)
{
    bench_program *old = old_side->program, *current = today->program;
    const other_build *from = old_side->tree;
    if ((from && !json_equal(json_get(old->built.built, "toolchain"),
                             json_get(current->built.built, "toolchain"))) ||
        !are_alike(old->built.program, current->built.program, from) ||
        !all_are_alike(old->built.libraries, current->built.libraries, from))
        return false;
    program_release(old);
    strings before = files_read(request, current, old->plan);
    return before.count && all_are_alike(before, files_read(request, current, current->plan), from);
}
