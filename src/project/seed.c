#include "project/seed.h"

#include "project/code.h"
#include "project/fetched.h"
#include "project/probed.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/globs.h"
#include "util/json.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>
#include <sys/stat.h>

#define COMMANDS_FILE "commands.ndjson"

/* A larger folder has downloads in it. */
#define MOST_KEPT_BYTES (64 * MIB)

static bool names_a_tree(const other_build *build, const char *text)
{
    return strstr(text, build->from.source) || strstr(text, build->from.build);
}

/* Each of CMake's check modules describes its result in the same words. */
static bool is_result_of_a_module(pool *memory, const cache_entry *entry, const names *described)
{
    const char *help = names_get(described, entry->name);
    return help && text_is(entry->type, "INTERNAL") &&
           (text_is(help, pool_format(memory, "Test %s", entry->name)) ||
            any_glob_matches(STRINGS("Have include*", "Have function *", "Have symbol *",
                                     "Have library *", "Have variable *"),
                             help));
}

/* What CMake caches while it identifies a compiler. */
static bool is_about_the_tools(const cache_entry *entry)
{
    return (text_starts(entry->name, "CMAKE_") && text_is(entry->type, "FILEPATH") &&
            !text_ends(entry->name, "_FILE")) ||
           any_glob_matches(STRINGS("CMAKE_PLATFORM_INFO_INITIALIZED", "CMAKE_EXECUTABLE_FORMAT",
                                    "CMAKE_UNAME", "CMAKE_*_COMPILER", "CMAKE_*_ARCHITECTURES"),
                            entry->name);
}

/* The first line of each entry's description, by the entry's name. */
static const names *descriptions(const current_build *current)
{
    pool *memory = current->memory;
    const char *text = file_text(memory, path_join(memory, current->folder, "CMakeCache.txt")),
               *help = NULL;
    strings lines = text_split(memory, text ? text : "", "\r\n");
    names *found = names_new(memory);
    EACH (line, lines) {
        bool is_help = text_starts(*line, "//");
        if (!is_help && help)
            names_add(found, pool_slice(memory, *line, strcspn(*line, ":")), help);
        help = !is_help ? NULL : help ? help : *line + strlen("//");
    }
    return found;
}

/* Null if the tools lie in the project, where the change may have touched them. */
static const char *script_for_tools(const other_build *build)
{
    pool *memory = build->current->memory;
    cmake_cache settings = build->current->settings;
    const cache_entry *toolchain = cache_find(settings, "CMAKE_TOOLCHAIN_FILE");
    bool has_toolchain = toolchain && *toolchain->value;
    strings lines = {0},
            versions = folder_list(memory, path_join(memory, build->from.build, "CMakeFiles"), "");
    EACH (version, versions) {
        strings files = file_exists(path_join(memory, *version, "CMakeSystem.cmake"))
                            ? folder_list(memory, *version, ".cmake")
                            : (strings){0};
        EACH (file, files) {
            const char *text = file_text(memory, *file);
            if (!text ||
                names_a_tree(build, has_toolchain ? text_replace(memory, text, toolchain->value, "")
                                                  : text))
                return NULL;
            if (has_toolchain)
                text = text_replace(memory, text, toolchain->value,
                                    cache_move(memory, toolchain, build->from, build->trees));
            PUSH(memory, lines,
                 pool_format(memory, "file(WRITE %s %s)",
                             cache_bracketed(memory, trees_own_path(build, *file)),
                             cache_bracketed(memory, text)));
        }
    }
    return text_join(memory, lines, "\n");
}

bool seed_with_checks(const other_build *build, build_step *step, fault *error)
{
    pool *memory = build->current->memory;
    const names *described = descriptions(build->current);
    const char *tools = script_for_tools(build),
               *script = path_join(memory, build->folder, "seed.cmake");
    strings lines = {0}, arguments = {0};
    PUSH(memory, lines, tools);
    EACH (entry, build->current->settings) {
        bool is_wanted =
            is_about_the_tools(entry) || is_result_of_a_module(memory, entry, described);
        if (!tools || (names_a_tree(build, entry->value) &&
                       (is_wanted || glob_matches("CMAKE_*FLAGS*", entry->name) ||
                        text_starts(entry->name, "CMAKE_REQUIRED_"))))
            return true;
        if (is_wanted && !text_is(entry->type, "UNINITIALIZED"))
            PUSH(memory, lines,
                 pool_format(memory, "set(%s %s CACHE %s \"\")",
                             cache_bracketed(memory, entry->name),
                             cache_bracketed(memory, entry->value), entry->type));
    }
    /* First, so that what the user chose overrides it. */
    PUSH(memory, arguments, pool_format(memory, "-C%s", script));
    strings_append(memory, &arguments, step->arguments);
    if (build->is_current)
        strings_append(
            memory, &arguments,
            STRINGS("--trace-expand", "--trace-format=json-v1",
                    pool_format(memory, "--trace-redirect=%s/" COMMANDS_FILE, build->folder)));
    step->arguments = arguments;
    return file_write(script, text_join(memory, lines, "\n"), error);
}

