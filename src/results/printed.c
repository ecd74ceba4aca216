#include "results/printed.h"

#include "harness/common/number.h"
#include "util/names.h"
#include "util/text.h"

#include <ctype.h>
#include <math.h>
#include <regex.h>
#include <string.h>

/* A number whose last digit is more than this share of it hides a slowdown of that size. */
#define COARSE 0.05

enum { LONGEST_PATTERN = 1000, LONGEST_LINE = 4096, MOST_GROUPS = 16 };

#define OUTPUT_LIMIT (16 * MIB)

struct printed_rule {
    regex_t expression;
    const char *pattern, *unit;
    double unit_us; /* 0 for a rate */
};

static bool is_one_of(const char *text, size_t length, const char *words)
{
    for (const char *at = words; *at; at += strcspn(at, " "), at += *at == ' ')
        if (strcspn(at, " ") == length && !strncasecmp(at, text, length))
            return true;
    return false;
}

/* Of "ms" or "ms/op". 0 if it is no time. */
static double time_in(const char *unit)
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

static bool is_rate(const char *unit)
{
    const char *last = strrchr(unit, '/'), *per = strcasestr(unit, "per ");
    last = last ? last + 1 : per ? per + strlen("per ") : NULL;
    if (last)
        return is_one_of(last, strlen(last), "s sec second");
    return is_one_of(unit, strlen(unit),
                     "Hz kHz MHz GHz fps qps rps tps IOPS bps kbps Mbps Gbps MFLOPS GFLOPS TFLOPS");
}

static void release(void *rule)
{
    regfree(&((printed_rule *)rule)->expression);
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

printed_rule *printed_rule_new(pool *memory, const char *pattern, place pattern_at,
                               const char *unit, place unit_at, fault *error)
{
    printed_rule *self = pool_alloc(memory, 1, sizeof *self);
    *self = (printed_rule){
        .pattern = pattern, .unit = unit, .unit_us = is_rate(unit) ? 0 : time_in(unit)};
    char why[200] = "it is longer than 1,000 bytes";
    int code = 0;
    size_t groups = outer_groups(pattern);
    if (self->unit_us == 0 && !is_rate(unit))
        fault_set(
            error, unit_at,
            "the unit has to be a time, such as ms or ns/op, or something per second, such as "
            "MB/s; '%s' is neither",
            unit);
    else if (strstr(pattern, "\\d") || strstr(pattern, "(?"))
        fault_set(error, pattern_at,
                  "the pattern is a POSIX extended expression, which has no \\d and no (?; write a "
                  "digit as [0-9]");
    else if (strlen(pattern) > LONGEST_PATTERN ||
             (code = regcomp(&self->expression, pattern, REG_EXTENDED))) {
        if (code)
            regerror(code, &self->expression, why, sizeof why);
        fault_set(error, pattern_at, "the pattern is not valid: %s", why);
    } else {
        pool_adopt(memory, release, self);
        if (groups >= 1 && groups <= 2 && self->expression.re_nsub < MOST_GROUPS)
            return self;
        fault_set(
            error, pattern_at,
            "the pattern has %zu groups; it needs one around the number, and may have one more "
            "around the case's name",
            groups);
    }
    return NULL;
}

typedef struct {
    pool *memory;
    const printed_rule *rule;
    const char *unnamed;
    run_result *into;
    names *indices;
    strings coarse;
    size_t matches;
    fault *error;
} reader;

static bool is_unit_letter(char letter)
{
    return isalpha((unsigned char)letter) || letter == '/' || (letter & 0x80);
}

/* The word that the program put after the number. If that is no unit, a rate before it counts. */
static const char *printed_unit(pool *memory, const char *line, regmatch_t number)
{
    const char *start = line + number.rm_eo + strspn(line + number.rm_eo, " \t[("), *end = start;
    while (is_unit_letter(*end))
        end++;
    const char *after = pool_slice(memory, start, (size_t)(end - start));
    strings next = STRINGS(" per sec", " / s", "per sec");
    EACH (words, next)
        if (text_starts(end, *words) || text_starts(start, *words))
            return pool_format(memory, "%s/s", after);
    if (is_rate(after) || time_in(after) > 0)
        return after;
    for (end = line + number.rm_so; end > line && strchr(" \t:=])", end[-1]);)
        end--;
    for (start = end; start > line && is_unit_letter(start[-1]);)
        start--;
    const char *before = pool_slice(memory, start, (size_t)(end - start));
    return is_rate(before) ? before : "";
}

/* A greedy .* leaves a group only the last digit, and [0-9.]+ stops at an exponent. */
static bool is_only_a_part(const printed_rule *rule, const char *line, regmatch_t number)
{
    const char *before = line + number.rm_so, *after = line + number.rm_eo;
    bool takes_commas = strchr(rule->pattern, ',');
    before -= before > line + 1 && (before[-1] == '.' || (before[-1] == ',' && !takes_commas));
    if ((*after == 'e' || *after == 'E') && after[1])
        after += 1 + (after[1] == '+' || after[1] == '-');
    else
        after += *after == '.' || (*after == ',' && !takes_commas);
    return (before > line && isdigit((unsigned char)before[-1])) || isdigit((unsigned char)*after);
}

/* Commas may part the thousands. `*step` is the worth of the last digit. */
static bool parse_number(pool *memory, const char *text, double *value, double *step)
{
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ','))
        if (strspn(comma + 1, "0123456789") != 3 || memchr(text, '.', (size_t)(comma - text)))
            return false;
    char *plain = text_replace(memory, text, ",", "");
    const char *point = strchr(plain, '.');
    *step = strpbrk(plain, "eE") ? 0 : pow(10, point ? -(double)strlen(point + 1) : 0);
    return myelin_parse_real(plain, value);
}

