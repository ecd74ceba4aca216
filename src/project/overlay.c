#include "project/overlay.h"

#include "project/code.h"
#include "project/definitions.h"
#include "project/graph.h"
#include "project/records.h"
#include "results/provenance.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/globs.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>

static const char *case_lines(pool *memory, const char *path)
{
    const char *text = code_is(path) && !code_is_binary(path) ? file_text(memory, path) : NULL;
    strings lines = text_split(memory, text ? text : "", "\r\n"), kept = {0},
            marks = STRINGS("*MYELIN_BENCHMARK*(*", "BENCHMARK*(*", "*RegisterBenchmark(*",
                            "NVBENCH_BENCH*(*");
    EACH (line, lines)
        if ((strstr(*line, "BENCH") || strstr(*line, "Bench")) &&
            any_glob_matches(marks, *line + strspn(*line, " \t")))
            PUSH(memory, kept, *line);
    return text_join(memory, kept, "\n");
}

static bool is_header(const char *path)
{
    return strstr(path_name(path), ".h") || text_ends(path, ".cuh");
}

static bool is_for_benchmarks(pool *memory, const char *folder)
{
    strings words = text_split(memory, text_lower(pool_copy(memory, path_name(folder))), "-_. "),
            known = STRINGS("bench", "benches", "benchmark*", "gbench*", "microbench*", "nvbench*",
                            "perf", "performance", "perftest*");
    EACH (word, words)
        if (any_glob_matches(known, *word))
            return true;
    return false;
}

/* The provenance file of a benchmark's program in that build, or null. */
static const cJSON *provenance_in(const other_build *base, const char *build, const char *benchmark)
{
    pool *memory = base->current->memory;
    cmake_record record;
    provenance built;
    fault unreadable; /* opening the program reports that */
    const char *program = records_load(memory, build, "benchmarks", benchmark,
                                       base->current->config, &record, &unreadable)
                              ? record_get(&record, "program")
                              : NULL;
    return program && provenance_load(memory, program, (strings){0}, &built, &unreadable)
               ? built.built
               : NULL;
}

/* A project's own line does not say what it compiles, so any file that may define a case counts. */
static strings sources_of(const other_build *base, const char *benchmark)
{
    pool *memory = base->current->memory;
    strings files = {0};
    fault none;
    if (!base->current->has_own_build)
        return json_strings(
            memory, json_get(provenance_in(base, base->current->folder, benchmark), "sources"));
    git_list(
        memory, base->git.top,
        STRINGS("grep", "-z", "-l", "-I", "--untracked", "-e", "BENCH", "-e", "RegisterBenchmark"),
        &files, &none);
    EACH (file, files)
        *file = path_join(memory, base->from.source, *file);
    return files;
}

static definitions_change definitions_of(const other_build *base, const char *benchmark)
{
    return definitions_compare(base, provenance_in(base, base->trees.build, benchmark),
                               provenance_in(base, base->current->folder, benchmark));
}

static strings changed_or_loose(const other_build *base)
{
    strings all = {0};
    fault unlisted; /* then the benchmark does not build, which is reported */
    strings_append(base->current->memory, &all, base->changed);
    if (base->commit)
        git_untracked(&base->git, false, &all, &unlisted);
    return all;
}

/* True for a header that declares no function, and so can't be a library by itself. */
static bool has_only_values(pool *memory, const char *path)
{
    const char *text = is_header(path) ? file_text(memory, path) : NULL;
    strings lines = text_split(memory, text ? text : "", "\r\n");
    EACH (line, lines) {
        const char *code = *line + strspn(*line, " \t");
        if (!strchr("/*", *code) && any_glob_matches(STRINGS("*[A-Za-z0-9_](*"), code))
            return false;
    }
    return text != NULL;
}

/* True if the header goes into some benchmark, and only through the files that define cases. */
static bool serves_only_cases(const other_build *base, const char *header, strings case_files,
                              bool *has_other_change)
{
    const current_build *current = base->current;
    pool *memory = current->memory;
    strings benchmarks = records_names(memory, current->folder, "benchmarks");
    bool is_used = false;
    if (current->has_own_build) {
        EACH (name, case_files) {
            const char *text = file_text(memory, path_join(memory, base->from.source, *name));
            is_used |= text && strstr(text, path_name(header));
        }
        return is_used;
    }
    EACH (name, benchmarks) {
        cmake_record record;
        build_graph graph;
        fault unreadable; /* the check for a stale build reports that */
        if (!records_load(memory, current->folder, "benchmarks", *name, current->config, &record,
                          &unreadable) ||
            !record_get(&record, "program") ||
            !graph_load(current, record_get(&record, "program"), &graph, &unreadable))
            continue;
        names *objects = names_new(memory);
        EACH (edge, graph.edges)
            if (strings_have(case_files, path_inside(edge->input, base->from.source)))
                names_add(objects, edge->output, edge);
        EACH (edge, graph.edges) {
            if (text_is(edge->input, header) && !names_get(objects, edge->output))
                return false;
            is_used |= text_is(edge->input, header);
            *has_other_change |=
                !names_get(objects, edge->output) &&
                strings_have(base->changed, path_inside(edge->input, base->from.source));
        }
    }
    return is_used;
}

