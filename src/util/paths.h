/* The names of files. */
#pragma once

#include "util/pool.h"

/* An absolute `path` is returned as it is. */
NEVER_NULL const char *path_join(pool *memory, const char *folder, const char *path);
NEVER_NULL const char *path_folder(pool *memory, const char *path);
NEVER_NULL const char *path_name(const char *path);

/* Absolute and free of links, or null when it does not exist. */
const char *path_real(pool *memory, const char *path);

/* What follows "`folder`/" in `path`, "" for the folder itself, or null when outside it. */
const char *path_inside(const char *path, const char *folder);

/* An absolute path without "." and "..", for a file that need not exist. */
NEVER_NULL const char *path_normal(pool *memory, const char *path);
