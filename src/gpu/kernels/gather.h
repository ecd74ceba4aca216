/* The files with device code in what a user names: a file, a folder or a wheel. */
#pragma once

#include "gpu/kernels/workbench.h"

typedef struct {
    const char *path;
    const char *label; /* what messages call it, such as "my.whl/my/_C.so" */
    const char *named; /* the path that it came from */
} gathered_file;

typedef LIST(gathered_file) gathered_files;

/* A file that is named is taken whatever it holds. */
bool gather(workbench *bench, const char *named, gathered_files *found, fault *error);

/* Those in a folder and below it, with its wheels as they are. Links to folders are not followed.
 */
bool gather_folder(pool *memory, const char *folder, strings *paths, fault *error);
