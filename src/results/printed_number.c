#include "results/printed_number.h"

#include "harness/common/number.h"
#include "util/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define DIGITS "0123456789"

static bool is_one_of(const char *text, size_t length, const char *words)
{
    for (const char *at = words; *at; at += strcspn(at, " "), at += *at == ' ')
        if (strcspn(at, " ") == length && !strncasecmp(at, text, length))
            return true;
    return false;
}

double unit_time(const char *unit)
{
    static const struct {
        const char *words;
        double microseconds;
    } times[] = {{"ps", 1e-6},
                 {"ns nsec nsecs nanosecond nanoseconds", 1e-3},
                 {"us \xC2\xB5s \xCE\xBCs usec usecs microsecond microseconds", 1},
                 {"ms msec msecs millisecond milliseconds", 1e3},
                 {"s sec secs second seconds", 1e6},
                 {"min minute minutes", 60e6}};
    for (size_t i = 0; i < COUNT(times); i++)
        if (is_one_of(unit, strcspn(unit, "/ "), times[i].words))
            return times[i].microseconds;
    return 0;
}

bool unit_is_rate(const char *unit)
{
    const char *last = strrchr(unit, '/'), *per = strcasestr(unit, "per ");
    last = last ? last + 1 : per ? per + strlen("per ") : NULL;
    if (last)
        return is_one_of(last, strlen(last), "s sec second");
    return is_one_of(unit, strlen(unit),
                     "Hz kHz MHz GHz fps qps rps tps IOPS bps kbps Mbps Gbps MFLOPS GFLOPS TFLOPS");
}

/* What `unit` is worth in `rest`, which has to end it; else 0. */
static double prefix_of(const char *unit, const char *rest)
{
    static const struct {
        const char *letters;
        double worth;
    } prefixes[] = {{"", 1},     {"k", 1e3},     {"K", 1e3},     {"M", 1e6},     {"G", 1e9},
                    {"T", 1e12}, {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}, {"Ti", 0x1p40}};
    for (size_t i = 0; i < COUNT(prefixes); i++)
        if (text_starts(unit, prefixes[i].letters) &&
            text_is(unit + strlen(prefixes[i].letters), rest))
            return prefixes[i].worth;
    return 0;
}

double unit_ratio(const char *unit, const char *wanted)
{
    for (const char *rest = wanted; *rest && rest <= wanted + 2; rest++)
        if (prefix_of(wanted, rest) > 0 && prefix_of(unit, rest) > 0)
            return prefix_of(unit, rest) / prefix_of(wanted, rest);
    return 0;
}

/* The last three are the no-break, thin and narrow spaces. */
static const char *const separators[] = {",",           " ", "'", "_", "\xC2\xA0", "\xE2\x80\x89",
                                         "\xE2\x80\xAF"};

static bool parse_plain(pool *memory, const char *text, printed_number *found)
{
    for (size_t i = 0; i < COUNT(separators); i++) {
        for (const char *at = text; (at = strstr(at, separators[i])); at++)
            if (at == text || strspn(at + strlen(separators[i]), DIGITS) != 3 ||
                memchr(text, '.', (size_t)(at - text)))
                return false;
        text = text_replace(memory, text, separators[i], "");
    }
    const char *point = strchr(text, '.');
    *found = (printed_number){
        .step = strpbrk(text, "eE") ? 0 : pow(10, point ? -(double)strlen(point + 1) : 0)};
    return myelin_parse_real(text, &found->value);
}

/* "1h2m3.5s", "0m2.5" or "1:02:03.5". A last part with no unit is in seconds. */
static bool parse_duration(pool *memory, const char *text, printed_number *found)
{
    *found = (printed_number){.is_duration = true};
    double last_us = INFINITY;
    for (const char *at = text; *at;) {
        size_t digits = strspn(at, DIGITS "."), letters = strcspn(at + digits, DIGITS);
        const char *unit = text_trim(memory, pool_slice(memory, at + digits, letters));
        bool is_colon = text_is(unit, ":");
        double unit_us = !*unit               ? 1e6
                         : is_colon           ? (strchr(at + digits + 1, ':') ? 3600e6 : 60e6)
                         : text_is(unit, "h") ? 3600e6
                         : text_is(unit, "m") ? 60e6
                         : unit_is_rate(unit) ? 0
                                              : unit_time(unit);
        printed_number part;
        if (!parse_plain(memory, pool_slice(memory, at, digits), &part) ||
            !(unit_us > 0 && unit_us < last_us) || (is_colon && !at[digits + letters]))
            return false;
        found->value += part.value * unit_us;
        found->step = part.step * (last_us = unit_us);
        at += digits + letters;
    }
    return *text;
}