/* A check gets to a project's file only by a path in its call, or in one of these settings. */
static bool leads_a_check_to(pool *memory, const cJSON *command, const char *tree)
{
    const char *name = json_text(command, "cmd");
    bool is_for_checks = name && text_starts(text_lower(pool_copy(memory, name)), "check_"),
         has_path = false;
    strings arguments = json_strings(memory, json_get(command, "args"));
    EACH (argument, arguments) {
        is_for_checks |=
            any_glob_matches(STRINGS("CMAKE_REQUIRED_*", "CMAKE_*FLAGS*", "CMAKE_*_INCLUDE_FILES",
                                     "CMAKE_*_STANDARD_INCLUDE_DIRECTORIES", "IMPORTED_LOCATION*",
                                     "INTERFACE_INCLUDE_DIRECTORIES"),
                             *argument);
        has_path |= strstr(*argument, tree) != NULL;
    }
    return is_for_checks && has_path;
}

bool seed_checks_were_sound(const other_build *copy)
{
    pool *memory = pool_new();
    const char *path = path_join(memory, copy->folder, COMMANDS_FILE),
               *modules = cache_value(copy->current->settings, "CMAKE_ROOT");
    buffer commands = {0};
    fault unreadable;
    bool is_sound =
        !file_exists(path) || file_read(memory, path, 1024 * MIB, &commands, &unreadable);
    strings lines = text_split(memory, commands.bytes ? commands.bytes : "", "\n");
    EACH (line, lines) {
        if (!strstr(*line, BASE_FOLDER))
            continue;
        const cJSON *command =
            json_parse(memory, path, (buffer){(char *)*line, strlen(*line)}, &unreadable);
        const char *file = json_text(command, "file");
        /* CMake's modules name the folder that a check is built in. */
        bool is_of_cmake = file && modules && path_inside(file, modules) &&
                           (strstr(file, "Check") || strstr(file, "/CMake"));
        is_sound = is_sound && file &&
                   (is_of_cmake || code_is_myelin(file) ||
                    !leads_a_check_to(memory, command, copy->mirror));
    }
    pool_free(memory);
    return is_sound;
}

static const char *kept_folder(const other_build *build)
{
    return path_join(build->current->memory, build->current->root, PROBED_FOLDER "/build");
}

/* The part of its paths that tells one build from another, and that no tool has to escape. */
static const char *mark_of(const other_build *build, const char *folder)
{
    return pool_format(build->current->memory, BASE_FOLDER "/%s/",
                       path_inside(folder, build->current->root));
}

static bool list_files(pool *memory, const char *folder, strings *files, size_t *bytes)
{
    strings entries = folder_entries(memory, folder);
    EACH (entry, entries) {
        struct stat info;
        if (lstat(*entry, &info) != 0 || !(S_ISDIR(info.st_mode) || S_ISREG(info.st_mode)) ||
            (*bytes += (size_t)info.st_size) > MOST_KEPT_BYTES)
            return false;
        PUSH(memory, *files, *entry);
        if (S_ISDIR(info.st_mode) && !list_files(memory, *entry, files, bytes))
            return false;
    }
    return true;
}

void seed_keep(const other_build *copy, file_uses uses)
{
    pool *memory = copy->current->memory;
    const char *cache = file_text(memory, path_join(memory, copy->trees.build, "CMakeCache.txt"));
    folder_remove(kept_folder(copy));
    /* What was asked of git would be another commit's answer. */
    if (!uses.count || !cache || strstr(cache, pool_slice(memory, copy->commit, 7)) ||
        path_inside(copy->trees.source, copy->trees.build))
        return;
    EACH (use, uses)
        if ((use->kind == USE_WRITE || use->kind == USE_UPDATE) &&
            path_inside(use->path, copy->folder) && !path_inside(use->path, copy->trees.build) &&
            !trees_is_of_git(use->path) && !text_ends(use->path, COMMANDS_FILE))
            return;
    strings files = {0};
    size_t bytes = 0;
    if (list_files(memory, copy->trees.build, &files, &bytes))
        rename(copy->trees.build, kept_folder(copy));
}

static bool copy_moved(const other_build *commit, const char *from, const char *to, fault *error)
{
    pool *memory = pool_new();
    const char *old = mark_of(commit, path_join(memory, commit->current->root, COPY_FOLDER));
    buffer content;
    struct stat info;
    bool is_done = file_read(memory, from, MOST_KEPT_BYTES, &content, error);
    if (is_done && (strlen(content.bytes) < content.size || !strstr(content.bytes, old)))
        is_done = file_copy(from, to, error);
    else if (is_done)
        is_done = file_write(
                      to, text_replace(memory, content.bytes, old, mark_of(commit, commit->folder)),
                      error) &&
                  (stat(from, &info) != 0 || chmod(to, info.st_mode) == 0 ||
                   FAIL_IN(error, to, "cannot set its mode"));
    pool_free(memory);
    return is_done;
}

static bool start_from_kept(const other_build *commit, fault *error)
{
    pool *memory = commit->current->memory;
    strings files = {0};
    size_t bytes = 0;
    if (!list_files(memory, kept_folder(commit), &files, &bytes))
        return FAIL_IN(error, kept_folder(commit), "has changed since it was kept");
    EACH (file, files) {
        const char *own =
            path_join(memory, commit->trees.build, path_inside(*file, kept_folder(commit)));
        if (folder_exists(*file) ? !folder_make(own, error)
                                 : !copy_moved(commit, *file, own, error))
            return false;
    }
    return true;
}

bool seed_with_all(const other_build *commit, build_step *step, fault *error)
{
    if (!folder_exists(kept_folder(commit)) || !fetched_are_all_offered(commit))
        return seed_with_checks(commit, step, error);
    step->start = start_from_kept;
    return true;
}
