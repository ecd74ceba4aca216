#include "project/graph.h"

#include "os/child.h"
#include "results/flags.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

#define NINJA_TIMEOUT_US 600e6

typedef struct {
    const current_build *build;
    pool *memory;
    build_graph *graph;
} reader;

static const char *absolute(const reader *self, const char *path)
{
    return path_normal(self->memory, path_join(self->memory, self->build->folder, path));
}

static void note_command(const reader *self, const char *output, bool is_custom)
{
    self->graph->has_own_commands |= is_custom && !strstr(output, "myelin-prestamp-");
}

static void add_edge(const reader *self, const char *output, const char *input, bool is_custom)
{
    note_command(self, output, is_custom);
    PUSH(self->memory, self->graph->edges,
         (build_edge){absolute(self, output), absolute(self, input), is_custom});
}

/* Ninja */

/* With -n it leaves its logs alone, which the build that runs this may have open. */
static const char *ask_ninja(const reader *self, const char *tool, strings targets, fault *error)
{
    child_plan plan = {.folder = self->build->folder};
    const char *ninja = cache_value(self->build->settings, "CMAKE_MAKE_PROGRAM");
    strings_append(self->memory, &plan.command,
                   STRINGS(ninja ? ninja : "ninja", "-f", path_name(self->graph->described), "-n",
                           "-t", tool));
    strings_append(self->memory, &plan.command, targets);
    child_result result;
    if (!child_run(self->memory, &plan, NINJA_TIMEOUT_US, &result, error))
        return NULL;
    if (!result.status || strstr(result.log, "unknown target"))
        return result.status ? "" : result.output.bytes;
    fault_set(error, (place){0}, "ninja failed: %s", result.log);
    return NULL;
}

static const char *quoted(pool *memory, const char *text, const char *before)
{
    const char *start = strstr(text, before);
    start = start ? start + strlen(before) : "";
    return pool_slice(memory, start, strcspn(start, "\""));
}

/* In Graphviz's language. A rule with one input and one output is an arrow that has its name; any
 * other is an ellipse, with an arrow to each output and a line from each input. */
static void read_drawing(const reader *self, const char *text, const char *only_output,
                         strings *objects)
{
    pool *memory = self->memory;
    strings lines = text_split(memory, text, "\n");
    names *labels = names_new(memory), *outputs = names_new(memory);
    EACH (line, lines)
        if (**line == '"' && !strstr(*line, "\" -> \""))
            names_add(labels, quoted(memory, *line, "\""), quoted(memory, *line, "label=\""));
    EACH (line, lines) {
        const char *tail = quoted(memory, *line, "\""), *head = quoted(memory, *line, "\" -> \""),
                   *input = names_get(labels, tail), *target = names_get(labels, head);
        if (!input || !target || strstr(*line, "style=dotted"))
            continue;
        if (!strchr(*line, '[')) {
            names_add(outputs, tail, target);
            note_command(self, target, !only_output && text_is(input, "CUSTOM_COMMAND"));
            continue;
        }
        bool is_ellipse = strstr(*line, "arrowhead=none");
        const char *rule = is_ellipse ? target : quoted(memory, *line, "label=\" "),
                   *output = is_ellipse ? names_get(outputs, head) : target;
        if (only_output ? !text_is(rule, "RERUN_CMAKE") : !output || text_is(rule, "phony"))
            continue;
        add_edge(self, only_output ? only_output : output, input, text_is(rule, "CUSTOM_COMMAND"));
        if (strstr(rule, "_COMPILER_"))
            PUSH(memory, *objects, output);
    }
}

/* "a.o: #deps 2, ...", and then an indented line for each header. */
static bool read_headers(const reader *self, strings objects, fault *error)
{
    enum { AT_ONCE = 500 };
    strings_sort_unique(&objects);
    for (size_t first = 0; first < objects.count; first += AT_ONCE) {
        size_t left = objects.count - first;
        const char *text = ask_ninja(
                       self, "deps",
                       (strings){objects.at + first, left < AT_ONCE ? left : AT_ONCE, 0}, error),
                   *object = NULL;
        if (!text)
            return false;
        strings lines = text_split(self->memory, text, "\n");
        EACH (line, lines) {
            const char *end = strstr(*line, ": #deps ");
            if (end)
                object = pool_slice(self->memory, *line, (size_t)(end - *line));
            else if (object && **line == ' ')
                add_edge(self, object, *line + strspn(*line, " "), false);
        }
    }
    return true;
}

static bool read_ninja(const reader *self, const char *file, fault *error)
{
    const char *inside = path_inside(file, self->build->folder), *target = inside ? inside : file;
    strings objects = {0};
    const char *made = ask_ninja(self, "graph", STRINGS(target), error),
               *configured = made ? ask_ninja(self, "graph",
                                              STRINGS(path_name(self->graph->described)), error)
                                  : NULL;
    if (!configured ||
        !(self->graph->commands = ask_ninja(self, "commands", STRINGS(target), error)))
        return false;
    read_drawing(self, made, NULL, &objects);
    read_drawing(self, configured, CMAKE_LAST_RUN, &objects);
    return read_headers(self, objects, error);
}

