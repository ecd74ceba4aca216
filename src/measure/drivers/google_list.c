/* The cases of a Google Benchmark program. */
#include "measure/drivers/google_plan.h"

#include "measure/drivers/launch.h"
#include "results/foreign.h"
#include "util/text.h"

#include <ctype.h>
#include <string.h>

/* It does not say where a case is defined, so the program's sources are searched. */
static void locate(pool *memory, strings sources, const strings *texts, listed_case *listed)
{
    const char *function = pool_slice(memory, listed->selector, strcspn(listed->selector, "/<"));
    for (size_t i = 0; i < texts->count; i++) {
        const char *found = strstr(texts->at[i], pool_format(memory, "%s(", function));
        found = found ? found : strstr(texts->at[i], function);
        if (found) {
            listed->source = place_at(sources.at[i], texts->at[i], (size_t)(found - texts->at[i]));
            return;
        }
    }
}

/* With a mark for each word that has a digit, such as a time or a process's number. */
static const char *shape_of(pool *memory, const char *line)
{
    char *shape = pool_copy(memory, line), *out = shape;
    while (*line) {
        size_t length = 0;
        while (isalnum((unsigned char)line[length]))
            length++;
        bool varies = strcspn(line, "0123456789") < length;
        length += !length;
        out = varies ? stpcpy(out, "#") : mempcpy(out, line, length);
        line += length;
    }
    *out = '\0';
    return shape;
}

/* A banner with no newline runs into the first name, and what follows the list ends its line. */
static void part_from(const char *banner, strings *lines)
{
    size_t length = strlen(banner);
    if (lines->count > 1 && text_ends(banner, lines->at[lines->count - 1]))
        length -= strlen(lines->at[--lines->count]);
    if (lines->count && !strncmp(lines->at[0], banner, length) && lines->at[0][length])
        lines->at[0] += length;
}

/* The list shares standard output with whatever else the program prints. That is what it also
 * prints when no case is listed. */
static strings without_banners(pool *memory, const char *listed, const char *banners)
{
    strings lines = text_split(memory, listed, "\n"), others = text_split(memory, banners, "\n"),
            kept = {0};
    names *counts = names_new(memory);
    EACH (line, others) {
        const char *shape = shape_of(memory, *line);
        names_add(counts, shape, pool_alloc(memory, 1, sizeof(size_t)));
        ++*(size_t *)names_get(counts, shape);
    }
    EACH (line, lines) {
        size_t *count = others.count ? names_get(counts, shape_of(memory, *line)) : NULL;
        if (count && *count)
            --*count;
        else
            PUSH(memory, kept, *line);
    }
    EACH (line, others)
        if (*(const size_t *)names_get(counts, shape_of(memory, *line)))
            part_from(*line, &kept);
    /* A program that ignores the filter has listed its cases both times. */
    return kept.count ? kept : lines;
}

static bool ask_for_list(const bench_program *self, const char *filter, child_result *result,
                         case_result *ended)
{
    /* A main with its own file reporter insists on a file. */
    const char *no_file = GOOGLE_RESULTS_OPTION "/dev/null";
    return launch_run(self->memory,
                      launch_plan(self, STRINGS("--benchmark_list_tests=true",
                                                "--benchmark_format=console", no_file, filter)),
                      self->run->timeout.number, result, ended);
}

/* A launcher such as mpirun starts several copies of the program, and each prints the list. Cases
 * may also share a name, so if none is listed only once, a run shows how many have the first name.
 */
static strings without_copies(bench_program *self, strings lines)
{
    pool *memory = self->memory;
    names *counts = names_new(memory);
    EACH (name, lines) {
        names_add(counts, *name, pool_alloc(memory, 1, sizeof(size_t)));
        ++*(size_t *)names_get(counts, *name);
    }
    EACH (name, lines)
        if (*(const size_t *)names_get(counts, *name) == 1)
            return lines;
    case_result ended;
    const run_result *results =
        lines.count
            ? google_collect(self, memory,
                             &(program_case){.definition = &(listed_case){.selector = lines.at[0]},
                                             .run = *self->run,
                                             .shortening = 1},
                             &(google_launch){.repetitions = 1}, &ended)
            : NULL;
    size_t copies =
        results ? *(const size_t *)names_get(counts, lines.at[0]) / results->cases.count : 0;
    strings kept = {0};
    EACH (name, lines)
        if (copies < 2 || (*(size_t *)names_get(counts, *name))-- % copies == 0)
            PUSH(memory, kept, *name);
    return kept;
}

bool google_list(bench_program *self, fault *error)
{
    pool *memory = self->memory;
    child_result all, none;
    case_result ended;
    if (!launch_find_program(self, error))
        return false;
    if (!ask_for_list(self, NULL, &all, &ended))
        return FAIL_IN(error, self->plan.command.at[0],
                       "%s when asked for its cases; is it a Google Benchmark program?",
                       ended.reason);
    /* Some programs fail when nothing matches. */
    ask_for_list(self, "--benchmark_filter=^$", &none, &ended);
    strings lines = without_banners(memory, all.output.bytes,
                                    none.output.bytes ? none.output.bytes : ""),
            sources = json_strings(memory, json_get(self->built.built, "sources")), texts = {0};
    EACH (source, sources) {
        const char *text = file_text(memory, *source);
        PUSH(memory, texts, text ? text : "");
    }
    names *taken = names_new(memory);
    lines = without_copies(self, lines);
    EACH (name, lines) {
        listed_case listed = {.name = foreign_own_name(memory, taken, *name), .selector = *name};
        locate(memory, sources, &texts, &listed);
        PUSH(memory, self->found.cases, listed);
    }
    return true;
}
