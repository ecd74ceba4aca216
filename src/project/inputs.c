#include "project/inputs.h"

#include "project/code.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/globs.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MACHINE_FILE "machine" /* a line for each file: its size, time, hash and path */
#define WRITTEN_FILE "written" /* a line for each piece of code that it left outside */
#define PINS_FILE "pins"       /* a line for each that was read: its name */

/* This is a guess, but it can only add doubts. What builds a project's manual is no dependency. */
static bool is_pin(pool *memory, const char *name)
{
    strings folders = text_split(memory, path_folder(memory, name), "/");
    EACH (folder, folders)
        if (strings_have(STRINGS("doc", "docs", "website", ".github"), *folder))
            return false;
    return any_glob_matches(STRINGS("*.lock", "*-lock.*", "*.lock.*", "conanfile.*",
                                    "conandata.yml", "vcpkg.json", "vcpkg-configuration.json",
                                    "requirements*.txt", "constraints*.txt", "environment.y*ml",
                                    "spack.yaml", "*.nix", "*.wrap", "go.sum"),
                            path_name(name));
}

static strings lines_of(const other_build *build, const char *list)
{
    pool *memory = build->current->memory;
    const char *text = file_text(memory, path_join(memory, build->folder, list));
    return text_split(memory, text ? text : "", "\n");
}

static bool add_lines(const other_build *build, const char *list, strings lines, fault *error)
{
    pool *memory = build->current->memory;
    strings_append(memory, &lines, lines_of(build, list));
    strings_sort_unique(&lines);
    return file_write(path_join(memory, build->folder, list), text_join(memory, lines, "\n"),
                      error);
}

/* git reads each file that is as young as the index, since its time proves nothing. */
bool inputs_begin(const other_build *build, fault *error)
{
    pool *memory = build->current->memory;
    const int64_t day_ns = INT64_C(86400000000000);
    strings tracked = {0};
    bool has_pins = false;
    if (!git_list(memory, build->trees.source, STRINGS("ls-files", "-z"), &tracked, error))
        return false;
    EACH (name, tracked) {
        const char *path = path_join(memory, build->trees.source, *name);
        if (!is_pin(memory, *name) ||
            !text_is(path_real(memory, path), path_join(memory, build->real_trees.source, *name)))
            continue;
        has_pins = true;
        if (!file_set_time(path, contents_state(path).written_ns - day_ns, error))
            return false;
    }
    return !has_pins ||
           git_text(memory, build->trees.source, STRINGS("update-index", "-q", "--refresh"), error);
}

static const char *line_for(pool *memory, const char *path)
{
    file_state state = contents_state(path);
    uint64_t hash = HASH_START;
    contents_hash_quickly(path, &hash);
    return pool_format(memory, "%" PRId64 " %" PRId64 " %" PRIx64 " %s", state.size,
                       state.written_ns, hash, path);
}

static bool is_a_write(const file_use *use)
{
    return use->kind == USE_WRITE || use->kind == USE_UPDATE;
}

static bool is_outside(const other_build *build, const file_use *use)
{
    return !trace_is_of_the_system(use) && !path_inside(use->path, build->folder) &&
           !path_inside(use->path, build->real_trees.source) &&
           !path_inside(use->path, build->real_trees.build);
}

typedef struct {
    names *paths;
    names *keepers; /* the ids of the processes that left a file outside, as a tool with a cache
                       does */
    strings code;   /* that they left there */
} writes;

static writes writes_among(const other_build *build, file_uses uses)
{
    pool *memory = build->current->memory;
    writes found = {names_new(memory), names_new(memory), {0}};
    EACH (use, uses) {
        if (!is_a_write(use) || is_pin(memory, use->path))
            continue;
        bool is_first = names_add(found.paths, use->path, use);
        const char *real = is_outside(build, use) ? path_real(memory, use->path) : NULL;
        if (real)
            names_add(found.keepers, pool_format(memory, "%d", use->process), use);
        if (real && is_first && code_is(real))
            PUSH(memory, found.code, real);
    }
    return found;
}

/* A tool's cache changes with every build, and so do git's objects and the host's own names. */
static bool is_input(pool *memory, const writes *written, const file_use *use)
{
    return code_is(use->path) ||
           (!names_get(written->keepers, pool_format(memory, "%d", use->process)) &&
            !trees_is_of_git(use->path) && !path_inside(use->real, "/etc") &&
            !path_inside(use->real, "/run"));
}

bool inputs_note(const other_build *build, file_uses uses, fault *error)
{
    pool *memory = build->current->memory;
    writes written = writes_among(build, uses);
    strings machine = {0}, pins = {0};
    EACH (use, uses) {
        mapped_path mapped;
        if ((use->kind != USE_READ && use->kind != USE_EXECUTE) ||
            !names_add(written.paths, use->path, use) || !file_exists(use->path))
            continue;
        if (trees_map(build, use->path, &mapped) && mapped.is_own) {
            if (mapped.name && is_pin(memory, mapped.name))
                PUSH(memory, pins, mapped.name);
        } else if (is_outside(build, use) && !folder_exists(use->path) &&
                   !code_is_myelin(use->path) && is_input(memory, &written, use)) {
            PUSH(memory, machine, line_for(memory, use->path));
        }
    }
    return (!written.code.count ||
            (add_lines(build, WRITTEN_FILE, written.code, error) &&
             file_write(path_join(memory, build->current->root, WROTE_OUTSIDE), "", error))) &&
           add_lines(build, MACHINE_FILE, machine, error) &&
           add_lines(build, PINS_FILE, pins, error);
}

bool inputs_are_unchanged(const other_build *build)
{
    strings lines = lines_of(build, MACHINE_FILE);
    EACH (line, lines) {
        char *path = NULL;
        int64_t size = strtoll(*line, &path, 10), written_ns = strtoll(path, &path, 10);
        uint64_t then = strtoull(path, &path, 16), now = HASH_START;
        path += *path == ' ';
        file_state state = contents_state(path);
        /* A CI cache brings the build to a machine whose files may all have other times. */
        if (state.size != size ||
            (state.written_ns != written_ns && !(contents_hash_quickly(path, &now) && now == then)))
            return false;
    }
    return true;
}

strings inputs_unread_pins(const other_build *build)
{
    pool *memory = build->current->memory;
    strings read = lines_of(build, PINS_FILE), unread = {0};
    EACH (name, build->changed)
        if (is_pin(memory, *name) && !strings_have(read, *name) &&
            !declarations_cover(memory, build->current->declared.shared, *name))
            PUSH(memory, unread, *name);
    return unread;
}

strings inputs_written_outside(const other_build *build)
{
    return build->folder ? lines_of(build, WRITTEN_FILE) : (strings){0};
}
