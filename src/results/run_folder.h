/* The folder that one ctest run's tests share. It has the run's id, and a marker for each test
 * that started, so that an old result never passes for new and a lost one is missed.
 *
 * Hidden files there are for this machine alone: `.store` files tell `accept` where each
 * baseline goes, `.runner` has the runner's path, `.plan.json` has the plan, and `.owner` and
 * `.lock` make two ctests take turns. The folder may come from a fork, so only regular files
 * inside it are read. */
#pragma once

#include "contract/shard.h"
#include "results/baseline.h"

/* A folder may come from a fork, so a file in it is read only if it is a regular file, and still in
 * the folder once links are followed. One that is absent passes. */
bool run_folder_may_read(pool *memory, const char *path, fault *error);

/* Does that for the run id, and for all that run_folder_results() would give. */
bool run_folder_check(pool *memory, const char *folder, fault *error);

/* Adds the folders of ctest's runs that are directly in `folder`, each of them checked. */
bool run_folder_inner(pool *memory, const char *folder, strings *found, fault *error);

/* Starts a new run. */
bool run_folder_begin(pool *memory, const char *folder, fault *error);

bool run_folder_note_shard(pool *memory, const char *folder, shard which, fault *error);
shard run_folder_shard(pool *memory, const char *folder);

/* Null for a folder that ctest does not manage. */
const char *run_folder_id(pool *memory, const char *folder);

typedef struct {
    const char *test;   /* as CTest names it */
    const char *result; /* the file that it should leave, without a folder */
    const char *run_id;
    const char *problem; /* why it left none, if it lived to say; may be null */
    bool skipped;        /* the problem is no failure */
    bool is_left_out;    /* it was skipped because a shard has none of its cases */
} test_marker;

/* Writes the marker, with the folder's run id, which it starts if there is none. */
bool run_folder_mark(pool *memory, const char *folder, test_marker *marker, fault *error);

typedef LIST(test_marker) test_markers;

/* The markers of the current run. */
test_markers run_folder_markers(pool *memory, const char *folder);

/* The current run's files that end in `suffix`; all of them in a folder with no run id. */
strings run_folder_results(pool *memory, const char *folder, const char *suffix);

/* Remembers where the manifest at `path` is to be recorded, for the myelin-accept target. */
bool run_folder_note_store(pool *memory, const char *path, baseline_store store, fault *error);

/* The store's path is null if none was noted. Fails for a note that was not written in this folder
 * in its last run, since that could name any file on this machine. */
bool run_folder_store(pool *memory, const char *path, baseline_store *store, fault *error);
