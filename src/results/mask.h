/* Keeps private details out of files that get committed and uploaded. */
#pragma once

#include "util/json.h"

typedef struct {
    const char *home, *user; /* null when unknown */
} mask_identity;

mask_identity mask_identity_now(pool *memory);

/* Replaces the home folder, the user name as a path component, token-shaped words, and the value
 * in SECRET=value. */
NEVER_NULL const char *mask_text(pool *memory, mask_identity who, const char *text);

/* The same for a case's name. With `digest`, a hidden value leaves a few characters of its hash. */
NEVER_NULL const char *mask_name(pool *memory, mask_identity who, const char *name, bool digest);

/* The same for every string in the value of `key`, in place. A string under a secret-looking key
 * goes whole. */
void mask_value(mask_identity who, cJSON *value, const char *key, bool digest);

/* The same for a document. What tells two cases apart, their names and parameters, gets digests. */
void mask_json(mask_identity who, cJSON *document);

/* Masks `document` for the current user and returns it. */
NEVER_NULL cJSON *masked(cJSON *document);
