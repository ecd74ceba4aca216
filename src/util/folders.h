/* Making, listing and removing folders. */
#pragma once

#include "util/fault.h"

bool folder_exists(const char *path);
bool folder_make(const char *path, fault *error);

/* Makes it, and fails if no file could be put in it. */
bool folder_writable(const char *path, fault *error);

/* With all that it holds. Links are removed, not followed. */
void folder_remove(const char *path);

/* Sorted paths of the entries whose names end in `suffix`, hidden ones left out. */
strings folder_list(pool *memory, const char *folder, const char *suffix);

/* The same with every entry, hidden or not. */
strings folder_entries(pool *memory, const char *folder);

/* Where PATH finds `name`, or null. */
const char *folders_find_program(pool *memory, const char *name);
