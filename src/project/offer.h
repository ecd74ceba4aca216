/* One object that a commit may take in place of compiling it, and the conditions for that. It is a
 * record and a copy of the object, both named after the command. */
#pragma once

#include "util/files.h"

/* The runner's command that stands before the compiler's. */
#define OFFER_COMMAND "compile-or-reuse"

typedef struct {
    strings command;
    strings inputs;           /* every file that the compiler read, as the commit will name it */
    strings hashes;           /* of each: its offer_hash() or offer_stamp(), or "-" for any */
    const char *preprocessed; /* the hash that the preprocessor's output must have, or null */
} offer;

bool offer_exists(pool *memory, const char *folder, strings command);
bool offer_write(pool *memory, const char *folder, const offer *self, buffer object, fault *error);

/* Does the command's work if an offer holds for it. False means that it has to be run. */
bool offer_take(pool *memory, const char *folder, strings command);

/* Null for a file that can't be read. */
const char *offer_hash(pool *memory, const char *path);

/* Holds for as long as nothing touches the file, and is quicker to check. */
NEVER_NULL const char *offer_stamp(pool *memory, const char *path);

/* The command that only preprocesses, into `output`. */
strings offer_preprocessing(pool *memory, strings command, const char *output);
