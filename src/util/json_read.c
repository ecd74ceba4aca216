#include "util/json.h"

#include "util/json_skim.h"
#include "util/text.h"

#include <errno.h>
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

/* Numbers come in the same order in the tree and in the text. */
static const char *keep_digits(cJSON *value, const char *text)
{
    JSON_EACH (member, value)
        text = keep_digits(member, text);
    if (!cJSON_IsNumber(value))
        return text;
    while (text && (text += strcspn(text, "\"-0123456789"), *text == '"'))
        text = json_skip_string(text);
    if (!text)
        return "";
    size_t length = strspn(text, "+-.eE0123456789");
    /* cJSON takes leading zeros, which must not be written back. */
    size_t skipped = strspn(text, "-0");
    if (fabs(value->valuedouble) >= JSON_INEXACT_FROM && length == strspn(text, "-0123456789") &&
        asprintf(&value->valuestring, "%s%.*s", *text == '-' ? "-" : "", (int)(length - skipped),
                 text + skipped) < 0)
        allocated(NULL);
    return text + length;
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
    else if (json_ends_inside_value(first))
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
    return json_parse_loosely(memory, file, text, NULL, error);
}

cJSON *json_parse_loosely(pool *memory, const char *file, buffer text,
                          bool (*may_repeat)(const cJSON *document), fault *error)
{
    const char *stop = text.bytes;
    errno = 0;
    cJSON *root =
        strlen(text.bytes) == text.size ? cJSON_ParseWithOpts(text.bytes, &stop, true) : NULL;
    if (!root && errno == ENOMEM) {
        (void)FAIL_LIMIT(error, ((place){file, 0, 0}), "needs more memory to read than there is");
        return NULL;
    }
    if (!root) {
        json_explain(file, text, stop, error);
        return NULL;
    }
    json_own(memory, root);
    inspection seen = {.scratch = pool_new()};
    inspect(&seen, root);
    pool_free(seen.scratch);
    if (seen.repeated && !(may_repeat && may_repeat(root))) {
        fault_set(error, (place){file, 0, 0}, "an object has the key \"%s\" twice", seen.repeated);
        return NULL;
    }
    if (seen.inexact)
        keep_digits(root, text.bytes);
    return root;
}

cJSON *json_load_with(pool *memory, const char *path, json_parser *parse, fault *error)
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
    return json_load_with(memory, path, json_parse, error);
}
