/* Keeps private details out of files that get committed and uploaded. Masking a second time changes
 * nothing, so two results are compared by masking both. */
#pragma once

#include "results/result.h"
#include "util/json.h"

typedef struct {
    const char *home, *user; /* null when unknown */
    strings values;          /* of the user's arguments, variables and definitions */
} mask_identity;

mask_identity mask_identity_now(pool *memory);

/* Arguments and KEY=VALUE settings that the user gave a program. Where its output or a message
 * repeats one of their values, that is masked from now on. */
void mask_note_values(strings words);

/* An argument or a KEY=VALUE as a report may show it: a name, a plain number or a file that exists,
 * and "[masked]" for any other value. */
NEVER_NULL const char *mask_word(pool *memory, const char *word);

/* Replaces the home folder, the user name as a path component, token-shaped words, the value in
 * SECRET=value, and the login and the query of a URL. */
NEVER_NULL const char *mask_text(pool *memory, mask_identity who, const char *text);

/* The same for every string of a document, in place. A string under a secret-looking key goes
 * whole. What has to be compared leaves a digest: names, parameters and the values of -D flags. */
void mask_json(mask_identity who, cJSON *document);

/* Masks `document` for the current user and returns it. */
NEVER_NULL cJSON *masked(cJSON *document);

/* True if two values of the field at `path` in a manifest are the same as a file has them. */
bool mask_alike(pool *memory, const char *path, const cJSON *old, const cJSON *current);

/* Gives each case that a file spells like one of `plain` that name again, for the contract's sake.
 */
void mask_restore_names(pool *memory, run_result *stored, strings plain);
