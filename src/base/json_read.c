#include "base/json.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    pool *scratch;
    strings keys;
    const char *repeated;
    bool inexact;
} inspection;

static void inspect(inspection *seen, const cJSON *value)
{
    seen->inexact |= cJSON_IsNumber(value) && fabs(value->valuedouble) >= JSON_INEXACT_FROM;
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
        if (member->child || fabs(member->valuedouble) >= JSON_INEXACT_FROM)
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
    if (fabs(value->valuedouble) >= JSON_INEXACT_FROM && length == strspn(text, "-0123456789"))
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
