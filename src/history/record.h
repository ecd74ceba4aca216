/* One result as the history keeps it: a file of values, and a file of their names that all runs
 * with the same names share. Each file is named after what it holds, and never changes. */
#pragma once

#include "results/gate_result.h"
#include "results/result.h"

#define RUNS_FOLDER "runs/"
#define NAMES_FOLDER "names/"

typedef struct {
    const char *case_name;
    metric of;
} figure;

typedef LIST(figure) figures;

/* Copied from the commit, since a shallow clone or a rewritten branch may not have it. */
typedef struct {
    const char *id, *parent, *tree, *subject; /* all but the first may be null */
    double seconds;                           /* since 1970; NaN if unknown */
} commit_facts;

typedef struct {
    commit_facts commit;
    const char *benchmark;
    const char *machine, *configuration; /* may be null */
    const char *toolchain;               /* a hash of the compilers and flags; may be null */
    const char *timestamp, *run_id;      /* may be null */
    bool is_paired;
    const char *names_path; /* once it is read */
    figures names;
    doubles values; /* one for each name; NaN where there was none */
} run_record;

/* Neither sets the commit. `left_out` gets the cases that have no value to keep. */
run_record record_of_run(pool *memory, const char *benchmark, const run_result *run,
                         strings *left_out);
run_record record_of_gate(pool *memory, const gate_result *result);

typedef LIST(file_content) record_files;

void record_write(pool *memory, const run_record *self, record_files *files);

/* The two kinds of file. A record's `names` are left to the caller. */
bool record_read(pool *memory, const char *path, buffer text, run_record *self, fault *error);
bool record_read_names(pool *memory, const char *path, buffer text, figures *found, fault *error);

/* True if the file of either kind at `path` can be read. */
bool record_is_sound(pool *memory, const char *path, buffer text, fault *error);
