/* Builds today's benchmark against a commit's code, for the cases that the commit lacks. */
#pragma once

#include "project/build.h"

/* The current files that make up benchmarks and are not under test, from the top of the checkout:
 * those that define cases, the headers of constants that only those include, and their neighbours
 * in a folder that is named for benchmarks. */
strings overlay_files(const other_build *base);

/* True if a case may have been added to one of them, or renamed. */
bool overlay_has_new_cases(const other_build *base);

/* How the change touches one benchmark's own source. */
typedef struct {
    strings touched; /* its files, and the definitions that it is compiled with */
    bool has_more;   /* other files change too, so that one could hide the other */
    bool only_adds;  /* it adds definitions between the old ones, and leaves those as they were */
} overlay_changes;

/* Once the base's program is built. */
overlay_changes overlay_changes_of(const other_build *base, const char *benchmark);

/* True if the change touches any file but those with these names. */
bool overlay_changes_other_files(const other_build *base, strings except);

/* With `new_code`, the commit also gets the code files that the change adds. They may be what the
 * benchmark measures, so such a build can show a slowdown, but not the lack of one. */
bool overlay_open(const other_build *base, bool new_code, other_build *self, fault *error);

/* True if there are any such files. */
bool overlay_has_new_code(const other_build *base);
