/* Reading and writing whole files. */
#pragma once

#include "util/fault.h"

#include <stdint.h>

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

/* For a `name` that came out of a file that anyone may have written. Returns the real path of
 * `folder`/`name` if that is a regular file, and still in the folder once links are followed. */
const char *file_within(pool *memory, const char *folder, const char *name);

/* Creates missing folders. Afterwards the file is the old one or the new one, never a part. */
bool file_write(const char *path, const char *text, fault *error);

/* In place, for a scratch file whose folder exists. */
bool file_write_bytes(const char *path, buffer content, fault *error);

typedef struct {
    const char *path, *text; /* null text removes the file */
} file_content;

/* The same for files that belong together. None changes unless all could be written out, and the
 * last is absent while the others change, so it is never seen beside those of another set. */
bool files_write(const file_content *files, size_t count, fault *error);

/* Removes the hidden files that killed writers have left in a folder that nobody is writing to. */
void files_sweep(const char *folder);

/* Without stdio. False with errno set, also when a signal interrupts it. */
bool write_all(int descriptor, const char *text);

/* Each replaces `path`, even a link, and creates missing folders. A copy keeps the mode. */
bool file_copy(const char *from, const char *path, fault *error);
bool file_link(const char *target, const char *path, fault *error);

bool file_set_time(const char *path, int64_t written_ns, fault *error);

/* Succeeds when the file is already gone. */
bool file_remove(const char *path, fault *error);

/* Fails if `output` is one of `inputs` under any name. Null inputs are passed over. */
bool file_spares(const char *output, strings inputs, fault *error);

/* Waits for an exclusive lock, which lasts until `memory` is freed. Any user can take it. */
bool file_lock(pool *memory, const char *path, fault *error);
bool file_lock_telling(pool *memory, const char *path, void (*before_waiting)(void), fault *error);

/* The same for one that others may hold too. */
bool file_lock_shared(pool *memory, const char *path, fault *error);

/* True while anyone holds either kind, be it this process. */
bool file_is_locked(const char *path);

bool file_exists(const char *path);
bool file_same(const char *a, const char *b);
