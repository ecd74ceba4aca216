#include "results/stamp.h"

#include "os/child.h"
#include "results/document.h"
#include "results/flags.h"
#include "results/provenance.h"
#include "results/record.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

#define GIT_TIMEOUT_US 120e6

static void describe_git(pool *memory, const char *folder, cJSON *document)
{
    const char *commit = child_output(
        memory, STRINGS("git", "-C", folder, "rev-parse", "--verify", "HEAD"), GIT_TIMEOUT_US);
    /* Untracked files are left out: a build folder or a new baseline changes no code. */
    const char *changes =
        commit ? child_output(memory,
                              STRINGS("git", "--no-optional-locks", "-C", folder, "status",
                                      "--porcelain", "--untracked-files=no"),
                              GIT_TIMEOUT_US)
               : NULL;
    const char *root = child_output(
        memory, STRINGS("git", "-C", folder, "rev-parse", "--show-toplevel"), GIT_TIMEOUT_US);
    cJSON *git = json_put_object(document, "git");
    json_put_text(git, "commit", commit);
    json_put(git, "dirty", changes ? cJSON_CreateBool(*changes != '\0') : cJSON_CreateNull());
    json_put_text(document, "source_root", root ? root : folder);
}

static const char *language_of(const char *file, strings words)
{
    for (size_t i = 1; i < words.count; i++)
        if (text_is(words.at[i - 1], "-x") &&
            (text_is(words.at[i], "cu") || text_is(words.at[i], "cuda")))
            return "CUDA";
    const char *suffix = strrchr(file, '.');
    if (strings_have(STRINGS(".s", ".S", ".asm"), suffix))
        return "ASM";
    if (strings_have(STRINGS(".f", ".F", ".f90", ".F90"), suffix))
        return "Fortran";
    return text_is(suffix, ".c") ? "C" : "CXX";
}

typedef struct {
    strings flags, languages, sources;
    flags_digest digest;
} compilation;

static void add_command(pool *memory, const cJSON *entry, const names *roles, build_folders folders,
                        compilation *seen)
{
    const char *command = json_text(entry, "command"), *folder = json_text(entry, "directory"),
               *file = json_text(entry, "file");
    if (!command || !folder || !file)
        return;
    pool *scratch = pool_new();
    strings words = flags_split(scratch, command);
    const char *role = NULL;
    for (size_t i = 1; i < words.count; i++)
        if (text_is(words.at[i - 1], "-o"))
            role = names_get(roles, path_normal(scratch, path_join(scratch, folder, words.at[i])));
    if (role) {
        const char *language = language_of(file, words);
        strings flags = flags_effective(memory, words, folders);
        flags_digest_add(memory, &seen->digest, flags);
        PUSH(memory, seen->languages, language);
        if (text_is(role, "program"))
            PUSH(memory, seen->sources, file);
        PUSH(memory, seen->flags,
             text_trim(memory, pool_format(memory, "%s %s: %s", role, language,
                                           text_join(scratch, flags, " "))));
    }
    pool_free(scratch);
}

/* Flags are a set of lines with no file or target names, so adding a file changes nothing. */
static bool read_commands(pool *memory, const cmake_record *spec, build_folders folders,
                          compilation *seen, fault *error)
{
    const char *path = path_join(memory, folders.build, "compile_commands.json");
    if (!file_exists(path))
        return true;
    const cJSON *commands = json_load(memory, path, error);
    if (!commands)
        return false;
    names *roles = names_new(memory);
    strings kinds = STRINGS("program", "library");
    EACH (role, kinds) {
        strings objects = record_all(spec, pool_format(memory, "%s_object", *role));
        EACH (object, objects)
            names_add(roles, path_normal(memory, *object), *role);
    }
    JSON_EACH (entry, commands)
        add_command(memory, entry, roles, folders, seen);
    strings_sort_unique(&seen->flags);
    strings_sort_unique(&seen->languages);
    return true;
}

static void describe_toolchain(pool *memory, const cmake_record *spec, build_folders folders,
                               const compilation *seen, cJSON *toolchain)
{
    strings compilers = {0};
    EACH (language, seen->languages) {
        const char *compiler = record_get(spec, pool_format(memory, "compiler_%s", *language));
        if (compiler)
            PUSH(memory, compilers, pool_format(memory, "%s: %s", *language, compiler));
    }
    const char *linking = text_join(memory, record_all(spec, "link_flags"), " ");
    json_put(toolchain, "compilers", json_new_strings(compilers));
    json_put(toolchain, "flags", json_new_strings(seen->flags));
    json_put(toolchain, "link_flags",
             json_new_strings(flags_effective(memory, flags_split(memory, linking), folders)));
    strings copied = STRINGS("build_type", "target_triple", "project_version");
    EACH (name, copied)
        json_put_text(toolchain, *name, record_get(spec, *name));
    if (strings_have(seen->languages, "CUDA"))
        json_put_text(toolchain, "nvcc", record_get(spec, "nvcc"));
    const flags_digest *digest = &seen->digest;
    if (!digest->files)
        return;
    json_put_text(toolchain, "opt_level", digest->opt_level);
    json_put_bool(toolchain, "debug_assertions", digest->assertions);
    json_put_bool(toolchain, "lto", digest->lto);
    json_put(toolchain, "target_features", json_new_strings(digest->features));
    json_put_text(toolchain, "cuda_arch",
                  digest->cuda_archs.count ? text_join(memory, digest->cuda_archs, ",") : NULL);
}

bool stamp_program(pool *memory, const char *spec_path, fault *error)
{
    cmake_record loaded;
    const cmake_record *spec = &loaded;
    if (!record_load(memory, spec_path, &loaded, error))
        return false;
    const char *program = record_get(spec, "program"), *project = record_get(spec, "project_dir");
    build_folders folders = {record_get(spec, "source_dir"), record_get(spec, "build_dir")};
    if (!program || !project || !folders.source || !folders.build)
        return FAIL_IN(error, spec_path, "is incomplete; run CMake again");
    compilation seen = {0};
    if (!read_commands(memory, spec, folders, &seen, error))
        return false;

    cJSON *document = document_new(memory);
    describe_git(memory, project, document);
    describe_toolchain(memory, spec, folders, &seen, json_put_object(document, "toolchain"));
    strings features = record_all(spec, "feature"), libraries = record_all(spec, "shared_library");
    strings_sort_unique(&features);
    strings_sort_unique(&libraries);
    json_put(document, "features", json_new_strings(features));
    json_put(document, "sources", json_new_strings(seen.sources));
    json_put(document, "libraries", json_new_strings(libraries));

    const char *path = pool_format(memory, "%s" PROVENANCE_SUFFIX, program),
               *text = json_print(memory, document);
    return text_is(file_text(memory, path), text) || file_write(path, text, error);
}