bool printed_number_parse(pool *memory, const char *text, printed_number *found)
{
    return parse_plain(memory, text, found) || parse_duration(memory, text, found);
}

static bool is_unit_letter(char letter)
{
    return isalpha((unsigned char)letter) || letter == '/' || (letter & 0x80);
}

const char *printed_unit(pool *memory, const char *line, span number)
{
    const char *start = line + number.end + strspn(line + number.end, " \t[("), *end = start;
    while (is_unit_letter(*end))
        end++;
    const char *after = pool_slice(memory, start, (size_t)(end - start));
    strings next = STRINGS(" per sec", " / s", "per sec");
    EACH (words, next)
        if (text_starts(end, *words) || text_starts(start, *words))
            return pool_format(memory, "%s/s", after);
    if (unit_is_rate(after) || unit_time(after) > 0)
        return after;
    for (end = line + number.start; end > line && strchr(" \t:=])", end[-1]);)
        end--;
    for (start = end; start > line && is_unit_letter(start[-1]);)
        start--;
    const char *before = pool_slice(memory, start, (size_t)(end - start));
    return unit_is_rate(before) ? before : "";
}

/* The length of what joins the digit before `at` to the one at `at`, or 0. */
static size_t joint_before(const char *line, size_t at, bool takes_commas)
{
    static const char *const joints[] = {".", ":", "m", "h", "e", "E", "e+", "e-", "E+", "E-"};
    for (size_t i = 0; i < COUNT(joints) + COUNT(separators); i++) {
        bool parts_thousands = i >= COUNT(joints);
        const char *joint = parts_thousands ? separators[i - COUNT(joints)] : joints[i];
        size_t length = strlen(joint);
        if (at > length && text_starts(line + at - length, joint) &&
            isdigit((unsigned char)line[at - length - 1]) && isdigit((unsigned char)line[at]) &&
            (*joint == ',' ? !takes_commas : !parts_thousands || strspn(line + at, DIGITS) == 3))
            return length;
    }
    return 0;
}

static bool holds(span within, size_t at)
{
    return at >= within.start && at < within.end;
}

/* Whether the digits that end before `end` could be the first of a number with thousands. */
static bool starts_thousands(const char *line, size_t end)
{
    size_t start = end;
    while (start && isdigit((unsigned char)line[start - 1]))
        start--;
    return end - start <= 3 &&
           (!start || !(isalpha((unsigned char)line[start - 1]) || line[start - 1] == '.'));
}

bool printed_number_is_cut(const char *line, span number, span match, span name, bool takes_commas)
{
    /* A greedy .* leaves a group only the last digit. */
    if ((number.start && isdigit((unsigned char)line[number.start - 1])) ||
        isdigit((unsigned char)line[number.end]))
        return true;
    size_t joint = joint_before(line, number.start, takes_commas), before = number.start - joint;
    bool has_leading_zero =
        line[number.start] == '0' && isdigit((unsigned char)line[number.start + 1]);
    if (joint &&
        (line[before] == ' '
             ? starts_thousands(line, before) && (has_leading_zero || !holds(match, before - 1))
             : line[before] != ':' || has_leading_zero || !holds(name, before - 1)))
        return true;
    for (size_t length = 1; length <= 3 && line[number.end + length - 1]; length++)
        if (joint_before(line, number.end + length, takes_commas) == length &&
            (!strchr(" :", line[number.end]) ||
             (!holds(match, number.end + length) &&
              (line[number.end] == ':' || starts_thousands(line, number.end)))))
            return true;
    return false;
}
