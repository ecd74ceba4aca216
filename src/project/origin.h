/* Says where the files that a base used came from. This is the proof that it is the old code. */
#pragma once

#include "os/trace.h"
#include "project/trees.h"

/* All are paths on the current side. Input is a tracked file that is read at run time, is no code,
 * and is declared neither `own` nor `shared`. */
typedef struct {
    strings leaks;    /* code or generated files of the current side that the base used */
    strings missing;  /* the base looked for its own, and has none */
    strings borrowed; /* data of the current build that it read, having none of its own */
    strings touched;  /* input that the change touches */
    strings behind;   /* files of which both sides are to read today's, and the base read its own */
    strings removed;  /* input that the change removes, and that the base asks for by name */
    strings resized;  /* generated data of which the base has its own, of another size */
    strings scripts;  /* code that the change touches, of which the base ran its own */
    strings fed;      /* of those, what one of the project's own programs has read */
    strings untracked; /* files in the checkout that git does not track, and that both sides use */
    strings updated;   /* such files, of which the base made its own by opening one */
    strings products;  /* built code, of which the base used its own */
    bool uses_own_code;
} origins;

/* A build has no input data: all that it reads goes into the program. */
origins origin_of_build(const other_build *base, file_uses uses);
origins origin_of_run(const other_build *base, file_uses uses);

/* `doing` is "build" or "run". Always false. */
bool origin_refuse(const other_build *base, strings leaks, const char *doing, fault *error);