/* Sizes and counts may stand in a header, in any folder. One with functions may also be a whole
 * library, of which the base must keep its own when it is lent another benchmark. */
static bool may_hold_workload(const other_build *base, const char *header, strings case_files)
{
    bool has_values = has_only_values(base->current->memory, header), has_other_change = false,
         keeps_cases = !base->current->has_own_build &&
                       records_names(base->current->memory, base->trees.build, "benchmarks").count;
    EACH (name, case_files)
        keeps_cases &= !strings_have(base->changed, *name);
    return (has_values || keeps_cases) &&
           serves_only_cases(base, header, case_files, &has_other_change) &&
           (has_values || has_other_change);
}

strings overlay_files(const other_build *base)
{
    pool *memory = base->current->memory;
    strings benchmarks = records_names(memory, base->current->folder, "benchmarks"), files = {0},
            folders = {0}, compiled = {0};
    EACH (benchmark, benchmarks) {
        strings sources = sources_of(base, *benchmark);
        strings_append(memory, &compiled, sources);
        EACH (source, sources) {
            mapped_path mapped;
            if (!trees_map(base, *source, &mapped) || !mapped.name || !*case_lines(memory, *source))
                continue;
            PUSH(memory, files, mapped.name);
            for (const char *folder = mapped.name; strchr(folder, '/');)
                if (is_for_benchmarks(memory, folder = path_folder(memory, folder)) &&
                    base->commit && !path_inside(base->git.prefix, folder))
                    PUSH(memory, folders, folder);
        }
    }
    strings_sort_unique(&folders);
    strings others = changed_or_loose(base), case_files = {0};
    strings_append(memory, &case_files, files);
    EACH (name, others) {
        const char *path = path_join(memory, base->from.source, *name);
        /* A header may define cases too. */
        bool is_overlaid = is_header(path) && *case_lines(memory, path) && !code_is_myelin(path);
        /* A library may lie beside its benchmarks, and the base must keep its own. */
        bool is_library = !base->current->has_own_build &&
                          any_glob_matches(STRINGS("*.c", "*.cc", "*.c??", "*.cu"), path) &&
                          code_is(path) && !is_header(path) && !strings_have(compiled, path) &&
                          file_exists(path_join(memory, base->trees.source, *name));
        EACH (folder, folders)
            is_overlaid |= path_inside(*name, *folder) && file_exists(path) &&
                           !code_is_cmake(path) && !is_library;
        if (is_overlaid || (is_header(path) && may_hold_workload(base, path, case_files)))
            PUSH(memory, files, *name);
    }
    strings_sort_unique(&files);
    return files;
}

bool overlay_has_new_cases(const other_build *base)
{
    pool *memory = base->current->memory;
    EACH (name, base->changed)
        if (!text_is(case_lines(memory, path_join(memory, base->from.source, *name)),
                     case_lines(memory, path_join(memory, base->trees.source, *name))))
            return true;
    return false;
}

/* New lines between two definitions can't change what either does, unless they are macros. */
static bool only_adds_definitions(pool *memory, const char *old_path, const char *path)
{
    const char *old_text = file_text(memory, old_path), *text = file_text(memory, path);
    strings old = text_split(memory, old_text ? old_text : "", "\r\n"),
            lines = text_split(memory, text ? text : "", "\r\n");
    size_t matched = 0;
    EACH (line, lines) {
        const char *next = matched < old.count ? old.at[matched] : "end";
        bool is_between = !strchr(" \t{}", *next) || strstr(next, "namespace");
        if (matched < old.count && text_is(*line, next))
            matched++;
        else if (!is_between ||
                 any_glob_matches(STRINGS("#*define*", "#*undef*", "#*pragma*"), *line))
            return false;
    }
    return matched == old.count;
}

bool overlay_changes_other_files(const other_build *base, strings except)
{
    EACH (name, base->changed)
        if (!strings_have(except, *name))
            return true;
    /* Nothing says what else differs in a build folder. */
    return !base->commit;
}

overlay_changes overlay_changes_of(const other_build *base, const char *benchmark)
{
    pool *memory = base->current->memory;
    overlay_changes found = {.only_adds = true};
    strings sources = sources_of(base, benchmark), overlay = {0};
    if (!base->trees.build || (base->commit && !base->changed.count))
        return found;
    overlay = overlay_files(base);
    EACH (name, overlay) {
        const char *path = path_join(memory, base->from.source, *name),
                   *own = path_join(memory, base->trees.source, *name);
        bool is_used = base->current->has_own_build
                           ? code_is(path)
                           : strings_have(sources, path) || is_header(path);
        if (!is_used || !file_exists(own) || contents_equal(own, path))
            continue;
        PUSH(memory, found.touched, *name);
        found.only_adds &= only_adds_definitions(memory, own, path);
    }
    definitions_change defined = definitions_of(base, benchmark);
    strings_append(memory, &found.touched, defined.names);
    found.only_adds &= !defined.alters_old;
    found.has_more = overlay_changes_other_files(base, overlay);
    return found;
}

