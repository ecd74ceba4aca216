#include "util/json_scan.h"

#include "util/text.h"
#include "util/utf8.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { DEPTH_LIMIT = 1000, FEW_KEYS = 24 };

/* Offsets, not pointers, to halve the memory for an object with a million keys. */
typedef struct {
    uint32_t start, length;
} slice;

struct json_scanner {
    pool *memory;
    json_field *fields;
    size_t field_count;
    LIST(slice) keys; /* of the objects that are open */
    char *text, *at;
    const char *problem;
};

json_scanner *json_scanner_new(pool *memory, json_field *fields, size_t count)
{
    json_scanner *self = pool_alloc(memory, 1, sizeof *self);
    *self = (json_scanner){.memory = memory, .fields = fields, .field_count = count};
    for (size_t i = 0; i < count; i++)
        fields[i].length = strlen(fields[i].path);
    return self;
}

static bool stop(json_scanner *self, char *at, const char *problem)
{
    self->at = at;
    self->problem = problem;
    return false;
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static char *skip_digits(char *at)
{
    while (is_digit(*at))
        at++;
    return at;
}

static char *skip_space(char *at)
{
    while (*at == ' ' || *at == '\t' || *at == '\r')
        at++;
    return at;
}

static bool scan_number(json_scanner *self)
{
    char *start = self->at, *digits = start + (*start == '-'), *at = skip_digits(digits);
    if (at == digits)
        return stop(self, at, "expected a value");
    if (*digits == '0' && at > digits + 1)
        return stop(self, digits, "a number has a leading zero");
    bool may_overflow = at - digits > 300;
    if (*at == '.') {
        if (!is_digit(at[1]))
            return stop(self, at + 1, "a number needs a digit after its point");
        at = skip_digits(at + 1);
    }
    if (*at == 'e' || *at == 'E') {
        at += 1 + (at[1] == '+' || at[1] == '-');
        if (!is_digit(*at))
            return stop(self, at, "a number needs a digit in its exponent");
        at = skip_digits(at);
        may_overflow = true;
    }
    if (may_overflow && !isfinite(strtod(start, NULL)))
        return stop(self, start, "a number is too large to be finite");
    self->at = at;
    return true;
}

static bool scan_string(json_scanner *self, bool *escaped)
{
    for (char *at = self->at + 1;;) {
        while (*at != '"' && *at != '\\' && (signed char)*at >= ' ')
            at++;
        if (*at == '"') {
            self->at = at + 1;
            return true;
        }
        if (*at == '\\') {
            bool unicode = at[1] == 'u';
            size_t length = unicode ? 2 : at[1] && strchr("\"\\/bfnrt", at[1]) ? 2 : 1;
            while (unicode && length < 6 && isxdigit((unsigned char)at[length]))
                length++;
            if (length != (unicode ? 6 : 2))
                return stop(self, at + length, "a string has a bad escape");
            at += length;
            *escaped = true;
        } else if ((unsigned char)*at < ' ') {
            return stop(self, at, "a string has a raw control character");
        } else if (utf8_length(at)) {
            at += utf8_length(at);
        } else {
            return stop(self, at, "a string is not UTF-8");
        }
    }
}

static unsigned long hex4(const char *digits)
{
    return strtoul((const char[]){digits[0], digits[1], digits[2], digits[3], 0}, NULL, 16);
}

/* In place, so that "\u0061" is the key "a". Returns the new length. */
static size_t unescape(char *text, size_t length)
{
    static const unsigned char lead[] = {0, 0xC0, 0xE0, 0xF0};
    char *out = text;
    for (const char *in = text, *end = text + length; in < end;) {
        if (*in != '\\') {
            *out++ = *in++;
        } else if (in[1] != 'u') {
            *out++ = strchr("\"\"\\\\//b\bf\fn\nr\rt\t", in[1])[1];
            in += 2;
        } else {
            unsigned long code = hex4(in + 2);
            in += 6;
            if (code >> 10 == 0xD800 >> 10 && in < end && text_starts(in, "\\u") &&
                hex4(in + 2) >> 10 == 0xDC00 >> 10) {
                code = 0x10000 + ((code & 0x3FF) << 10) + (hex4(in + 2) & 0x3FF);
                in += 6;
            }
            int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
            *out++ = (char)(lead[more] | code >> (6 * more));
            while (more--)
                *out++ = (char)(0x80 | (code >> (6 * more) & 0x3F));
        }
    }
    return (size_t)(out - text);
}

static int by_bytes(const void *left, const void *right, void *text)
{
    const slice *a = left, *b = right;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp((char *)text + a->start, (char *)text + b->start, a->length);
}

static bool close_object(json_scanner *self, size_t first)
{
    slice *keys = self->keys.at + first;
    size_t count = self->keys.count - first;
    self->keys.count = first;
    if (count > FEW_KEYS)
        qsort_r(keys, count, sizeof *keys, by_bytes, self->text);
    for (size_t i = 1; i < count; i++)
        for (size_t j = count > FEW_KEYS ? i - 1 : 0; j < i; j++)
            if (by_bytes(&keys[j], &keys[i], self->text) == 0)
                return stop(self, self->text + keys[i].start - 1, "a key is repeated");
    return true;
}

/* `depth` counts the containers around a value. A field whose `depth` equals it has matched the
 * first `matched` bytes of its path on the way there; SIZE_MAX means that none has. */
static bool scan_value(json_scanner *self, size_t depth, size_t matched);

static bool scan_member(json_scanner *self, size_t depth, size_t matched, const char *name,
                        size_t length)
{
    size_t inner = SIZE_MAX;
    char first = *self->at;
    for (size_t i = 0; matched != SIZE_MAX && i < self->field_count; i++) {
        json_field *field = &self->fields[i];
        size_t end = matched + length;
        if (field->depth != depth || end > field->length ||
            (end < field->length && field->path[end] != '.') ||
            memcmp(field->path + matched, name, length) != 0)
            continue;
        if (end < field->length) {
            field->depth++;
            inner = end + 1;
        } else {
            field->found = first == 'n'                      ? FIELD_NULL
                           : first == '-' || is_digit(first) ? FIELD_NUMBER
                                                             : FIELD_OTHER;
            field->digits = self->at;
        }
    }
    bool valid = scan_value(self, depth + 1, inner);
    for (size_t i = 0; inner != SIZE_MAX && i < self->field_count; i++)
        self->fields[i].depth -= self->fields[i].depth > depth;
    return valid;
}

static bool scan_pair(json_scanner *self, size_t depth, size_t matched)
{
    char *name = self->at + 1;
    bool escaped = false;
    if (*self->at != '"')
        return stop(self, self->at, "expected a key in double quotes");
    if (!scan_string(self, &escaped))
        return false;
    size_t length = (size_t)(self->at - 1 - name);
    length = escaped ? unescape(name, length) : length;
    slice key = {(uint32_t)(name - self->text), (uint32_t)length};
    if (self->keys.count + 2 <= self->keys.capacity)
        self->keys.at[self->keys.count++] = key;
    else
        PUSH(self->memory, self->keys, key);
    char *colon = skip_space(self->at);
    if (*colon != ':')
        return stop(self, colon, "expected ':'");
    self->at = skip_space(colon + 1);
    return scan_member(self, depth, matched, name, length);
}

static bool scan_container(json_scanner *self, size_t depth, size_t matched)
{
    if (depth >= DEPTH_LIMIT)
        return stop(self, self->at, "it is nested deeper than 1000 levels");
    bool is_object = *self->at == '{';
    char closing = is_object ? '}' : ']', index[24];
    size_t first_key = self->keys.count;
    self->at = skip_space(self->at + 1);
    for (size_t count = 0; *self->at != closing; count++) {
        if (count && *self->at != ',')
            return stop(self, self->at, is_object ? "expected ',' or '}'" : "expected ',' or ']'");
        if (count)
            self->at = skip_space(self->at + 1);
        size_t length = is_object || matched == SIZE_MAX
                            ? 0
                            : (size_t)snprintf(index, sizeof index, "%zu", count);
        if (!(is_object ? scan_pair(self, depth, matched)
                        : scan_member(self, depth, matched, index, length)))
            return false;
        self->at = skip_space(self->at);
    }
    self->at++;
    return self->keys.count == first_key || close_object(self, first_key);
}

static bool scan_word(json_scanner *self, const char *word)
{
    for (; *word; word++, self->at++)
        if (*self->at != *word)
            return stop(self, self->at, "expected a value");
    return true;
}

static bool scan_value(json_scanner *self, size_t depth, size_t matched)
{
    bool escaped = false;
    switch (*self->at) {
    case '{':
    case '[':
        return scan_container(self, depth, matched);
    case '"':
        return scan_string(self, &escaped);
    case 't':
        return scan_word(self, "true");
    case 'f':
        return scan_word(self, "false");
    case 'n':
        return scan_word(self, "null");
    case 'N':
    case 'I':
        return stop(self, self->at,
                    "expected a value; JSON has no NaN, Infinity or None, so write null");
    default:
        return scan_number(self);
    }
}

const char *json_scan(json_scanner *self, char *text, size_t size, size_t *offset)
{
    for (size_t i = 0; i < self->field_count; i++) {
        self->fields[i].found = FIELD_ABSENT;
        self->fields[i].depth = 0;
    }
    self->keys.count = 0;
    self->text = text;
    self->at = skip_space(text);
    self->problem = NULL;
    if (*self->at != '{')
        self->problem = self->at == text + size ? "it is blank" : "it is not a JSON object";
    else if (!scan_value(self, 0, 0))
        self->problem = self->at >= text + size ? "it is cut short" : self->problem;
    else if ((self->at = skip_space(self->at)) != text + size)
        self->problem = "there is more after the object";
    *offset = (size_t)(self->at - text);
    return self->problem;
}

double json_field_number(const json_field *field)
{
    return field->found == FIELD_NUMBER ? strtod(field->digits, NULL) : NAN;
}
