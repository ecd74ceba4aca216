#include "results/result.h"

#include "util/text.h"

#include <ctype.h>
#include <math.h>

case_result case_named(pool *memory, const char *name)
{
    case_result made = {
        .name = name, .work = {.flops = NAN, .bytes = NAN, .items = NAN}, .how.first_us = NAN};
    PUSH(memory, made.series, series_of(&time_metric));
    return made;
}

const series *case_series(const case_result *self, const char *metric_name)
{
    EACH (each, self->series)
        if (text_is(each->of->name, metric_name))
            return each;
    return NULL;
}

series *case_counter(pool *memory, case_result *self, const char *name)
{
    EACH (each, self->series)
        if (text_is(each->source, COUNTER_SOURCE) && text_is(each->of->name, name))
            return each;
    PUSH(memory, self->series, series_of_counter(memory, name));
    return &self->series.at[self->series.count - 1];
}

size_t run_count(const run_result *self, case_ending ending)
{
    size_t count = 0;
    EACH (counted, self->cases)
        count += counted->ending == ending;
    return count;
}

strings run_names(pool *memory, const run_result *self)
{
    strings all = {0};
    EACH (each, self->cases)
        PUSH(memory, all, each->name);
    strings_append(memory, &all, self->filtered_out);
    return all;
}

static const char *slug(pool *memory, const char *const *parts, size_t count)
{
    strings words = {0};
    for (size_t i = 0; i < count; i++) {
        char *part = pool_format(memory, "%.70s", parts[i] ? parts[i] : "");
        for (char *c = part; *c; c++)
            *c = (char)(isalnum((unsigned char)*c) || *c == '_' ? tolower((unsigned char)*c) : ' ');
        strings_append(memory, &words, text_split(memory, part, " "));
    }
    return words.count ? text_join(memory, words, "-") : "unknown";
}

static const char *machine(pool *memory, const run_result *self, const char *cpu_id)
{
    const cJSON *toolchain = json_get(self->provenance, "toolchain");
    const char *parts[] = {json_text(toolchain, "host_arch"), json_text(toolchain, "cpu_model"),
                           cpu_id, json_text(json_get(self->provenance, "device"), "name")};
    return slug(memory, parts, COUNT(parts));
}

const char *run_machine(pool *memory, const run_result *self)
{
    return machine(memory, self, json_text(self->provenance, "cpu_id"));
}

const char *run_machine_by_name(pool *memory, const run_result *self)
{
    return machine(memory, self, NULL);
}

const char *run_configuration(pool *memory, const run_result *self)
{
    const cJSON *toolchain = json_get(self->provenance, "toolchain");
    strings compilers = json_strings(memory, json_get(toolchain, "compilers")), parts = {0};
    const char *type = json_text(toolchain, "build_type");
    PUSH(memory, parts, type ? type : "default");
    /* "C: GNU 12.2.0". A new version replaces the old one, and so shares its file. */
    EACH (compiler, compilers) {
        strings words = text_split(memory, *compiler, " ");
        if (words.count > 1 && !strings_have(parts, words.at[1]))
            PUSH(memory, parts, words.at[1]);
    }
    strings_append(memory, &parts, json_strings(memory, json_get(self->provenance, "features")));
    return pool_format(memory, "%.70s", slug(memory, parts.at, parts.count));
}
