#include "project/choices.h"

#include "project/checkout.h"
#include "project/records.h"
#include "util/contents.h"
#include "util/files.h"
#include "util/globs.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static strings decode_words(pool *memory, const char *digits)
{
    size_t size = strcspn(digits, " ") / 2;
    char *bytes = pool_alloc(memory, size + 1, 1);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (char)strtol((char[]){digits[2 * i], digits[2 * i + 1], 0}, NULL, 16);
    strings words = {0};
    for (size_t at = 0; at < size; at += strlen(bytes + at) + 1)
        PUSH(memory, words, bytes + at);
    return words;
}

/* The value of the option at `*index`, joined to it or in the next word, or null for another. */
static const char *value_of(strings words, size_t *index, const char *option)
{
    const char *word = words.at[*index];
    if (!word || !text_starts(word, option))
        return NULL;
    word += strlen(option);
    if (*word)
        return word + (*word == '=');
    return *index + 1 < words.count ? words.at[++*index] : NULL;
}

static void forget(choices *self, const char *glob)
{
    size_t kept = 0;
    EACH (entry, self->declared)
        if (!glob_matches(glob, entry->name))
            self->declared.at[kept++] = *entry;
    self->declared.count = kept;
}

/* NAME=value or NAME:TYPE=value. CMake makes a relative path absolute, from where it was run. */
static void declare(const current_build *current, choices *self, const char *text)
{
    pool *memory = current->memory;
    const char *name = pool_slice(memory, text, strcspn(text, ":=")), *type = text + strlen(name),
               *equals = strchr(type, '=');
    if (!equals)
        return;
    cache_entry entry = {name,
                         *type == ':' ? pool_slice(memory, type + 1, (size_t)(equals - type - 1))
                                      : "UNINITIALIZED",
                         equals + 1, false};
    const cache_entry *stored = cache_find(current->settings, name);
    if (stored && text_ends(stored->type, "PATH") && *entry.value && *entry.value != '/' &&
        text_is(path_name(stored->value), path_name(path_normal(memory, entry.value))))
        entry = *stored;
    else if (stored && text_is(stored->value, entry.value) && text_ends(stored->type, "PATH"))
        entry.type = stored->type;
    forget(self, name);
    PUSH(memory, self->declared, entry);
}

static void read_command(const current_build *current, choices *self, const char *line)
{
    pool *memory = current->memory;
    strings words = decode_words(memory, line);
    const char *space = strchr(line, ' '), *here = space ? space + 1 : "", *value = NULL;
    for (size_t i = 1; i < words.count; i++) {
        if ((value = value_of(words, &i, "-D")))
            declare(current, self, value);
        else if ((value = value_of(words, &i, "--toolchain")))
            declare(current, self, pool_format(memory, "CMAKE_TOOLCHAIN_FILE=%s", value));
        else if ((value = value_of(words, &i, "-U")))
            forget(self, value);
        else if ((value = value_of(words, &i, "--presets-file")))
            self->presets_file = path_normal(memory, path_join(memory, here, value));
        else if ((value = value_of(words, &i, "--preset")))
            self->preset = value;
        else if ((value = value_of(words, &i, "-C")))
            PUSH(memory, self->scripts, path_normal(memory, path_join(memory, here, value)));
    }
}

/* A name that was declared after CMake last ran has the value that it has now. */
static void add_declared_variables(const current_build *current, strings *variables)
{
    pool *memory = current->memory;
    cmake_record record = {.memory = memory};
    fault absent;
    record_load(memory, path_join(memory, current->folder, RECORDS "/variables.txt"), &record,
                &absent);
    strings recorded = record_all(&record, "variable");
    EACH (name, current->declared.environment) {
        const char *start = pool_format(memory, "%s=", *name), *value = getenv(*name),
                   *setting = value ? pool_format(memory, "%s%s", start, value) : *name;
        EACH (each, recorded)
            if (text_is(*each, *name) || text_starts(*each, start))
                setting = *each;
        PUSH(memory, *variables, setting);
    }
}

/* A project's own line has just run in this environment. */
static choices of_own_build(const current_build *current)
{
    choices self = {.is_complete = true};
    for (char **entry = environ; *entry; entry++) {
        const char *name = pool_slice(current->memory, *entry, strcspn(*entry, "="));
        if (strings_have(current->declared.environment, name) ||
            any_glob_matches(STRINGS("CC", "CXX", "FC", "ASM", "CUDA*", "*FLAGS", "CMAKE_*",
                                     "PKG_CONFIG_PATH", "*_ROOT"),
                             name))
            if (!text_is(name, "MAKEFLAGS") && !text_is(name, "CUDA_VISIBLE_DEVICES"))
                PUSH(current->memory, self.environment, *entry);
    }
    strings_sort(self.environment);
    return self;
}

choices choices_load(const current_build *current)
{
    pool *memory = current->memory;
    if (current->has_own_build)
        return of_own_build(current);
    cmake_record record = {.memory = memory};
    fault absent;
    record_load(memory, path_join(memory, current->folder, RECORDS "/choices.txt"), &record,
                &absent);
    choices self = {.environment = record_all(&record, "environment"),
                    .is_complete = record_get(&record, "complete") != NULL};
    add_declared_variables(current, &self.environment);
    strings commands = record_all(&record, "command");
    EACH (line, commands)
        read_command(current, &self, *line);
    /* A package manager has put it there before CMake ran, and has written the preset too. */
    const char *toolchain = cache_value(current->settings, "CMAKE_TOOLCHAIN_FILE");
    if (self.preset && toolchain && path_inside(toolchain, current->folder) &&
        !text_is(current->folder, current->source))
        declare(current, &self, pool_format(memory, "CMAKE_TOOLCHAIN_FILE:FILEPATH=%s", toolchain));
    /* It may equal today's default and still have been chosen, and an unoptimised base hides all.
     */
    const char *type = cache_value(current->settings, "CMAKE_BUILD_TYPE");
    if (!self.is_complete && type && *type)
        declare(current, &self, pool_format(memory, "CMAKE_BUILD_TYPE=%s", type));
    return self;
}

