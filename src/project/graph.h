/* Which file the build makes from which, as Ninja or Make has it. */
#pragma once

#include "project/trees.h"

/* CMake rewrites it each time that it runs, so it is the output of all that CMake reads. */
#define CMAKE_LAST_RUN "CMakeFiles/cmake.check_cache"

typedef struct {
    const char *output, *input; /* absolute */
    /* A command of the project's own, which need not rewrite an output that would stay the same. */
    bool is_custom;
} build_edge;

typedef struct {
    LIST(build_edge) edges;
    bool has_own_commands; /* the project's, even one that declares no file */
    const char *commands;  /* the compile and link lines, where no file holds them; else "" */
    const char *described; /* the file that changes whenever the graph may have */
} build_graph;

/* All that `file` is made from, and what CMake's own last run read. A file that the build does not
 * make has only the latter. */
bool graph_load(const current_build *build, const char *file, build_graph *self, fault *error);
