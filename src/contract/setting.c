#include "contract/setting.h"

#include "harness/common/number.h"
#include "util/suggestion.h"
#include "util/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

typedef struct {
    const char *name;
    double multiplier, divisor; /* apart, so that 10% is exactly the double 0.1 */
} unit;

static const unit time_units[] = {{"ns", 1, 1e3},      {"us", 1, 1},   {"\xC2\xB5s", 1, 1},
                                  {"\xCE\xBCs", 1, 1}, {"ms", 1e3, 1}, {"s", 1e6, 1},
                                  {"min", 60e6, 1},    {NULL, 0, 0}};
static const unit size_units[] = {{"", 1, 1},         {"B", 1, 1},        {"KiB", 0x1p10, 1},
                                  {"MiB", 0x1p20, 1}, {"GiB", 0x1p30, 1}, {NULL, 0, 0}};
static const unit fraction_units[] = {{"", 1, 1}, {"%", 1, 100}, {NULL, 0, 0}};

static bool index_in(const char *const *words, const char *text, uint64_t *index)
{
    for (*index = 0; words[*index]; ++*index)
        if (strcasecmp(words[*index], text) == 0)
            return true;
    return false;
}

static bool parse_switch(const char *text, bool *on)
{
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on", NULL};
    uint64_t index = 0;
    bool known = index_in(words, text, &index);
    *on = index % 2;
    return known;
}

static bool parse_quantity(pool *memory, const char *text, const unit *units, double *value)
{
    size_t digits = strspn(text, "0123456789+-.eE");
    if (!myelin_parse_real(pool_slice(memory, text, digits), value) || signbit(*value))
        return false;
    /* Word processors and French keyboards put a no-break space before a unit. */
    const char *name = text_replace(memory, text + digits, "\xC2\xA0", " ");
    name = text_trim(memory, text_replace(memory, name, "\xE2\x80\xAF", " "));
    for (; units->name; units++) {
        if (strcasecmp(units->name, name) == 0) {
            *value = *value * units->multiplier / units->divisor;
            return isfinite(*value);
        }
    }
    return false;
}

static bool parse_choice(const key *described, const char *text, uint64_t *index)
{
    bool on = false;
    return index_in(described->choices, text, index) ||
           (parse_switch(text, &on) && index_in(described->choices, on ? "true" : "false", index));
}

static bool parse(pool *memory, const key *described, const char *text, setting *value)
{
    switch (described->kind) {
    case KEY_SWITCH:
        return parse_switch(text, &value->on);
    case KEY_WHOLE:
        return myelin_parse_uint(text, &value->whole) && value->whole >= described->least &&
               value->whole <= described->most;
    case KEY_FRACTION:
        return parse_quantity(memory, text, fraction_units, &value->number) &&
               (value->number > 0 || !described->least);
    case KEY_TIME:
        return parse_quantity(memory, text, time_units, &value->number) &&
               (value->number > 0 || !described->least);
    case KEY_CEILING:
        value->on = strcasecmp(text, "bytes") == 0;
        return value->on ||
               (parse_quantity(memory, text, time_units, &value->number) && value->number > 0);
    case KEY_SIZE:
        return parse_quantity(memory, text, size_units, &value->number);
    case KEY_NUMBER:
        return myelin_parse_real(text, &value->number);
    case KEY_AMOUNT:
        return myelin_parse_real(text, &value->number) ||
               parse_quantity(memory, text, size_units, &value->number);
    case KEY_CHOICE:
        return parse_choice(described, text, &value->whole);
    default:
        return *text != '\0';
    }
}

static const char *wanted(pool *memory, const key *described)
{
    switch (described->kind) {
    case KEY_SWITCH:
        return "true or false (or 1, yes, on; 0, no, off)";
    case KEY_WHOLE:
        return pool_format(memory, "a whole number from %" PRIu64 " to %" PRIu64, described->least,
                           described->most);
    case KEY_FRACTION:
        return described->least ? "a share above zero, such as 1% or 0.01"
                                : "a share such as 10% or 0.10";
    case KEY_TIME:
        return described->least ? "a time above zero with a unit (ns, us, ms, s or min)"
                                : "a time with a unit (ns, us, ms, s or min)";
    case KEY_CEILING:
        return "a time above zero with a unit (ns, us, ms, s or min), or the word bytes";
    case KEY_SIZE:
        return "a size in bytes, or with a unit (B, KiB, MiB or GiB)";
    case KEY_NUMBER:
        return "a number";
    case KEY_AMOUNT:
        return "a number, or a size with a unit (B, KiB, MiB or GiB)";
    case KEY_CHOICE:
        return pool_format(memory, "one of %s",
                           text_join(memory, strings_of(described->choices), ", "));
    default:
        return "some text";
    }
}

bool setting_parse(pool *memory, const key *described, const char *text, place at, setting *value,
                   fault *error)
{
    setting parsed = {.given = true, .at = at, .text = text};
    if (parse(memory, described, text_trim(memory, text), &parsed)) {
        *value = parsed;
        return true;
    }
    const char *hint = "";
    if (described->choices)
        hint = suggestion(memory, text, strings_of(described->choices));
    else if (strchr(text, ','))
        hint = "; write numbers without commas, and with a point for decimals";
    return FAIL_AT(error, at, "'%s' needs %s, not '%s'%s", described->name,
                   wanted(memory, described), text, hint);
}
