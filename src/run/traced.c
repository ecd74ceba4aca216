#include "run/traced.h"

#include "measure/alone.h"
#include "util/contents.h"
#include "util/elf.h"
#include "util/folders.h"
#include "util/text.h"

bool traced_run(bench_program *current, const compare_request *asked, child_plan plan,
                trace_plan trace)
{
    pool *scratch = pool_new();
    gpu_watch *watch = pool_alloc(scratch, 1, sizeof *watch);
    *watch = (gpu_watch){.memory = scratch};
    plan.trace = &trace;
    fault ignored;
    program_rest(current);
    program_request wanted = {current->driver, plan, asked->name, current};
    bench_program *program = program_open(watch, wanted, asked->terms, &asked->chosen, &ignored);
    bool is_whole = program && alone_smoke(program, &ignored);
    if (program)
        EACH (each, program->cases)
            is_whole &= each->result.ending != CASE_FAILED;
    pool_free(scratch);
    return is_whole;
}

/* In the order of their first use, without those that the run wrote. None if tracing failed. */
static strings files_read(bench_program *current, const compare_request *asked, child_plan plan)
{
    pool *memory = current->memory;
    strings files = {0};
    file_uses uses = {0};
    FILE *log = tmpfile();
    if (!log)
        return files;
    trace_plan trace = {pool_format(memory, "/dev/fd/%d", fileno(log)), STRINGS(""), NULL, false};
    if (traced_run(current, asked, plan, trace))
        trace_load(memory, trace.log, &uses);
    fclose(log);
    names *seen = names_new(memory);
    EACH (use, uses)
        if (use->kind != USE_LOOK && names_add(seen, use->real, use) && use->kind != USE_WRITE &&
            !trace_is_of_the_system(use) && file_exists(use->real) && !folder_exists(use->real))
            PUSH(memory, files, use->real);
    return files;
}

static bool are_alike(const char *old, const char *current, bool are_builds)
{
    return file_same(old, current) || contents_equal(old, current) ||
           (are_builds && elf_same_code(old, current));
}

static bool all_are_alike(strings old, strings current, bool are_builds)
{
    bool alike = old.count == current.count;
    for (size_t i = 0; alike && i < old.count; i++)
        alike = are_alike(old.at[i], current.at[i], are_builds);
    return alike;
}

bool traced_are_same(bench_program *old, bench_program *current, const compare_request *asked,
                     bool are_builds)
{
    if (!are_alike(old->built.program, current->built.program, are_builds) ||
        !all_are_alike(old->built.libraries, current->built.libraries, are_builds))
        return false;
    program_rest(old);
    strings before = files_read(current, asked, old->plan);
    return before.count &&
           all_are_alike(before, files_read(current, asked, current->plan), are_builds);
}
