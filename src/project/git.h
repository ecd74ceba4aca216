/* Finds commits and exports them, without writing to the user's repository. A failure of git is
 * always an error, and never an empty answer. */
#pragma once

#include "project/git_call.h"

typedef struct {
    pool *memory;
    const char *top;    /* of the working tree */
    const char *prefix; /* from there to the project; may be empty */
    const char *head;
    bool is_shallow;
    strings edited; /* the tracked files that differ from HEAD, from `top` */
    /* What git_changed_files() has found for one commit, so that git need not be asked again. */
    const char *compared;
    strings changed;
} repository;

bool git_open(pool *memory, const char *source, repository *self, fault *error);

/* The id of the commit that `name` stands for, or null. */
const char *git_commit(const repository *self, const char *name, fault *error);

/* Of HEAD and `name`, or null. */
const char *git_merge_base(const repository *self, const char *name, fault *error);

/* The tracked files that now differ from `commit`, from `top`. */
bool git_changed_files(const repository *self, const char *commit, strings *changed, fault *error);

/* A submodule that HEAD moves on from `commit`, and that is still checked out as it was there; or
 * null. */
const char *git_submodule_left_behind(const repository *self, const char *commit);

/* Appends the files that git does not track. With the ignored ones, a folder stands for all in it.
 */
bool git_untracked(const repository *self, bool with_ignored, strings *names, fault *error);

/* The messages of the commits that `to` has and `from` lacks, or null. */
const char *git_messages(pool *memory, const char *folder, const char *from, const char *to,
                         fault *error);

/* Makes `folder` a checkout of `commit`, submodules included, that borrows the user's objects. It
 * is as sparse as the user's, and has git-lfs pointers where that has them. Only what the user's
 * repository lacks for this is downloaded, and is added to its objects. */
bool git_export(const repository *self, const char *commit, const char *folder, fault *error);

/* False if the user has since fetched or dropped content of git-lfs, or widened a sparse checkout,
 * so that the export would now be another. */
bool git_export_is_current(pool *memory, const char *folder);

/* Gives such a checkout its own file at `path` again, if the commit has one. */
void git_restore(pool *memory, const char *path);

/* The tracked CMake files of the checkout at `top`. */
bool git_cmake_files(pool *memory, const char *top, strings *files, fault *error);