/* A header for each benchmark, which gives its program today's definitions. */
static bool overlay_definitions(const other_build *base, const other_build *overlaid,
                                overlay_plan *overlay, uint64_t *hash, fault *error)
{
    pool *memory = base->current->memory;
    const char *folder =
        path_join(memory, base->folder, pool_format(memory, "definitions-%s", overlay->name));
    strings benchmarks = records_names(memory, base->current->folder, "benchmarks");
    EACH (name, benchmarks) {
        const char *path = pool_format(memory, "%s/%s.h", folder, *name),
                   *text = definitions_header(overlaid, definitions_of(base, *name));
        *hash = contents_hash_bytes(*hash, text, strlen(text));
        if (!text_is(file_text(memory, path), *text ? text : NULL) &&
            !file_write(path, *text ? text : NULL, error))
            return false;
    }
    PUSH(memory, overlay->arguments,
         pool_format(memory, "-DMYELIN_BORROWER_DEFINITIONS=%s", folder));
    return true;
}

static void add_code(pool *memory, const other_build *base, const char *name, strings *files)
{
    const char *path = path_join(memory, base->from.source, name);
    if (folder_exists(path)) {
        /* A submodule. */
        strings entries = folder_list(memory, path, "");
        EACH (entry, entries)
            add_code(memory, base, path_inside(*entry, base->from.source), files);
    } else if (file_exists(path) && code_is(path) && !code_is_cmake(path) &&
               !code_is_binary(path)) {
        PUSH(memory, *files, name);
    }
}

static strings new_code_files(const other_build *base)
{
    pool *memory = base->current->memory;
    strings all = changed_or_loose(base), files = {0};
    EACH (name, all)
        if (!file_exists(path_join(memory, base->trees.source, *name)) &&
            !path_inside(path_join(memory, base->from.source, *name), base->current->root) &&
            !strstr(*name, "CMakeFiles/"))
            add_code(memory, base, *name, &files);
    /* Only today's rules may know how to build the benchmark. */
    EACH (name, all)
        if (base->current->has_own_build &&
            any_glob_matches(
                STRINGS("*[Mm]akefile*", "*.mk", "meson*", "BUILD*", "setup.py", "CMakeLists.txt"),
                path_name(*name)))
            PUSH(memory, files, *name);
    return files;
}

bool overlay_has_new_code(const other_build *base)
{
    const names *overlay = names_of(base->current->memory, overlay_files(base));
    strings files = new_code_files(base);
    EACH (name, files)
        if (!names_get(overlay, *name))
            return true;
    return false;
}

bool overlay_open(const other_build *base, bool new_code, other_build *self, fault *error)
{
    const current_build *current = base->current;
    pool *memory = current->memory;
    cmake_cache settings = {0};
    const char *script = records_file(memory, current->folder, "lend", current->config);
    if (script && !cache_load(memory, base->trees.build, &settings, error))
        return false;
    overlay_plan *overlay = pool_alloc(memory, 1, sizeof *overlay);
    *overlay = (overlay_plan){.name = new_code ? "lent-with-new-code" : "lent",
                              .files = overlay_files(base)};
    if (new_code)
        strings_append(memory, &overlay->files, new_code_files(base));
    /* A file of cases that was renamed would define them twice. */
    EACH (name, base->changed)
        if (!file_exists(path_join(memory, base->from.source, *name)) &&
            *case_lines(memory, path_join(memory, base->trees.source, *name)))
            PUSH(memory, overlay->emptied, *name);
    other_build overlaid = trees_of_commit(base->current, &base->git, base->commit,
                                           path_join(memory, base->folder, overlay->name));
    if (script)
        strings_append(
            memory, &overlay->arguments,
            STRINGS(pool_format(memory, "-DCMAKE_PROJECT_%s_INCLUDE=%s",
                                cache_value(settings, "CMAKE_PROJECT_NAME"), script),
                    cache_value(settings, "CMAKE_CUDA_FLAGS_RELEASE")
                        ? "-DMYELIN_BORROWER_HAS_CUDA=ON"
                        : "-DMYELIN_BORROWER_HAS_CUDA=OFF",
                    pool_format(memory, "-DMYELIN_LENDER_TOP=%s", base->from.source),
                    pool_format(memory, "-DMYELIN_BORROWER_TOP=%s", overlaid.trees.source)));
    uint64_t hash = HASH_START;
    if (!overlay_definitions(base, &overlaid, overlay, &hash, error))
        return false;
    contents_hash(path_join(memory, current->folder, RECORDS "/lend/targets.cmake"), &hash);
    EACH (name, overlay->files)
        contents_hash(path_join(memory, base->from.source, *name), &hash);
    overlay->signature =
        pool_format(memory, "%016" PRIx64 " %s", hash, text_join(memory, overlay->emptied, " "));
    return build_with_overlay(base, overlay, self, error);
}
