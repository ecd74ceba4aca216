#include "results/printed_rule.h"

#include "results/printed_number.h"
#include "util/text.h"

#include <string.h>

enum { LONGEST_PATTERN = 1000 };

static void release(void *expression)
{
    regfree(expression);
}

/* Those that lie in no other. */
static size_t outer_groups(const char *pattern)
{
    size_t count = 0, depth = 0;
    for (const char *at = pattern; *at; at++) {
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '[' && at[1] && strchr(at + 2, ']'))
            at = strchr(at + 2, ']');
        else if (*at == '(')
            count += !depth++;
        else if (*at == ')')
            depth -= depth > 0;
    }
    return count;
}

/* Null on failure. */
static regex_t *compile(pool *memory, const setting *pattern, fault *error)
{
    regex_t *expression = pool_alloc(memory, 1, sizeof *expression);
    char why[200] = "it is longer than 1,000 bytes";
    int code = 0;
    if (strstr(pattern->text, "\\d") || strstr(pattern->text, "(?")) {
        fault_set(error, pattern->at,
                  "the pattern is a POSIX extended expression, which has no \\d and no (?; write a "
                  "digit as [0-9]");
        return NULL;
    }
    if (strlen(pattern->text) > LONGEST_PATTERN ||
        (code = regcomp(expression, text_replace(memory, pattern->text, "\\n", "\n"),
                        REG_EXTENDED | REG_NEWLINE))) {
        if (code)
            regerror(code, expression, why, sizeof why);
        fault_set(error, pattern->at, "the pattern is not valid: %s", why);
        return NULL;
    }
    pool_adopt(memory, release, expression);
    return expression;
}

static bool check_unit(const read_settings *given, fault *error)
{
    const char *unit = given->unit.text;
    if (given->unit.given == given->counter.given)
        return FAIL_AT(
            error, given->pattern.at,
            "a pattern needs either a 'unit', or the name of the 'counter' that it reads");
    return given->counter.given || unit_is_rate(unit) || unit_time(unit) > 0 ||
           FAIL_AT(error, given->unit.at,
                   "the unit has to be a time, such as ms or ns/op, or something per second, such "
                   "as MB/s; '%s' is neither. Any other number is a 'counter'",
                   unit);
}

bool printed_rule_make(pool *memory, const read_settings *given, printed_rule *self, fault *error)
{
    const char *pattern = given->pattern.text;
    *self = (printed_rule){.given = given,
                           .spans_lines = strstr(pattern, "\\n") || strchr(pattern, '\n')};
    if (!check_unit(given, error) || !(self->pattern = compile(memory, &given->pattern, error)) ||
        (given->section.given && !(self->section = compile(memory, &given->section, error))))
        return false;
    size_t groups = outer_groups(pattern);
    return (groups >= 1 && groups <= 2 && self->pattern->re_nsub < MOST_GROUPS) ||
           FAIL_AT(error, given->pattern.at,
                   "the pattern has %zu groups; it needs one around the number, and may have one "
                   "more around the case's name",
                   groups);
}
