/* Where baselines are kept: one manifest, or a folder of
 * <benchmark>/<configuration>.<machine>.manifest.json. */
#pragma once

#include "results/manifest.h"
#include "util/names.h"

typedef struct {
    const char *path; /* null when there is no baseline */
    bool is_folder;
    bool implied; /* the folder that CMake falls back on, which nobody asked for */
} baseline_store;

/* A path that doesn't exist yet is a folder if it ends in a slash, or if `may_create` and it
 * doesn't end in .json. A mistyped file must not pass for an empty folder. */
baseline_store baseline_store_at(const char *path, bool may_create);

/* What a store holds for one benchmark on one machine. */
typedef struct {
    baseline_store store;
    const char *file;   /* null with no store */
    run_result *run;    /* null when there is none, or it is unusable */
    const char *detail; /* why it is unusable, or null */
    bool is_readable;   /* and then, whether the fault is in what it holds */
} stored_baseline;

stored_baseline baseline_find(pool *memory, baseline_store store, const char *name,
                              const run_result *current);

/* A benchmark's name becomes part of file names. */
bool baseline_check_name(const char *name, const char *source, fault *error);

/* What the manifest at `path` calls its benchmark, or else its file name without the suffix. */
NEVER_NULL const char *benchmark_name(pool *memory, const run_result *run, const char *path);

/* Keeps two results of one command from landing on one file. */
bool baseline_claim(names *written, const char *file, const char *path, fault *error);

/* Copies the manifest at `path` into `store`, and sets `*file` to the copy. */
bool baseline_record(pool *memory, const char *path, baseline_store store, bool force,
                     names *written, const char **file, fault *error);
