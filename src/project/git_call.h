/* Runs git, and none of the user's hooks. A failure is always an error, and never an empty answer.
 */
#pragma once

#include "util/files.h"

#define FETCH_ADVICE "run `git fetch --unshallow`, or give actions/checkout `fetch-depth: 0`"

typedef struct {
    const char *folder;
    strings arguments;
    const char *index; /* a file to use in place of the repository's own, or null */
    const char *input; /* text for standard input, or null */
} git_call;

/* The same call with `more` after its arguments. */
git_call git_with(pool *memory, git_call call, strings more);

/* `output` is set even if git fails. */
bool git_run(pool *memory, git_call call, buffer *output, fault *error);

/* The trimmed output, or null. */
const char *git_text(pool *memory, const char *folder, strings arguments, fault *error);

/* Each appends the answer of a command that was given -z. */
bool git_items(pool *memory, git_call call, strings *items, fault *error);
bool git_list(pool *memory, const char *folder, strings arguments, strings *items, fault *error);

/* What a child must not inherit: inside a hook, these point git at the user's index. */
strings git_clean_environment(pool *memory);
