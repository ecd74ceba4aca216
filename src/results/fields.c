#include "results/fields.h"

static cJSON *new_place(place at)
{
    if (!at.file)
        return cJSON_CreateNull();
    cJSON *made = cJSON_CreateObject();
    json_put_text(made, "file", at.file);
    json_put(made, "line", json_new_uint(at.line));
    return made;
}

static cJSON *new_numbers(doubles values)
{
    cJSON *made = cJSON_CreateArray();
    EACH (value, values)
        json_put_number(made, NULL, *value);
    return made;
}

static cJSON *new_value(field_type type, const void *member)
{
    switch (type) {
    case AS_NUMBER:
        return json_new_number(*(const double *)member);
    case AS_NUMBERS:
        return new_numbers(*(const doubles *)member);
    case AS_WHOLE:
        return ((const whole *)member)->known ? json_new_uint(((const whole *)member)->value)
                                              : cJSON_CreateNull();
    case AS_TEXT:
        return json_new_text(*(const char *const *)member);
    case AS_TEXTS:
        return json_new_strings(*(const strings *)member);
    case AS_TRUTH:
        return cJSON_CreateBool(*(const bool *)member);
    case AS_ANSWER:
        return *(const answer *)member ? cJSON_CreateBool(*(const answer *)member == ANSWER_YES)
                                       : cJSON_CreateNull();
    case AS_PLACE:
        return new_place(*(const place *)member);
    case AS_JSON:
        break;
    }
    return json_new_copy(*(const cJSON *const *)member);
}

cJSON *fields_write(cJSON *object, const field *fields, const void *record)
{
    for (; fields->key; fields++) {
        cJSON *value = new_value(fields->type, (const char *)record + fields->offset);
        if (fields->optional && cJSON_IsNull(value))
            cJSON_Delete(value);
        else
            json_put(object, fields->key, value);
    }
    return object;
}

static void read_value(pool *memory, const cJSON *value, field_type type, void *member)
{
    uint64_t number = 0;
    switch (type) {
    case AS_NUMBER:
        *(double *)member = cJSON_GetNumberValue(value);
        return;
    case AS_NUMBERS:
        *(doubles *)member = (doubles){0};
        JSON_EACH (item, value)
            PUSH(memory, *(doubles *)member, cJSON_GetNumberValue(item));
        return;
    case AS_WHOLE:
        ((whole *)member)->known = json_as_uint(value, &number);
        ((whole *)member)->value = number;
        return;
    case AS_TEXT:
        *(const char **)member = cJSON_GetStringValue(value);
        return;
    case AS_TEXTS:
        *(strings *)member = json_strings(memory, value);
        return;
    case AS_TRUTH:
        *(bool *)member = cJSON_IsTrue(value);
        return;
    case AS_ANSWER:
        *(answer *)member = cJSON_IsBool(value) ? answer_of(cJSON_IsTrue(value)) : ANSWER_UNKNOWN;
        return;
    case AS_PLACE:
        json_as_uint(json_get(value, "line"), &number);
        *(place *)member = (place){json_text(value, "file"), number, 0};
        return;
    case AS_JSON:
        *(const cJSON **)member = value;
    }
}

void fields_read(pool *memory, const cJSON *object, const field *fields, void *record)
{
    for (; fields->key; fields++)
        read_value(memory, json_get(object, fields->key), fields->type,
                   (char *)record + fields->offset);
}
