/* Telling files apart without keeping them in memory. */
#pragma once

#include "util/pool.h"

#include <stdbool.h>
#include <stdint.h>

#define HASH_START UINT64_C(0xcbf29ce484222325)

/* Goes on from `*hash` with FNV-1a. It tells builds apart; it is no defence against a forger. */
bool contents_hash(const char *path, uint64_t *hash);

/* The same, but of a large ELF file only the size and the start count. Its build id is there. */
bool contents_hash_quickly(const char *path, uint64_t *hash);

uint64_t contents_hash_text(const char *text);
uint64_t contents_hash_bytes(uint64_t hash, const void *bytes, size_t size);

/* False too when either can't be read. */
bool contents_equal(const char *a, const char *b);

/* True if the file's first bytes are `start`, which is at most 16 of them. */
bool contents_start_with(const char *path, const char *start);

/* All are -1 for a file that is not there. */
typedef struct {
    int64_t size, written_ns;
    int64_t changed_ns; /* which no tool can set back */
} file_state;

file_state contents_state(const char *path);
