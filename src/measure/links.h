/* Links both sides again, from the objects that their builds have left. A relinked program lies
 * beside the real one, so that it finds what that does; libraries go into a folder there. */
#pragma once

#include "measure/program.h"
#include "project/link.h"

typedef struct {
    link_command link;
    const char *output, *folder; /* the second is its side's, for libraries, maps and scripts */
    strings inputs;              /* that the linker has read, in its order */
} linked_file;

typedef struct {
    pool *memory;
    bench_program *sides[SIDES];
    const char *builds[SIDES];      /* CMake's build folders, or null to look around the programs */
    LIST(linked_file) files[SIDES]; /* the program first */
    bool is_checked, has_commands;
    const char *objection;
} links;

/* Does nothing until it is used. Its files go when the programs' pool is freed. */
NEVER_NULL links *links_open(bench_program *const sides[SIDES], const char *const builds[SIDES]);

/* Why the sides can't be linked again, or null. The first call links them as they were, into the
 * outputs. */
const char *links_objection(links *self);

/* Gives the further words with which a file of a side is to be linked. */
typedef bool link_words(void *context, pool *scratch, int side, size_t file, strings *more,
                        fault *error);

/* Makes every output anew. `words` may be null. */
bool links_make(links *self, link_words *words, void *context, fault *error);

/* A path for a file that goes with it. */
NEVER_NULL const char *links_beside(pool *memory, const linked_file *file, const char *ending);

bool links_has_word(const linked_file *file, strings globs);

/* Changes the plan to start a side's outputs. Fails if no word of it names the program, as when a
 * script starts that. */
bool links_redirect(const links *self, int side, child_plan *plan, fault *error);
