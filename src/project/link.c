#include "project/link.h"

#include "project/cache.h"
#include "results/flags.h"
#include "util/folders.h"
#include "util/json.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

#define NINJA_TIMEOUT_US 600e6

/* Keeps the words of a command if it writes the file. */
static bool take_words(pool *memory, strings words, link_command *self)
{
    bool makes_it = false;
    self->words = (strings){0};
    self->soname = NULL;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.at[i];
        if (text_is(word, "-o") && i + 1 < words.count) {
            makes_it = file_same(path_join(memory, self->folder, words.at[++i]), self->file);
            continue;
        }
        if (text_starts(word, "-Wl,-soname,"))
            self->soname = word + strlen("-Wl,-soname,");
        if (text_is(word, "-Xlinker") && i + 1 < words.count &&
            text_starts(words.at[i + 1], "--dependency-file"))
            i++;
        else if (!text_starts(word, "-Wl,--dependency-file") && !text_starts(word, "-Wl,-Map"))
            PUSH(memory, self->words, word);
    }
    return makes_it;
}

/* A line of the shell's, whose commands are joined by &&. */
static bool take_line(pool *memory, const char *line, link_command *self)
{
    strings words = flags_split(memory, line);
    for (size_t first = 0, end = 0; first < words.count; first = ++end) {
        while (end < words.count && !text_is(words.at[end], "&&"))
            end++;
        if (take_words(memory, (strings){words.at + first, end - first, 0}, self))
            return true;
    }
    return false;
}

static bool ask_ninja(pool *memory, cmake_cache settings, link_command *self)
{
    const char *ninja = cache_value(settings, "CMAKE_MAKE_PROGRAM");
    strings descriptions = folder_list(memory, self->folder = self->build, ".ninja");
    EACH (description, descriptions) {
        /* With -x, it spells out what it would put in a response file. */
        child_plan plan = {.command = STRINGS(ninja ? ninja : "ninja", "-f", *description, "-n",
                                              "-t", "compdb", "-x"),
                           .folder = self->build};
        pool *scratch = pool_new();
        child_result result;
        fault ignored;
        const cJSON *edges = child_run(scratch, &plan, NINJA_TIMEOUT_US, &result, &ignored)
                                 ? json_parse(scratch, "ninja", result.output, &ignored)
                                 : NULL;
        bool found = false;
        JSON_EACH (edge, edges) {
            const char *output = json_text(edge, "output"), *line = json_text(edge, "command");
            found = found || (output && line && text_is(path_name(output), path_name(self->file)) &&
                              take_line(memory, line, self));
        }
        pool_free(scratch);
        if (found)
            return true;
    }
    return false;
}

/* Each target has its commands in <folder>/CMakeFiles/<target>.dir/link.txt. */
static bool ask_make(pool *memory, link_command *self)
{
    const char *listed =
        file_text(memory, path_join(memory, self->build, "CMakeFiles/TargetDirectories.txt"));
    strings targets = text_split(memory, listed ? listed : "", "\n");
    EACH (target, targets) {
        const char *text = file_text(memory, path_join(memory, *target, "link.txt"));
        self->folder = path_folder(memory, path_folder(memory, *target));
        strings lines =
            text_split(memory, text && strstr(text, path_name(self->file)) ? text : "", "\n");
        EACH (line, lines)
            if (take_line(memory, *line, self))
                return true;
    }
    return false;
}

static const char *build_around(pool *memory, const char *file)
{
    for (const char *folder = file; strchr(folder + 1, '/');) {
        folder = path_folder(memory, folder);
        if (file_exists(path_join(memory, folder, "CMakeCache.txt")))
            return folder;
    }
    return NULL;
}

bool link_find(pool *memory, const char *file, const char *build, link_command *self, fault *error)
{
    *self = (link_command){.file = file, .build = build ? build : build_around(memory, file)};
    cmake_cache settings;
    if (!self->build)
        return FAIL(error, "%s is not in a CMake build folder", path_name(file));
    if (!cache_load(memory, self->build, &settings, error))
        return false;
    const char *generator = cache_value(settings, "CMAKE_GENERATOR");
    return (generator && strstr(generator, "Ninja") ? ask_ninja(memory, settings, self)
                                                    : ask_make(memory, self)) ||
           FAIL(error, "the build has no command that links %s", path_name(file));
}

child_plan link_plan(pool *memory, const link_command *self, const char *output,
                     const char *libraries, strings more)
{
    child_plan plan = {.folder = self->folder, .reads = READ_BOTH};
    EACH (word, self->words) {
        /* A launcher may come before the compiler, and takes no option of the linker's. */
        if (libraries && text_starts(*word, "-Wl,-rpath,")) {
            strings_append(memory, &plan.command,
                           STRINGS("-Xlinker", "-rpath", "-Xlinker", libraries));
            libraries = NULL;
        }
        PUSH(memory, plan.command, *word);
    }
    strings_append(memory, &plan.command, more);
    strings_append(memory, &plan.command, STRINGS("-o", output));
    return plan;
}