static case_result *case_for(reader *self, const char *name, const char *unit)
{
    pool *memory = self->memory;
    size_t *index = names_get(self->indices, name);
    if (!index) {
        names_add(self->indices, name, index = pool_alloc(memory, 1, sizeof *index));
        *index = self->into->cases.count;
        case_result made = case_named(memory, name);
        /* Two runs in different units can't be compared. */
        cJSON *units = json_own(memory, cJSON_CreateObject());
        json_put_text(units, "unit",
                      self->rule->unit_us > 0 && *unit ? "as printed"
                      : *unit                          ? unit
                                                       : self->rule->unit);
        made.work.parameters = units;
        made.work.rate_unit = self->rule->unit_us > 0 ? NULL : *unit ? unit : self->rule->unit;
        PUSH(memory, self->into->cases, made);
    }
    return &self->into->cases.at[*index];
}

static bool take_match(reader *self, const char *line, regmatch_t number, const char *name)
{
    pool *memory = self->memory;
    const printed_rule *rule = self->rule;
    const char *text = text_trim(memory, pool_slice(memory, line + number.rm_so,
                                                    (size_t)(number.rm_eo - number.rm_so))),
               *unit = printed_unit(memory, line, number);
    double value = 0, step = 0;
    if (!parse_number(memory, text, &value, &step))
        return FAIL(self->error, "read.pattern takes '%s' for a number, in: %s", text, line);
    if (is_only_a_part(rule, line, number))
        return FAIL(self->error, "read.pattern takes only '%s' of a number, in: %s", text, line);
    if (*unit && is_rate(unit) == (rule->unit_us > 0))
        return FAIL(self->error,
                    "read.unit is %s, but the program prints a %s, so a slowdown would pass for a "
                    "gain: %s",
                    rule->unit, rule->unit_us > 0 ? "rate" : "time", line);
    if (!(value > 0) || !isfinite(1e8 * value) || !isfinite(1e8 / value))
        return FAIL(self->error,
                    "%s says nothing of its speed; have it print more digits, or do more work: %s",
                    text, line);
    case_result *found = case_for(self, name, unit);
    if (found->work.rate_unit && *unit && !text_is(found->work.rate_unit, unit))
        return FAIL(self->error, "it prints %s both in %s and in %s", name, found->work.rate_unit,
                    unit);
    if (step > COARSE * value && !case_times(found)->values.count)
        PUSH(memory, self->coarse, name);
    /* A program may choose between ms and us by the size of the number. */
    PUSH(memory, case_times(found)->values,
         rule->unit_us > 0 ? value * (*unit ? time_in(unit) : rule->unit_us) : 1e6 / value);
    return ++self->matches <= EXPANSION_LIMIT ||
           FAIL_LIMIT(self->error, (place){0},
                      "read.pattern matches more lines than the limit of %d", EXPANSION_LIMIT);
}

static bool take_line(reader *self, const char *line)
{
    pool *memory = self->memory;
    regmatch_t all[MOST_GROUPS], outer[2] = {{0, 0}, {0, 0}};
    size_t count = 0;
    if (regexec(&self->rule->expression, line, COUNT(all), all, 0) != 0)
        return true;
    for (size_t i = 1; i < COUNT(all) && count < COUNT(outer); i++)
        if (all[i].rm_eo > all[i].rm_so && (!count || all[i].rm_so >= outer[0].rm_eo))
            outer[count++] = all[i];
    const char *texts[2];
    double values[2], step = 0;
    bool is_number[2];
    for (size_t i = 0; i < COUNT(texts); i++) {
        texts[i] = text_trim(memory, pool_slice(memory, line + outer[i].rm_so,
                                                (size_t)(outer[i].rm_eo - outer[i].rm_so)));
        is_number[i] = parse_number(memory, texts[i], &values[i], &step);
    }
    size_t number = count == 2 && (is_number[1] || !is_number[0]);
    /* A group after the number may be only its unit. */
    bool is_named = *texts[!number] && (number || !(is_rate(texts[1]) || time_in(texts[1]) > 0));
    return take_match(self, line, outer[number], is_named ? texts[!number] : self->unnamed);
}

run_result *printed_read(pool *memory, const printed_rule *rule, const char *unnamed, buffer text,
                         fault *error)
{
    reader self = {
        memory, rule, unnamed, pool_alloc(memory, 1, sizeof(run_result)), names_new(memory),
        {0},    0,    error};
    char line[LONGEST_LINE + 1];
    if (text.size > OUTPUT_LIMIT) {
        (void)FAIL_LIMIT(error, (place){0}, "it prints more than the limit of %zu MiB",
                         OUTPUT_LIMIT / MIB);
        return NULL;
    }
    /* A program that redraws its line ends it with CR. */
    for (const char *at = text.bytes; at < text.bytes + text.size;) {
        size_t length = strcspn(at, "\r\n");
        if (length && length <= LONGEST_LINE) {
            *(char *)mempcpy(line, at, length) = '\0';
            if (!take_line(&self, line))
                return NULL;
        }
        at += length + 1;
    }
    if (self.coarse.count)
        PUSH(memory, self.into->warnings,
             pool_format(memory,
                         "printed with so few digits that a slowdown of %g%% may not show: %s",
                         100 * COARSE, text_some(memory, self.coarse, 5)));
    if (self.into->cases.count)
        return self.into;
    fault_set(error, (place){0}, "read.pattern '%s' matches no line that it prints", rule->pattern);
    return NULL;
}
