#include "plan/repeat.h"

#include "report/escape.h"
#include "results/flags.h"
#include "results/mask.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <stdlib.h>

/* Where CI has checked the project out. Its reader is at the top of a checkout elsewhere. */
static const char *workspace(void)
{
    strings variables = STRINGS("GITHUB_WORKSPACE", "CI_PROJECT_DIR", "WORKSPACE");
    EACH (name, variables) {
        const char *path = getenv(*name);
        if (path && *path == '/')
            return path;
    }
    return NULL;
}

static const char *quoted(pool *memory, const char *word)
{
    const char *top = workspace(), *inside = top ? path_inside(word, top) : NULL,
               *text = escape_shell(memory, inside ? inside : word);
    return !inside        ? text
           : *text == '"' ? pool_format(memory, "\"$PWD/%s", text + 1)
                          : pool_format(memory, "\"$PWD/%s\"", text);
}

static void add_words(pool *memory, strings *line, strings words)
{
    EACH (word, words)
        PUSH(memory, *line, quoted(memory, *word));
}

/* The program itself is no secret, but any of its arguments may be. */
static void add_command(pool *memory, strings *line, strings command)
{
    EACH (word, command)
        PUSH(memory, *line, quoted(memory, word == command.at ? *word : mask_word(memory, *word)));
}

static void add_variable(pool *memory, strings *line, const char *name, const char *value)
{
    if (value)
        PUSH(memory, *line, pool_format(memory, "%s=%s", name, quoted(memory, value)));
}

static strings under_ctest(pool *memory, const benchmark_request *request, const version *base,
                           const char *name)
{
    const base_request *project = request->project;
    strings line = {0};
    if (base) {
        /* A branch may have moved by the time that this is read. */
        add_variable(memory, &line, "MYELIN_AGAINST",
                     folder_exists(base->label) ? base->label
                                                : pool_slice(memory, base->commit, 12));
        strings words = flags_split(memory, project->arguments ? project->arguments : "");
        EACH (word, words)
            *word = mask_word(memory, *word);
        add_variable(memory, &line, "MYELIN_AGAINST_CMAKE_ARGS",
                     words.count ? text_join(memory, words, " ") : NULL);
    }
    add_variable(memory, &line, "MYELIN_FILTER", name);
    const char *test = text_replace(memory, request->name, ".", "[.]");
    add_words(memory, &line,
              STRINGS("MYELIN_BENCH_ENFORCE_BUDGET=1", "ctest", "--test-dir", project->build,
                      "--output-on-failure", "-R"));
    PUSH(memory, line,
         pool_format(memory, "'^bench[.]%s$'", text_replace(memory, test, "+", "[+]")));
    if (project->config)
        add_words(memory, &line, STRINGS("-C", project->config));
    return line;
}

static strings as_diff(pool *memory, const benchmark_request *request, const version *base,
                       const char *name)
{
    strings line = {0};
    add_words(memory, &line,
              STRINGS("myelin", "diff", pool_slice(memory, base->commit, 12), "--build",
                      request->project->build, "--filter", name));
    return line;
}

static strings as_drift_check(pool *memory, const benchmark_request *request, const char *name)
{
    const base_request *project = request->project;
    strings line = {0};
    add_words(memory, &line,
              STRINGS("myelin", "history", "check", "--build", project->build, "--filter", name,
                      project->config ? "--config" : NULL, project->config));
    return line;
}

static strings by_hand(pool *memory, const benchmark_request *request, const char *name)
{
    strings line = {0};
    add_words(memory, &line, request->invocation);
    add_words(memory, &line, STRINGS("--filter", name, "--"));
    add_command(memory, &line, request->command);
    return line;
}

static strings profiled(const benchmark_request *request, const bench_program *program,
                        const program_case *which)
{
    pool *memory = program->memory;
    strings line = {0};
    add_words(memory, &line,
              which->on_gpu ? STRINGS("ncu", "--target-processes", "all", "--launch-count", "10")
                            : STRINGS("perf", "record", "--call-graph", "dwarf", "--"));
    const char *here = request->project ? path_real(memory, ".") : NULL;
    if (here)
        add_words(memory, &line, STRINGS("env", "-C", here));
    add_command(memory, &line, request->command);
    if (program->driver->arguments_alone)
        add_words(memory, &line, program->driver->arguments_alone(program, which));
    return line;
}

void repeat_add_commands(const benchmark_request *request, const version *base,
                         const bench_program *program, comparison *compared)
{
    pool *memory = program->memory;
    names *over = names_new(memory), *cases = names_new(memory);
    EACH (row, compared->metrics)
        if (row->verdict == VERDICT_FAIL)
            names_add(over, row->name, row);
    EACH (row, compared->limits)
        if (!row->passed)
            names_add(over, row->name, row);
    EACH (each, program->cases)
        names_add(cases, each->which.name, each);
    EACH (row, compared->cases) {
        const program_case *which = names_get(cases, row->name);
        if (!which || (row->verdict > VERDICT_FAIL && !names_get(over, row->name)))
            continue;
        bool has_own_build =
            request->project && records_own_source(memory, request->project->build);
        strings line = !request->project || (has_own_build && !base)
                           ? by_hand(memory, request, row->name)
                       : request->project->is_exact ? as_drift_check(memory, request, row->name)
                       : has_own_build              ? as_diff(memory, request, base, row->name)
                                                    : under_ctest(memory, request, base, row->name);
        row->repeat_command = text_join(memory, line, " ");
        row->profile_command = text_join(memory, profiled(request, program, which), " ");
    }
}
