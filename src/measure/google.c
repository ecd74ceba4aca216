/* A Google Benchmark program, launched for one case at a time. */
#include "measure/launcher.h"

#include "util/text.h"

#include <string.h>

static const char *const unusable_keys[] = {"warmup", "seed", "cache", NULL};

/* It does not say where a case is defined, so the program's sources are searched. */
static void locate(pool *memory, strings sources, const strings *texts, listed_case *listed)
{
    const char *function = pool_slice(memory, listed->name, strcspn(listed->name, "/<"));
    for (size_t i = 0; i < texts->count; i++) {
        const char *found = strstr(texts->at[i], pool_format(memory, "%s(", function));
        found = found ? found : strstr(texts->at[i], function);
        if (found) {
            listed->file = sources.at[i];
            listed->line =
                (int64_t)place_at(NULL, texts->at[i], (size_t)(found - texts->at[i])).line;
            return;
        }
    }
}

static bool list(subject *self, const char *benchmark, fault *error)
{
    (void)benchmark;
    pool *memory = self->memory;
    child_result result;
    manifest_case ended;
    provenance built;
    if (!launcher_run(self, launcher_plan(self, STRINGS("--benchmark_list_tests=true")),
                      self->launched->run->timeout.number, &result, &ended))
        return FAIL_IN(error, self->plan.command.at[0],
                       "%s when asked for its cases; is it a Google Benchmark program?",
                       ended.reason);
    if (!provenance_load(memory, self->found.program, (strings){0}, &built, error))
        return false;
    strings lines = text_split(memory, result.output.bytes, "\n"),
            sources = json_strings(memory, json_get(built.built, "sources")), texts = {0};
    EACH (source, sources) {
        const char *text = file_text(memory, *source);
        PUSH(memory, texts, text ? text : "");
    }
    EACH (name, lines) {
        listed_case listed = {*name, "", 0};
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

static manifest_case launch(subject *self, trial *which, size_t wanted)
{
    const char *name = which->which.name;
    which->threaded |= strstr(name, "/threads:") && !text_ends(name, "/threads:1");
    manifest_case ended;
    /* Every version takes a bare number of seconds. */
    strings options =
        STRINGS(filter_for(self->memory, name),
                pool_format(self->memory, "--benchmark_repetitions=%zu", wanted),
                self->is_smoke ? "--benchmark_min_time=0" : "--benchmark_min_time=0.0005",
                "--benchmark_report_aggregates_only=false", "--benchmark_out_format=json");
    launcher_forget(self);
    const manifest *results = launcher_collect(
        self, launcher_plan(self, options), "--benchmark_out=", which->run.timeout.number, &ended);
    return results ? launcher_pick(results, which) : ended;
}

const launcher google_launcher = {"google", "google_real_time", unusable_keys, list, launch, false};
