/* git-lfs commits a short pointer in place of a large file. A checkout has the one or the other, as
 * its owner chose, and an export must make the same choice, or the two would not do the same work.
 */
#pragma once

#include "project/git_call.h"

/* Options for git: with the first it writes pointers, and with the second their content. */
#define LFS_POINTERS                                                                               \
    "-c", "filter.lfs.process=", "-c", "filter.lfs.smudge=", "-c", "filter.lfs.required=false"
#define LFS_CONTENT                                                                                \
    "-c", "filter.lfs.process=GIT_LFS_SKIP_SMUDGE=0 git-lfs filter-process", "-c",                 \
        "filter.lfs.required=true", "-c", "lfs.fetchinclude=", "-c", "lfs.fetchexclude="

typedef enum { FORM_ABSENT = '-', FORM_POINTER = 'p', FORM_CONTENT = 'c' } file_form;

file_form lfs_form(pool *memory, const char *path);

typedef struct {
    pool *memory;
    const char *commit;
    const char *today; /* the user's checkout; a submodule's may be gone */
    const char *store; /* its common git folder */
    git_call call;     /* the options with which the user's repository acts on the export */
    strings files;     /* the names of those in the export */
} lfs_export;

/* For an export that was written with LFS_POINTERS. Appends today's files whose forms decided. */
bool lfs_follow_today(const lfs_export *self, strings *followed, fault *error);

/* Whether that gave content to `name` of the export at `top`. */
bool lfs_was_filled(pool *memory, const char *top, const char *name);
