/* Says where the files that a base used came from. This is the proof that it is the old code. */
#pragma once

#include "linux/trace.h"
#include "revision/trees.h"

/* All are paths on the current side. */
typedef struct {
    strings leaks;    /* code or generated files of the current side that the base used */
    strings missing;  /* the base looked for its own, and has none */
    strings borrowed; /* data of the current build that it read, having none of its own */
    strings listed;   /* source folders of which the base listed its own */
    strings touched;  /* input data that the change touched */
    strings removed;  /* and that it removed, which only the base reads */
    strings behind;   /* of those, the ones of which the base read its old version */
    strings resized;  /* generated data of which the base has its own, of another size */
    strings products; /* built code, of which the base used its own */
    bool uses_own_code;
} origins;

/* A build has no input data: all that it reads goes into the program. */
origins origin_of_build(const other_build *base, file_uses uses);
origins origin_of_run(const other_build *base, file_uses uses);

/* `doing` is "build" or "run". Always false. */
bool origin_refuse(const other_build *base, strings leaks, const char *doing, fault *error);
