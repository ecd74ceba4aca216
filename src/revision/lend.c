#include "revision/lend.h"

#include "results/provenance.h"
#include "revision/code.h"
#include "revision/records.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/globs.h"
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

/* The program's own sources, as its provenance file has them. */
static strings sources_of(const other_build *base, const char *benchmark)
{
    const current_build *current = base->current;
    pool *memory = current->memory;
    cmake_record record;
    provenance built;
    fault unreadable;
    const char *program = records_load(memory, current->folder, "benchmarks", benchmark,
                                       current->config, &record, &unreadable)
                              ? record_get(&record, "program")
                              : NULL;
    return program && provenance_load(memory, program, (strings){0}, &built, &unreadable)
               ? json_strings(memory, json_get(built.built, "sources"))
               : (strings){0};
}

static strings changed_or_loose(const other_build *base)
{
    strings all = {0};
    fault ignored; /* the export asks git the same, and reports its failure */
    strings_append(base->current->memory, &all, base->changed);
    git_untracked(&base->git, false, &all, &ignored);
    return all;
}

strings lend_files(const other_build *base)
{
    pool *memory = base->current->memory;
    strings benchmarks = records_names(memory, base->current->folder, "benchmarks"), files = {0},
            folders = {0}, compiled = {0};
    EACH (benchmark, benchmarks) {
        strings sources = sources_of(base, *benchmark);
        strings_append(memory, &compiled, sources);
        EACH (source, sources) {
            twin_paths twin;
            if (!trees_twin(base, *source, &twin) || !twin.name || !*case_lines(memory, *source))
                continue;
            PUSH(memory, files, twin.name);
            for (const char *folder = twin.name; strchr(folder, '/');)
                if (is_for_benchmarks(memory, folder = path_folder(memory, folder)) &&
                    !path_inside(base->git.prefix, folder))
                    PUSH(memory, folders, folder);
        }
    }
    strings_sort_unique(&folders);
    strings others = changed_or_loose(base);
    EACH (name, others) {
        const char *path = path_join(memory, base->from.source, *name);
        /* A header may define cases too. */
        bool is_lent = is_header(path) && *case_lines(memory, path) && !code_is_myelin(path);
        /* A library may lie beside its benchmarks, and the base must keep its own. */
        bool is_library = any_glob_matches(STRINGS("*.c", "*.cc", "*.c??", "*.cu"), path) &&
                          code_is(path) && !is_header(path) && !strings_have(compiled, path) &&
                          file_exists(path_join(memory, base->trees.source, *name));
        EACH (folder, folders)
            is_lent |= path_inside(*name, *folder) && file_exists(path) && !code_is_cmake(path) &&
                       !is_library;
        if (is_lent)
            PUSH(memory, files, *name);
    }
    strings_sort_unique(&files);
    return files;
}

bool lend_has_new_cases(const other_build *base)
{
    pool *memory = base->current->memory;
    EACH (name, base->changed)
        if (!text_is(case_lines(memory, path_join(memory, base->from.source, *name)),
                     case_lines(memory, path_join(memory, base->trees.source, *name))))
            return true;
    return false;
}

bool lend_may_reveal(const other_build *base, const char *benchmark)
{
    pool *memory = base->current->memory;
    if (!base->commit || base->changed.count < 2)
        return false;
    const names *lent = names_of(memory, lend_files(base));
    strings sources = sources_of(base, benchmark);
    bool edits_it = false, edits_more = false;
    EACH (name, base->changed) {
        const char *path = path_join(memory, base->from.source, *name);
        if (names_get(lent, *name))
            edits_it |= strings_have(sources, path) || is_header(path);
        else
            edits_more |= code_is(path) || folder_exists(path);
    }
    return edits_it && edits_more;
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
    return files;
}

bool lend_has_new_code(const other_build *base)
{
    const names *lent = names_of(base->current->memory, lend_files(base));
    strings files = new_code_files(base);
    EACH (name, files)
        if (!names_get(lent, *name))
            return true;
    return false;
}

bool lend_open(const other_build *base, bool new_code, other_build *self, fault *error)
{
    const current_build *current = base->current;
    pool *memory = current->memory;
    cmake_cache settings;
    const char *script = records_file(memory, current->folder, "lend", current->config);
    if (!cache_load(memory, base->trees.build, &settings, error))
        return false;
    loan *lent = pool_alloc(memory, 1, sizeof *lent);
    *lent = (loan){.name = new_code ? "lent-with-new-code" : "lent", .files = lend_files(base)};
    if (new_code)
        strings_append(memory, &lent->files, new_code_files(base));
    /* A file of cases that was renamed would define them twice. */
    EACH (name, base->changed)
        if (!file_exists(path_join(memory, base->from.source, *name)) &&
            *case_lines(memory, path_join(memory, base->trees.source, *name)))
            PUSH(memory, lent->emptied, *name);
    other_build borrower = trees_of_commit(base->current, &base->git, base->commit,
                                           path_join(memory, base->folder, lent->name));
    if (script)
        strings_append(
            memory, &lent->arguments,
            STRINGS(pool_format(memory, "-DCMAKE_PROJECT_%s_INCLUDE=%s",
                                cache_value(settings, "CMAKE_PROJECT_NAME"), script),
                    cache_value(settings, "CMAKE_CUDA_FLAGS_RELEASE")
                        ? "-DMYELIN_BORROWER_HAS_CUDA=ON"
                        : "-DMYELIN_BORROWER_HAS_CUDA=OFF",
                    pool_format(memory, "-DMYELIN_LENDER_TOP=%s", base->from.source),
                    pool_format(memory, "-DMYELIN_BORROWER_TOP=%s", borrower.trees.source)));
    uint64_t hash = HASH_START;
    contents_hash(path_join(memory, current->folder, RECORDS "/lend/targets.cmake"), &hash);
    EACH (name, lent->files)
        contents_hash(path_join(memory, base->from.source, *name), &hash);
    lent->signature =
        pool_format(memory, "%016" PRIx64 " %s", hash, text_join(memory, lent->emptied, " "));
    return build_with_loan(base, lent, self, error);
}
