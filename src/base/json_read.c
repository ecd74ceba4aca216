#include "base/json.h"

#include "base/text.h"
#include "common/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* From here on a double can't hold every integer. Such a number keeps its digits in
 * `valuestring`, which cJSON copies and frees with the node. */
#define INEXACT_FROM 9007199254740992.0

typedef struct {
    pool *scratch;
    strings keys;
    const char *repeated;
    bool inexact;
} inspection;

static void inspect(inspection *seen, const cJSON *value)
{
    seen->inexact |= cJSON_IsNumber(value) && fabs(value->valuedouble) >= INEXACT_FROM;
    if (cJSON_IsObject(value)) {
        seen->keys.count = 0;
        JSON_EACH (member, value)
            PUSH(seen->scratch, seen->keys, member->string);
        strings_sort(seen->keys);
        for (size_t i = 1; i < seen->keys.count; i++)
            if (text_is(seen->keys.at[i - 1], seen->keys.at[i]))
                seen->repeated = seen->keys.at[i];
    }
    JSON_EACH (member, value)
        if (member->child || fabs(member->valuedouble) >= INEXACT_FROM)
            inspect(seen, member);
}

/* From an opening quote to just past the closing one, or null when the text ends first. */
static const char *skip_string(const char *text)
{
    for (text++; *text && *text != '"'; text++)
        text += *text == '\\' && text[1];
    return *text ? text + 1 : NULL;
}

/* Numbers come in the same order in the tree and in the text. */
static const char *keep_digits(cJSON *value, const char *text)
{
    JSON_EACH (member, value)
        text = keep_digits(member, text);
    if (!cJSON_IsNumber(value))
        return text;
    while (text && (text += strcspn(text, "\"-0123456789"), *text == '"'))
        text = skip_string(text);
    if (!text)
        return "";
    size_t length = strspn(text, "+-.eE0123456789");
    if (fabs(value->valuedouble) >= INEXACT_FROM && length == strspn(text, "-0123456789"))
        value->valuestring = allocated(strndup(text, length));
    return text + length;
}

static bool ends_inside_value(const char *text)
{
    long depth = 0;
    while (*(text += strcspn(text, "\"[]{}"))) {
        depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
        text = *text == '"' ? skip_string(text) : text + 1;
        if (!text)
            return true;
    }
    return depth > 0;
}

void json_explain(const char *file, buffer text, const char *stop, fault *error)
{
    const char *first = text.bytes + strspn(text.bytes, " \t\r\n");
    if (text_starts(text.bytes, "\xFF\xFE") || text_starts(text.bytes, "\xFE\xFF"))
        fault_set(error, (place){file, 0, 0}, "is UTF-16; save it as UTF-8");
    else if (strlen(text.bytes) != text.size)
        fault_set(error, place_at(file, text.bytes, strlen(text.bytes)),
                  "holds a NUL byte, so it is not JSON");
    else if (!*first)
        fault_set(error, (place){file, 0, 0}, "is empty");
    else if (ends_inside_value(first))
        fault_set(error, place_at(file, text.bytes, text.size),
                  "is cut short: the JSON ends inside a value");
    else if (!strcspn(stop, "\r\n"))
        fault_set(error, place_at(file, text.bytes, (size_t)(stop - text.bytes)),
                  "is not valid JSON; is there a comma too many?");
    else
        fault_set(error, place_at(file, text.bytes, (size_t)(stop - text.bytes)),
                  "is not valid JSON at '%.*s'",
                  (int)strnlen(stop, strcspn(stop, "\r\n") < 20 ? strcspn(stop, "\r\n") : 20),
                  stop);
}

cJSON *json_parse(pool *memory, const char *file, buffer text, fault *error)
{
    const char *stop = text.bytes;
    cJSON *root =
        strlen(text.bytes) == text.size ? cJSON_ParseWithOpts(text.bytes, &stop, true) : NULL;
    if (!root) {
        json_explain(file, text, stop, error);
        return NULL;
    }
    json_own(memory, root);
    inspection seen = {.scratch = pool_new()};
    inspect(&seen, root);
    pool_free(seen.scratch);
    if (seen.repeated) {
        fault_set(error, (place){file, 0, 0}, "an object has the key \"%s\" twice", seen.repeated);
        return NULL;
    }
    if (seen.inexact)
        keep_digits(root, text.bytes);
    return root;
}

cJSON *json_parse_results(pool *memory, const char *file, buffer text, fault *error)
{
    static const char *const words[] = {"NaN", "nan", "Infinity", "inf"};
    pool *scratch = pool_new();
    buffer blanked = text;
    for (const char *at = text.bytes; *(at += strcspn(at, "\"NnIi"));) {
        size_t length = *at == '"' ? 0 : strspn(at, "NaInfity");
        for (size_t i = 0; length && i < COUNT(words); i++) {
            if (length != strlen(words[i]) || !text_starts(at, words[i]))
                continue;
            if (blanked.bytes == text.bytes)
                blanked.bytes = pool_slice(scratch, text.bytes, text.size);
            /* At the same length, so that errors keep their places. */
            size_t sign = at > text.bytes && at[-1] == '-';
            char *word = memset(blanked.bytes + (at - text.bytes) - sign, ' ', length + sign);
            word[0] = '[';
            word[1] = ']';
        }
        at = length ? at + length : skip_string(at);
        if (!at)
            break;
    }
    cJSON *root = json_parse(memory, file, blanked, error);
    pool_free(scratch);
    return root;
}

static cJSON *load(pool *memory, const char *path,
                   cJSON *parse(pool *, const char *, buffer, fault *), fault *error)
{
    pool *scratch = pool_new();
    buffer text;
    cJSON *root = file_read(scratch, path, JSON_LIMIT, &text, error)
                      ? parse(memory, path, text, error)
                      : NULL;
    pool_free(scratch);
    return root;
}

cJSON *json_load(pool *memory, const char *path, fault *error)
{
    return load(memory, path, json_parse, error);
}

cJSON *json_load_results(pool *memory, const char *path, fault *error)
{
    return load(memory, path, json_parse_results, error);
}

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
    if (!(real >= 0 && real < INEXACT_FROM) || real != floor(real))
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
