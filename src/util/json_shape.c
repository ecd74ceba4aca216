#include "util/json_shape.h"

#include <stdio.h>

static const char *type_name(int types)
{
    return types & cJSON_Number   ? "a number"
           : types & cJSON_String ? "a string"
           : types & cJSON_Array  ? "an array"
           : types & cJSON_Object ? "an object"
                                  : "true or false";
}

bool shape_check(const cJSON *object, const shape *shapes, const char *path, const char *title,
                 fault *error)
{
    if (!cJSON_IsObject(object))
        return FAIL_IN(error, path, "%s must be an object", title);
    for (; shapes->key; shapes++) {
        const cJSON *value = json_get(object, shapes->key);
        if (!value && shapes->required)
            return FAIL_IN(error, path, "%s has no \"%s\"", title, shapes->key);
        if (value && !(value->type & shapes->types))
            return FAIL_IN(error, path, "\"%s\" in %s must be %s", shapes->key, title,
                           type_name(shapes->types));
    }
    return true;
}

bool shape_check_each(const cJSON *parent, const char *key, const shape *shapes, const char *path,
                      fault *error)
{
    size_t index = 0;
    JSON_EACH (element, json_get(parent, key)) {
        char title[64];
        snprintf(title, sizeof title, "%s[%zu]", key, index++);
        if (!shape_check(element, shapes, path, title, error))
            return false;
    }
    return true;
}
