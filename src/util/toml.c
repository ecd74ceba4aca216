#include "util/toml.h"

#include "harness/common/number.h"
#include "util/json.h"
#include "util/names.h"
#include "util/text.h"
#include "util/utf8.h"

#include <math.h>
#include <string.h>

static bool only_comment(const char *rest)
{
    rest += strspn(rest, " \t");
    return !*rest || *rest == '#';
}

/* A basic string has JSON's escapes, and a literal one none. */
static bool read_value(pool *memory, const char *value, toml_entry *entry, fault *error)
{
    const char *end = NULL;
    if (*value == '"') {
        cJSON *string = cJSON_ParseWithOpts(value, &end, false);
        entry->text = string ? json_own(memory, string)->valuestring : NULL;
    } else if (*value == '\'' && (end = strchr(value + 1, '\''))) {
        entry->text = pool_slice(memory, value + 1, (size_t)(end++ - value - 1));
    } else if (*value != '\'' && !only_comment(value)) {
        end = value + strcspn(value, "#");
        entry->text = text_trim(memory, pool_slice(memory, value, (size_t)(end - value)));
        if (!myelin_parse_real(text_replace(memory, entry->text, "_", ""), &entry->number))
            entry->number = NAN;
    }
    return (entry->text && end && only_comment(end)) ||
           FAIL_AT(error, entry->at, "'%s' needs one value, on this line", entry->key);
}

static const char *bare(pool *memory, const char *name, size_t length)
{
    return text_lower(
        text_replace(memory, text_trim(memory, pool_slice(memory, name, length)), "\"", ""));
}

bool toml_load(pool *memory, const char *path, toml_entries *entries, fault *error)
{
    buffer content;
    if (!file_read(memory, path, MIB, &content, error))
        return false;
    if (strlen(content.bytes) != content.size)
        return FAIL_IN(error, path, "is not UTF-8 text");
    names *seen = names_new(memory);
    const char *table = "";
    char *rest = content.bytes + utf8_mark(content.bytes);
    for (size_t number = 1; rest; number++) {
        const char *raw = strsep(&rest, "\n"), *line = text_trim(memory, raw),
                   *equals = strchr(line, '='), *close = strchr(line, ']');
        place at = {path, number, strspn(raw, " \t") + 1};
        if (strchr(line, '\r'))
            return FAIL_AT(error, at, "a line ends with CR alone; save the file with LF or CRLF");
        if (only_comment(line))
            continue;
        if (*line == '[' && close && only_comment(close + 1)) {
            table = bare(memory, line + 1, (size_t)(close - line - 1));
            continue;
        }
        if (!equals || equals == line)
            return FAIL_AT(error, at, "expected [table] or key = value");
        toml_entry entry = {table, bare(memory, line, (size_t)(equals - line)), NULL, NAN, at};
        if (!names_add(seen, pool_format(memory, "%s.%s", table, entry.key), line))
            return FAIL_AT(error, at, "the key '%s' is repeated", entry.key);
        if (!read_value(memory, equals + 1 + strspn(equals + 1, " \t"), &entry, error))
            return false;
        PUSH(memory, *entries, entry);
    }
    return true;
}
