/* The files that a commit gets from the user's checkout and install prefix. They are always copies,
 * so nothing that its build or its benchmarks write can reach a file of the user's. A copy is made
 * only once a trace has shown that the commit looked for the file and did not make it. */
#pragma once

#include "os/trace.h"
#include "project/trees.h"
#include "util/names.h"

typedef enum {
    /* Code is withheld if it may belong to the change, or come from the current build. */
    COPY_FOR_BUILD,
    COPY_FOR_FAILED_BUILD, /* such code may be a dependency after all */
    COPY_FOR_RUN,          /* also the data that the change adds, or that the current build made */
} copy_need;

typedef struct {
    const other_build *build;
    copy_need need;
    bool withholds_changes; /* a run gets no file that the change adds either */
    bool only_shared;       /* all but the files that are declared so are withheld */
    bool has_failed;        /* the step of the build that lacked them */
    size_t count;           /* of the files and folders that were made */
    fault *error;
    /* Filled in when first needed. A file is given only once, even if the commit then removes it.
     */
    const names *changed, *loose, *given;
} copier;

/* Gives the commit what the user has at `path`, be it a file or a folder, unless it has its own. */
bool copies_give(copier *self, const char *path);

/* The same for each file that a traced step looked for in vain. */
bool copies_give_missing(copier *self, file_uses uses);

/* Puts today's version of a file in place of the commit's, or removes that if today has none. */
bool copies_replace(copier *self, const char *path);

/* Runs `remake`, which empties the commit's folder, and gives it the same copies again. */
bool copies_carry_over(other_build *build, bool (*remake)(other_build *, fault *), fault *error);

/* Takes back the copies for runs whose originals have changed since. False if the original of a
 * copy for the build has, as the commit must then be built again. */
bool copies_refresh(const other_build *build);

/* The originals of the copies that the commit's build got, and did not overwrite. */
strings copies_built_from(const other_build *build);

/* True if the commit has been given a copy of `path`. */
bool copies_has(const other_build *build, const char *path);

/* When it was last given one, or -1. */
int64_t copies_changed_ns(const other_build *build);

/* The originals of all its copies. */
strings copies_originals(const other_build *build);
