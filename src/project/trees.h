/* The user's build, another one beside it, and how a path in one maps to the other. */
#pragma once

#include "judge/declarations.h"
#include "project/cache.h"
#include "project/git.h"

#include <stdint.h>

#define BASE_FOLDER "myelin-base"
#define COPY_FOLDER ".copy" /* in it, while today's sources are configured as a base would be */

/* In a commit's folder. A tool that is killed can leave half a file that Make takes for whole, so
 * this is absent while one runs. */
#define CONFIGURED "configured"

typedef struct {
    pool *memory;
    const char *folder, *source;
    const char *config;   /* may be null */
    bool has_own_build;   /* myelin.yaml says how it is built, and CMake is not asked anything */
    cmake_cache settings; /* its cache */
    strings extra;        /* further arguments for configuring a commit */
    int64_t born_ns;      /* when it was first configured; what is older was not made by it */
    uint64_t compilers;   /* a hash of what CMake found out about them */

    const char *root;      /* <folder>/myelin-base */
    size_t kept;           /* how many commits stay there, if more than usual */
    declarations declared; /* empty until current_build_declare() */
    bool is_inferred;      /* this run has already brought the inferred choices up to date */
    void (*before_building)(void); /* may be null */
    const struct choices *chosen;  /* null until a commit is opened */
} current_build;

bool current_build_load(pool *memory, const char *folder, const char *config, strings extra,
                        current_build *self, fault *error);

/* Reads the project's myelin.yaml. */
bool current_build_declare(current_build *self, fault *error);

/* A commit, exported under the current build's `root`, or a build folder that is used as it is. */
typedef struct {
    current_build *current;
    tree_pair from, real_from;   /* the current trees, as CMake spells them and without links */
    tree_pair trees, real_trees; /* its own; `trees.build` is null when it has no such project */

    /* Unset for a build folder: */
    repository git;
    const char *commit, *folder;
    /* The folder that holds both current trees and what lies beside the checkout, and its image.
     * The image has the same shape, so a relative path means the same in it. */
    const char *common, *mirror;
    /* The user's install prefix, which is null if there is none, and the commit's own. */
    const char *prefix, *own_prefix;
    strings changed;                    /* the tracked files that now differ from the commit */
    const struct overlay_plan *overlay; /* what it gets from the current tree, or null */
    bool is_current;                    /* it is a copy of the current sources */
    bool is_broken;                     /* its last failure was one of its own code */
} other_build;

other_build trees_of_commit(current_build *current, const repository *git, const char *commit,
                            const char *folder);
other_build trees_of_folder(current_build *current, const char *folder);

typedef struct {
    bool is_own;               /* it lies in the other build's trees, and not in the current ones */
    const char *own, *current; /* the path on each side; neither need exist */
    bool is_built;             /* it lies in a build folder */
    const char *name;          /* from the top of the checkout, or null */
} mapped_path;

/* True for a path in a repository's own folder. */
bool trees_is_of_git(const char *path);

/* False for an absolute path that belongs to neither side. */
bool trees_map(const other_build *self, const char *path, mapped_path *found);

/* The paths in `text` that lie in the current trees, or in an install prefix that the user chose.
 */
strings trees_paths_in(const other_build *self, const char *text);

/* Where the other build has one of those. */
NEVER_NULL const char *trees_own_path(const other_build *self, const char *path);

/* `text` with those paths made the other's, so that it can't write to the user's files. Those stay
 * that it lacks and would only run or search: code, and the folders of a variable such as PATH. */
NEVER_NULL const char *trees_move(const other_build *self, const char *text);

/* As a report names them: from the top of the checkout, if they are in it. Each comes once. */
strings trees_names(const other_build *self, strings paths);

/* The folders of both sides, for a trace. */
strings trees_watched(const other_build *self);
