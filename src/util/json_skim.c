#include "util/json_skim.h"

#include "util/fault.h"

#include <string.h>

const char *json_skip_string(const char *text)
{
    for (text++; *text && *text != '"'; text++)
        text += *text == '\\' && text[1];
    return *text ? text + 1 : NULL;
}

bool json_ends_inside_value(const char *text)
{
    long depth = 0;
    while (*(text += strcspn(text, "\"[]{}"))) {
        depth += (*text == '[' || *text == '{') - (*text == ']' || *text == '}');
        text = *text == '"' ? json_skip_string(text) : text + 1;
        if (!text)
            return true;
    }
    return depth > 0;
}

/* `end` is past the closing quote. */
static bool is_key(const char *start, const char *end, const char *key)
{
    size_t length = strlen(key);
    return (size_t)(end - start) == length + 2 && memcmp(start + 1, key, length) == 0 &&
           end[strspn(end, " \t\r\n")] == ':';
}

size_t json_count_rows(const char *text, strings keys, const char *grouping)
{
    enum { IN_TOP = 1, IN_ARRAY, IN_ROW };
    size_t rows = 0;
    long depth = 0;
    bool counting = false, at_group = false;
    const char *group = "";
    while (rows <= EXPANSION_LIMIT + 1 && *(text += strcspn(text, "\"[]{}"))) {
        const char *start = text;
        if (*start != '"') {
            rows += counting && depth == IN_ARRAY && *start == '{';
            depth += *text++ == '[' || *start == '{' ? 1 : -1;
        } else if (!(text = json_skip_string(start))) {
            break;
        } else if (depth == IN_TOP) {
            counting = false;
            EACH (key, keys)
                counting |= is_key(start, text, *key);
        } else if (counting && grouping && depth == IN_ROW) {
            rows -= at_group && rows && strncmp(group, start, (size_t)(text - start)) == 0;
            group = at_group ? start : group;
            at_group = is_key(start, text, grouping);
        }
    }
    return rows;
}
