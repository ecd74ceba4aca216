/* The metrics that a driver counts in a run of their own. */
#include "measure/metrics.h"

#include "object/elf.h"
#include "os/events.h"
#include "os/process.h"
#include "util/folders.h"
#include "util/globs.h"
#include "util/paths.h"
#include "util/text.h"

/* The kernel keeps a part of the count on each CPU, and maps files in runs of pages. */
#define RESIDENT_RESOLUTION (256 * 1024.0)

/* One of these stops a program that has another library in front of it, and so does Valgrind. */
static const char *sanitizer_in(const bench_program *program)
{
    strings loaded = program->found.loaded;
    if (!program->found.is_certain && elf_is_dynamic(program->found.program))
        loaded = process_linked_files(program->memory, program->found.program,
                                      program->plan.environment);
    EACH (file, loaded)
        if (any_glob_matches(STRINGS("lib[atlm]san.so*", "libhwasan.so*", "libclang_rt.[atlm]san*"),
                             path_name(*file)))
            return path_name(*file);
    return NULL;
}

static bool count_in_loop(bench_program *program, const program_case *which, count_kind kind,
                          series *into, fault *why)
{
    if (which->on_gpu)
        return FAIL(why, "it runs on a GPU, where the loop has the driver's own work in it");
    const char *sanitizer = kind == COUNT_EVENTS ? NULL : sanitizer_in(program);
    if (sanitizer)
        return FAIL(why, "it can't be counted beside a sanitizer, and it loads %s", sanitizer);
    return program->driver->count(program, which, kind, into, why);
}

static bool count_calls(bench_program *program, const program_case *which,
                        const metric_settings *asked, series *into, fault *why)
{
    (void)asked;
    return count_in_loop(program, which, COUNT_CALLS, into, why);
}

static bool count_bytes(bench_program *program, const program_case *which,
                        const metric_settings *asked, series *into, fault *why)
{
    (void)asked;
    return count_in_loop(program, which, COUNT_BYTES, into, why);
}

static bool count_peak(bench_program *program, const program_case *which,
                       const metric_settings *asked, series *into, fault *why)
{
    (void)asked;
    return program->driver->count(program, which, COUNT_PEAK, into, why);
}

static bool count_instructions(bench_program *program, const program_case *which,
                               const metric_settings *asked, series *into, fault *why)
{
    uint64_t source = asked->source.whole;
    fault lack;
    bool has_events = source != SOURCE_VALGRIND && events_are_available(&lack);
    if (!has_events && source == SOURCE_COUNTERS)
        return FAIL(why, "%s", lack.text);
    if (!has_events && !folders_find_program(program->memory, "valgrind"))
        return FAIL(why, "%s%sValgrind is not installed (apt-get install valgrind)",
                    source == SOURCE_AUTO ? lack.text : "", source == SOURCE_AUTO ? ", and " : "");
    into->source = has_events ? "counters" : "valgrind";
    return count_in_loop(program, which, has_events ? COUNT_EVENTS : COUNT_CALLGRIND, into, why);
}

const meter allocations_meter = {{"allocations", "calls", .exact = true}, false, count_calls};
const meter allocated_bytes_meter = {{"allocated_bytes", "B", .exact = true}, false, count_bytes};
const meter peak_memory_meter = {
    {"peak_memory", "B", .exact = true, .resolution = RESIDENT_RESOLUTION}, false, count_peak};
const meter instructions_meter = {
    {"instructions", "instructions", .exact = true}, false, count_instructions};