const char *choices_signature(pool *memory, const choices *self)
{
    strings parts = {0};
    PUSH(memory, parts, self->preset ? self->preset : "");
    if (self->presets_file)
        PUSH(memory, parts, self->presets_file);
    PUSH(memory, parts, cache_text(memory, self->declared));
    PUSH(memory, parts, cache_text(memory, self->inferred));
    strings_append(memory, &parts, self->scripts);
    PUSH(memory, parts,
         pool_format(memory, "%016" PRIx64,
                     self->inherited ^
                         contents_hash_text(text_join(memory, self->environment, "\n"))));
    return text_join(memory, parts, "\n");
}

/* A preset is part of the project, so a commit uses its own, unless it is too old to have one. */
static bool provide_preset(const other_build *build, const char *preset, fault *error)
{
    pool *memory = build->current->memory;
    build_step listing = {.name = "presets", .arguments = STRINGS("--list-presets")};
    fault none;
    const char *known = checkout_run(build, &listing, &none)
                            ? file_text(memory, path_join(memory, build->folder, "presets.log"))
                            : NULL;
    if (known && strstr(known, pool_format(memory, "\"%s\"", preset)))
        return true;
    bool taken =
        checkout_take(build, pool_format(memory, "%sCMakePresets.json", build->git.prefix), error);
    EACH (name, build->changed)
        if (glob_matches("*reset*.json", *name))
            taken = taken && checkout_take(build, *name, error);
    return taken;
}

void choices_environment(const choices *self, const other_build *build, strings *environment)
{
    pool *memory = build->current->memory;
    /* ctest may run in another shell than CMake did. */
    strings_append(memory, environment,
                   STRINGS("CC", "CXX", "FC", "ASM", "CUDACXX", "CUDAHOSTCXX", "CUDAARCHS",
                           "CFLAGS", "CXXFLAGS", "FFLAGS", "ASMFLAGS", "CUDAFLAGS", "LDFLAGS",
                           "CMAKE_BUILD_TYPE", "CMAKE_TOOLCHAIN_FILE"));
    EACH (variable, self->environment) {
        const char *name = pool_slice(memory, *variable, strcspn(*variable, "="));
        const char *equals = *variable + strlen(name);
        cache_entry entry = {name, "STRING", equals + (*equals == '='), false};
        PUSH(memory, *environment,
             *equals ? pool_format(memory, "%s=%s", name,
                                   cache_move(memory, &entry, build->from, build->trees))
                     : name);
    }
}

static const char *argument_for(const other_build *build, cache_entry entry)
{
    pool *memory = build->current->memory;
    mapped_path mapped;
    bool is_in_prefix = *entry.value == '/' && trees_paths_in(build, entry.value).count &&
                        !trees_map(build, entry.value, &mapped);
    return is_in_prefix && !cache_is_input(memory, &entry)
               ? pool_format(memory, "-D%s=%s", entry.name, trees_own_path(build, entry.value))
               : cache_argument(memory, &entry, build->from, build->trees);
}

bool choices_arguments(const choices *self, const other_build *build, strings *arguments,
                       strings *environment, fault *error)
{
    pool *memory = build->current->memory;
    cmake_cache settings = build->current->settings, given = {0};
    strings_append(memory, arguments,
                   STRINGS("-Wno-unused-cli", "-S",
                           path_join(memory, build->trees.source, build->git.prefix), "-B",
                           build->trees.build, "-G", cache_value(settings, "CMAKE_GENERATOR")));
    if (self->presets_file) {
        const char *own = trees_own_path(build, self->presets_file);
        PUSH(memory, *arguments,
             pool_format(memory, "--presets-file=%s", file_exists(own) ? own : self->presets_file));
    } else if (self->preset && !provide_preset(build, self->preset, error)) {
        return false;
    }
    if (self->preset)
        PUSH(memory, *arguments, pool_format(memory, "--preset=%s", self->preset));
    EACH (script, self->scripts)
        if (file_exists(*script))
            PUSH(memory, *arguments,
                 pool_format(memory, "-C%s",
                             cache_move(memory, &(cache_entry){"", "FILEPATH", *script, false},
                                        build->from, build->trees)));
    EACH (entry, self->declared)
        PUSH(memory, given, *entry);
    EACH (entry, self->inferred)
        if (!text_is(entry->type, "INTERNAL"))
            PUSH(memory, given, *entry);
    EACH (entry, given)
        PUSH(memory, *arguments, argument_for(build, *entry));
    /* It installs into a prefix of its own, and still finds what is installed in the user's. */
    if (build->prefix)
        strings_append(
            memory, arguments,
            STRINGS(pool_format(memory, "-DCMAKE_INSTALL_PREFIX:PATH=%s", build->own_prefix),
                    pool_format(memory, "-DCMAKE_SYSTEM_PREFIX_PATH:STRING=%s", build->prefix)));
    choices_environment(self, build, environment);
    return true;
}