/* Make */

typedef struct {
    strings inputs;
    bool is_custom, is_further_output, is_seen;
} make_rule;

static void read_rules(const reader *self, const char *path, names *rules)
{
    pool *memory = self->memory;
    const char *text = file_text(memory, path);
    strings lines = text_split(memory, text_replace(memory, text ? text : "", "\\\n", " "), "\n");
    make_rule *rule = NULL;
    EACH (line, lines) {
        const char *colon =
            strchr("\t#.", **line) && !text_starts(*line, "../") ? NULL : strchr(*line, ':');
        /* A command's further outputs each have a rule that only follows the first. */
        if (rule && **line == '\t' && strstr(*line, " -E touch_nocreate "))
            rule->is_further_output = true;
        strings outputs =
            flags_split(memory, colon ? pool_slice(memory, *line, (size_t)(colon - *line)) : "");
        if (!colon || outputs.count != 1)
            continue;
        const char *output = absolute(self, outputs.at[0]);
        names_add(rules, output, pool_alloc(memory, 1, sizeof *rule));
        rule = names_get(rules, output);
        strings_append(memory, &rule->inputs, flags_split(memory, colon + 1));
    }
}

/* CMake lists the first output of each custom command, after a hash and a space. */
static void mark_custom_rules(const reader *self, names *rules)
{
    const char *text = file_text(self->memory, absolute(self, "CMakeFiles/CMakeRuleHashes.txt"));
    strings lines = text_split(self->memory, text ? text : "", "\n");
    EACH (line, lines) {
        const char *space = **line == '#' ? NULL : strchr(*line, ' ');
        make_rule *rule = space ? names_get(rules, absolute(self, space + 1)) : NULL;
        if (rule)
            rule->is_custom = true;
    }
}

static void follow_rules(const reader *self, const char *output, names *rules)
{
    make_rule *rule = names_get(rules, output);
    if (!rule || rule->is_seen)
        return;
    rule->is_seen = true;
    if (rule->is_further_output && rule->inputs.count) {
        const make_rule *first = names_get(rules, absolute(self, rule->inputs.at[0]));
        rule->is_custom |= first && first->is_custom;
    }
    note_command(self, output, rule->is_custom);
    if (text_ends(output, ".o"))
        read_rules(self, pool_format(self->memory, "%s.d", output), rules);
    EACH (input, rule->inputs) {
        if (text_ends(*input, "compiler_depend.ts"))
            continue;
        add_edge(self, output, *input, rule->is_custom);
        follow_rules(self, absolute(self, *input), rules);
    }
}

/* A target may depend on another with no file between them. Makefile2 has those rules. */
static void follow_targets(const reader *self, const char *target, names *rules)
{
    pool *memory = self->memory;
    make_rule *whole = names_get(rules, path_join(memory, target, "all"));
    if (!whole || whole->is_seen)
        return;
    whole->is_seen = true;
    follow_rules(self, path_join(memory, target, "build"), rules);
    EACH (other, whole->inputs)
        follow_targets(self, path_folder(memory, absolute(self, *other)), rules);
}

static bool read_make(const reader *self, const char *file, fault *error)
{
    pool *memory = self->memory;
    buffer folders, listing;
    if (!file_read(memory, absolute(self, "CMakeFiles/TargetDirectories.txt"), 64 * MIB, &folders,
                   error) ||
        !file_read(memory, self->graph->described, 64 * MIB, &listing, error))
        return false;
    names *rules = names_new(memory);
    strings lines = text_split(memory, folders.bytes, "\n");
    EACH (folder, lines)
        read_rules(self, path_join(memory, *folder, "build.make"), rules);
    read_rules(self, absolute(self, "CMakeFiles/Makefile2"), rules);
    mark_custom_rules(self, rules);
    follow_rules(self, file, rules);
    EACH (folder, lines) {
        const make_rule *made = names_get(rules, path_join(memory, *folder, "build"));
        if (made && made->inputs.count && text_is(absolute(self, made->inputs.at[0]), file))
            follow_targets(self, *folder, rules);
    }
    const char *inputs = strstr(listing.bytes, "set(CMAKE_MAKEFILE_DEPENDS");
    lines = text_split(memory, inputs ? inputs : "", "\n");
    for (size_t i = 1; i < lines.count && strchr(lines.at[i], '"'); i++)
        add_edge(self, CMAKE_LAST_RUN, quoted(memory, lines.at[i], "\""), false);
    return true;
}

bool graph_load(const current_build *build, const char *file, build_graph *self, fault *error)
{
    const char *generator = cache_value(build->settings, "CMAKE_GENERATOR");
    reader from = {build, build->memory, self};
    const char *described = !strstr(generator, "Ninja") ? "CMakeFiles/Makefile.cmake"
                            : strstr(generator, "Multi") && build->config
                                ? pool_format(build->memory, "build-%s.ninja", build->config)
                                : "build.ninja";
    *self = (build_graph){.commands = "", .described = absolute(&from, described)};
    return strstr(generator, "Ninja") ? read_ninja(&from, file, error)
                                      : read_make(&from, file, error);
}
