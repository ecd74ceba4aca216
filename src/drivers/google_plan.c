#include "drivers/google_plan.h"

#include "drivers/launch.h"
#include "util/text.h"

#include <string.h>

/* Its filter is a POSIX extended regular expression. */
const char *google_filter(pool *memory, const char *name)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    fputs("--benchmark_filter=^", out);
    for (; *name; name++)
        fprintf(out, strchr(".[\\()*+?{|^$", *name) ? "\\%c" : "%c", *name);
    fputc('$', out);
    return text_close(memory, &builder);
}

child_plan google_plan(const bench_program *self, const program_case *which, size_t repetitions,
                       double least_us)
{
    /* Every version takes a bare number of seconds. */
    child_plan plan = launch_plan(
        self, STRINGS(google_filter(self->memory, which->definition->name),
                      pool_format(self->memory, "--benchmark_repetitions=%zu", repetitions),
                      pool_format(self->memory, "--benchmark_min_time=%g", least_us / 1e6),
                      "--benchmark_report_aggregates_only=false", "--benchmark_out_format=json"));
    plan.has_fixed_addresses = self->fixes_addresses;
    return plan;
}

bool google_has_threads(const program_case *which)
{
    const char *name = which->definition->name;
    return strstr(name, "/threads:") && !text_ends(name, "/threads:1");
}
