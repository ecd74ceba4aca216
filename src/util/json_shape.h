/* Checks the types of the keys that a reader relies on. Other keys are left alone. */
#pragma once

#include "util/json.h"

/* A table of these ends with a null key. */
typedef struct {
    const char *key;
    int types; /* cJSON's type bits */
    bool required;
} shape;

#define JSON_BOOL (cJSON_True | cJSON_False)

/* `title` names the object in messages, as in "cases[3]". */
bool shape_check(const cJSON *object, const shape *shapes, const char *path, const char *title,
                 fault *error);

/* The same for each element of the array under `key`, if there is one. */
bool shape_check_each(const cJSON *parent, const char *key, const shape *shapes, const char *path,
                      fault *error);
