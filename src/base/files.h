/* Paths, and reading and writing whole files. */
#pragma once

#include "base/fault.h"

#define MIB ((size_t)1 << 20)

/* Null-terminated, though it may hold other nulls too. */
typedef struct {
    char *bytes;
    size_t size;
} buffer;

/* Refuses a file of more than `limit` bytes, which is a whole number of MiB. */
bool file_read(pool *memory, const char *path, size_t limit, buffer *content, fault *error);

/* The text of a small file, or null if it can't be read. */
char *file_text(pool *memory, const char *path);

/* Creates missing folders. Afterwards the file is the old one or the new one, never a part. */
bool file_write(const char *path, const char *text, fault *error);

/* Without stdio. False with errno set, also when a signal interrupts it. */
bool write_all(int descriptor, const char *text);

/* Succeeds when the file is already gone. */
bool file_remove(const char *path, fault *error);

/* Fails if `output` is one of `inputs` under any name. Null inputs are passed over. */
bool file_spares(const char *output, strings inputs, fault *error);

/* Waits for an exclusive lock, which lasts until `memory` is freed. Any user can take it. */
bool file_lock(pool *memory, const char *path, fault *error);

bool file_exists(const char *path);
bool file_same(const char *a, const char *b);
bool folder_exists(const char *path);
bool folder_make(const char *path, fault *error);

/* With all that it holds. Links are removed, not followed. */
void folder_remove(const char *path);

/* Sorted paths of the entries whose names end in `suffix`, hidden ones left out. */
strings folder_list(pool *memory, const char *folder, const char *suffix);

/* An absolute `path` is returned as it is. */
NEVER_NULL const char *path_join(pool *memory, const char *folder, const char *path);
NEVER_NULL const char *path_folder(pool *memory, const char *path);
NEVER_NULL const char *path_name(const char *path);

/* Absolute and free of links, or null when it does not exist. */
const char *path_real(pool *memory, const char *path);

/* What follows "`folder`/" in `path`, "" for the folder itself, or null when outside it. */
const char *path_inside(const char *path, const char *folder);

/* A name under TMPDIR for mkstemp or mkdtemp to fill in. */
NEVER_NULL char *path_temporary(pool *memory);

/* Where PATH finds `name`, or null. */
const char *path_search(pool *memory, const char *name);
