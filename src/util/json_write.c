#include "util/json.h"

#include "util/utf8.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void release(void *value)
{
    cJSON_Delete(value);
}

cJSON *json_own(pool *memory, cJSON *value)
{
    pool_adopt(memory, release, allocated(value));
    return value;
}

cJSON *json_new_text(const char *text)
{
    return allocated(text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

cJSON *json_new_number(double value)
{
    return allocated(isfinite(value) ? cJSON_CreateNumber(value) : cJSON_CreateNull());
}

static cJSON *with_digits(double value, const char *digits)
{
    cJSON *number = json_new_number(value);
    number->valuestring = allocated(strdup(digits));
    return number;
}

cJSON *json_new_int(int64_t value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, value);
    return with_digits((double)value, digits);
}

cJSON *json_new_uint(uint64_t value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    return with_digits((double)value, digits);
}

cJSON *json_new_strings(strings list)
{
    cJSON *array = allocated(cJSON_CreateArray());
    EACH (text, list)
        json_put_text(array, NULL, *text);
    return array;
}

cJSON *json_new_copy(const cJSON *value)
{
    return allocated(value ? cJSON_Duplicate(value, true) : cJSON_CreateNull());
}

cJSON *json_put(cJSON *parent, const char *key, cJSON *value)
{
    if (key)
        cJSON_DeleteItemFromObjectCaseSensitive(parent, key);
    bool added =
        key ? cJSON_AddItemToObject(parent, key, value) : cJSON_AddItemToArray(parent, value);
    return allocated(added ? value : NULL);
}

cJSON *json_put_object(cJSON *parent, const char *key)
{
    return json_put(parent, key, cJSON_CreateObject());
}

cJSON *json_put_array(cJSON *parent, const char *key)
{
    return json_put(parent, key, cJSON_CreateArray());
}

void json_put_text(cJSON *parent, const char *key, const char *text)
{
    json_put(parent, key, json_new_text(text));
}

void json_put_number(cJSON *parent, const char *key, double value)
{
    json_put(parent, key, json_new_number(value));
}

void json_put_bool(cJSON *parent, const char *key, bool value)
{
    json_put(parent, key, cJSON_CreateBool(value));
}

/* cJSON prints numbers with a tolerance, which changes one double in six. */
static cJSON *exact_number(const cJSON *number)
{
    if (number->valuestring)
        return cJSON_CreateRaw(number->valuestring);
    char digits[32] = "null";
    double whole = trunc(number->valuedouble);
    if (whole == number->valuedouble && whole != 0 && fabs(whole) < JSON_INEXACT_FROM) {
        snprintf(digits, sizeof digits, "%lld", (long long)whole);
        return cJSON_CreateRaw(digits);
    }
    for (int precision = 15; precision <= 17 && isfinite(number->valuedouble); precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number->valuedouble);
        if (strtod(digits, NULL) == number->valuedouble)
            break;
    }
    return cJSON_CreateRaw(digits);
}

typedef struct {
    const char *key;
    const cJSON *value;
} written_member;

static int by_key(const void *left, const void *right)
{
    return strcmp(((const written_member *)left)->key, ((const written_member *)right)->key);
}

static cJSON *canonical(pool *scratch, const cJSON *value)
{
    if (cJSON_IsNumber(value))
        return allocated(exact_number(value));
    if (cJSON_IsString(value))
        return json_new_text(utf8_repair(scratch, value->valuestring));
    if (cJSON_IsArray(value)) {
        cJSON *array = allocated(cJSON_CreateArray());
        JSON_EACH (item, value)
            json_put(array, NULL, canonical(scratch, item));
        return array;
    }
    if (!cJSON_IsObject(value))
        return json_new_copy(value);

    LIST(written_member) members = {0};
    JSON_EACH (member, value)
        PUSH(scratch, members, (written_member){utf8_repair(scratch, member->string), member});
    if (members.count)
        qsort(members.at, members.count, sizeof *members.at, by_key);
    cJSON *object = allocated(cJSON_CreateObject());
    /* A repaired key can equal another, and no reader takes a repeated one. */
    EACH (member, members)
        if ((member == members.at || by_key(member - 1, member)) &&
            !cJSON_AddItemToObject(object, member->key, canonical(scratch, member->value)))
            allocated(NULL);
    return object;
}

static char *print(pool *memory, const cJSON *value, bool indented)
{
    pool *scratch = pool_new();
    const cJSON *copy = json_own(scratch, value ? canonical(scratch, value) : json_new_copy(NULL));
    char *text = allocated(indented ? cJSON_Print(copy) : cJSON_PrintUnformatted(copy));
    pool_free(scratch);
    size_t length = strlen(text);
    char *result = memcpy(pool_alloc(memory, length + 2, 1), text, length);
    if (indented)
        result[length] = '\n';
    cJSON_free(text);
    return result;
}

char *json_print(pool *memory, const cJSON *value)
{
    return print(memory, value, true);
}

char *json_print_line(pool *memory, const cJSON *value)
{
    return print(memory, value, false);
}

const char *json_show(pool *memory, const cJSON *value)
{
    return value && cJSON_IsString(value) ? value->valuestring : json_print_line(memory, value);
}
