/* Looking into a parsed document. */
#include "util/json.h"

#include "harness/common/number.h"
#include "util/text.h"

#include <math.h>

cJSON *json_get(const cJSON *object, const char *key)
{
    cJSON *value = cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
    return cJSON_IsNull(value) ? NULL : value;
}

const char *json_text(const cJSON *object, const char *key)
{
    return cJSON_GetStringValue(json_get(object, key));
}

double json_number(const cJSON *object, const char *key)
{
    const cJSON *value = json_get(object, key);
    return value && cJSON_IsNumber(value) ? value->valuedouble : NAN;
}

bool json_true(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(json_get(object, key));
}

strings json_strings(pool *memory, const cJSON *array)
{
    strings list = {0};
    JSON_EACH (item, array)
        if (cJSON_IsString(item))
            PUSH(memory, list, pool_copy(memory, item->valuestring));
    return list;
}

bool json_as_uint(const cJSON *number, uint64_t *value)
{
    if (!number || !cJSON_IsNumber(number))
        return false;
    if (number->valuestring)
        return myelin_parse_uint(number->valuestring, value);
    double real = number->valuedouble;
    if (!(real >= 0 && real < JSON_INEXACT_FROM) || real != floor(real))
        return false;
    *value = (uint64_t)real;
    return true;
}

bool json_is_nothing(const cJSON *value)
{
    return !value || cJSON_IsNull(value) ||
           ((cJSON_IsArray(value) || cJSON_IsObject(value)) && !value->child);
}

static bool members_within(const cJSON *a, const cJSON *b)
{
    JSON_EACH (member, b)
        if (!json_get(a, member->string) && !json_is_nothing(member))
            return false;
    JSON_EACH (member, a)
        if (!json_equal(member, json_get(b, member->string)))
            return false;
    return true;
}

bool json_equal(const cJSON *a, const cJSON *b)
{
    if (!a || !b || json_is_nothing(a) || json_is_nothing(b))
        return json_is_nothing(a) && json_is_nothing(b);
    if (cJSON_IsObject(a) && cJSON_IsObject(b))
        return members_within(a, b);
    if (cJSON_IsArray(a) && cJSON_IsArray(b)) {
        for (a = a->child, b = b->child; a && b; a = a->next, b = b->next)
            if (!json_equal(a, b))
                return false;
        return !a && !b;
    }
    /* cJSON's own comparison of numbers has a tolerance. */
    if (cJSON_IsNumber(a) && cJSON_IsNumber(b))
        return a->valuestring && b->valuestring ? text_is(a->valuestring, b->valuestring)
                                                : a->valuedouble == b->valuedouble;
    return cJSON_Compare(a, b, true);
}
