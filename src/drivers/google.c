/* A Google Benchmark program, launched for one case at a time. */
#include "drivers/launch.h"

#include "util/text.h"

#include <string.h>

/* It does not say where a case is defined, so the program's sources are searched. */
static void locate(pool *memory, strings sources, const strings *texts, listed_case *listed)
{
    const char *function = pool_slice(memory, listed->name, strcspn(listed->name, "/<"));
    for (size_t i = 0; i < texts->count; i++) {
        const char *found = strstr(texts->at[i], pool_format(memory, "%s(", function));
        found = found ? found : strstr(texts->at[i], function);
        if (found) {
            listed->source = place_at(sources.at[i], texts->at[i], (size_t)(found - texts->at[i]));
            return;
        }
    }
}

static bool list(bench_program *self, fault *error)
{
    pool *memory = self->memory;
    child_result result;
    case_result ended;
    if (!launch_find_program(self, error))
        return false;
    if (!launch_run(memory, launch_plan(self, STRINGS("--benchmark_list_tests=true")),
                    self->run->timeout.number, &result, &ended))
        return FAIL_IN(error, self->plan.command.at[0],
                       "%s when asked for its cases; is it a Google Benchmark program?",
                       ended.reason);
    strings lines = text_split(memory, result.output.bytes, "\n"),
            sources = json_strings(memory, json_get(self->built.built, "sources")), texts = {0};
    EACH (source, sources) {
        const char *text = file_text(memory, *source);
        PUSH(memory, texts, text ? text : "");
    }
    EACH (name, lines) {
        listed_case listed = {.name = *name};
        locate(memory, sources, &texts, &listed);
        PUSH(memory, self->found.cases, listed);
    }
    return true;
}

/* Its filter is a POSIX extended regular expression. */
static const char *filter_for(pool *memory, const char *name)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    fputs("--benchmark_filter=^", out);
    for (; *name; name++)
        fprintf(out, strchr(".[\\()*+?{|^$", *name) ? "\\%c" : "%c", *name);
    fputc('$', out);
    return text_close(memory, &builder);
}

static case_result launch(bench_program *self, pool *scratch, program_case *which, size_t wanted)
{
    const char *name = which->definition->name;
    which->threaded |= strstr(name, "/threads:") && !text_ends(name, "/threads:1");
    case_result ended;
    /* Every version takes a bare number of seconds. */
    strings options =
        STRINGS(filter_for(self->memory, name),
                pool_format(self->memory, "--benchmark_repetitions=%zu", wanted),
                self->is_smoke ? "--benchmark_min_time=0" : "--benchmark_min_time=0.0005",
                "--benchmark_report_aggregates_only=false", "--benchmark_out_format=json");
    const run_result *results =
        launch_collect(self, scratch, launch_plan(self, options),
                       "--benchmark_out=", which->run.timeout.number, &ended);
    return results ? launch_pick(scratch, results, which) : ended;
}

static size_t sample(bench_program *self, program_case *which, size_t wanted, int cpu)
{
    return launch_sample(self, which, wanted, cpu, launch, "google_real_time");
}

const driver google_driver = {
    .name = "google",
    .unusable_keys = (const char *const[]){"dims", "warmup", "seed", "cache", NULL},
    .list = list,
    .sample = sample,
};
