#include "results/printed.h"

#include "results/foreign.h"
#include "results/printed_number.h"
#include "util/names.h"
#include "util/text.h"
#include "util/utf8.h"

#include <math.h>
#include <string.h>

/* A number whose last digit is more than this share of it hides a slowdown of that size. */
#define COARSE 0.05

#define OUTPUT_LIMIT (16 * MIB)

enum { LONGEST_LINE = 4096 };

/* What one rule has met so far. */
typedef struct {
    const printed_rule *rule;
    const char *heading, *heading_unit; /* either may be null */
    size_t matches;
} progress;

typedef struct {
    pool *memory;
    const char *unnamed;
    run_result *into;
    names *taken;
    names *latest; /* the index of the last case that was printed under each name */
    strings coarse;
    size_t matches;
    fault *error;
} reader;

typedef struct {
    const char *line;
    span whole, number, name; /* the last is empty if the pattern gives none */
} match;

static const char *text_of(pool *memory, const char *line, span part)
{
    return text_trim(memory, pool_slice(memory, line + part.start, part.end - part.start));
}

static bool is_unit(const char *text)
{
    return unit_is_rate(text) || unit_time(text) > 0;
}

static case_result *case_for(reader *self, const read_settings *given, const char *name,
                             const char *rate_unit, bool has_unit)
{
    pool *memory = self->memory;
    size_t *index = names_get(self->latest, name);
    if (index && given->repeats.on)
        return &self->into->cases.at[*index];
    if (!index)
        names_add(self->latest, name, index = pool_alloc(memory, 1, sizeof *index));
    *index = self->into->cases.count;
    case_result made = case_named(memory, foreign_own_name(memory, self->taken, name));
    /* Two runs in different units can't be compared. */
    cJSON *units = json_own(memory, cJSON_CreateObject());
    json_put_text(units, "unit",
                  rate_unit  ? rate_unit
                  : has_unit ? "as printed"
                             : given->unit.text);
    made.work.parameters = units;
    made.work.rate_unit = rate_unit;
    PUSH(memory, self->into->cases, made);
    return &self->into->cases.at[*index];
}

static bool take_time(reader *self, const progress *state, const match *found,
                      printed_number number, const char *name)
{
    pool *memory = self->memory;
    const read_settings *given = state->rule->given;
    const char *wanted = given->unit.text,
               *unit = number.is_duration ? "us" : printed_unit(memory, found->line, found->number);
    bool is_rate = unit_is_rate(wanted);
    unit = *unit || !state->heading_unit ? unit : state->heading_unit;
    if (*unit && unit_is_rate(unit) != is_rate)
        return FAIL(self->error,
                    "read.unit is %s, but the program prints a %s, so a slowdown would pass for a "
                    "gain: %s",
                    wanted, is_rate ? "time" : "rate", found->line);
    if (!(number.value > 0) || !isfinite(1e20 * number.value) || !isfinite(1e20 / number.value))
        return FAIL(self->error,
                    "%s says nothing of its speed; have it print more digits, or do more work: %s",
                    text_of(memory, found->line, found->number), found->line);
    /* A program may choose between ms and us, or MB/s and GB/s, by the size of the number. */
    double ratio = is_rate ? unit_ratio(*unit ? unit : wanted, wanted) : 0;
    const char *rate_unit = !is_rate ? NULL : ratio > 0 ? wanted : unit;
    case_result *which = case_for(self, given, name, rate_unit, *unit);
    if (!text_is(which->work.rate_unit, rate_unit))
        return FAIL(self->error, "it prints %s both in %s and in %s", name,
                    which->work.rate_unit ? which->work.rate_unit : "a time",
                    *unit ? unit : wanted);
    if (number.step > COARSE * number.value && !case_times(which)->values.count)
        PUSH(memory, self->coarse, which->name);
    PUSH(memory, case_times(which)->values,
         is_rate ? 1e6 / (number.value * (ratio > 0 ? ratio : 1))
                 : number.value * unit_time(*unit ? unit : wanted));
    return true;
}

/* It belongs to the last case of its name, or with no name to the last case of all. */
static bool take_counter(reader *self, const char *counter, const match *found, double value,
                         const char *name)
{
    const size_t *named = names_get(self->latest, name);
    size_t count = self->into->cases.count;
    if (found->name.end ? !named : !count)
        return FAIL(self->error, "the counter %s comes before any timing of its case: %s", counter,
                    found->line);
    case_result *which = &self->into->cases.at[found->name.end ? *named : count - 1];
    series_add_counted(self->memory, case_counter(self->memory, which, counter), value);
    return true;
}

static bool take_match(reader *self, progress *state, const match *found)
{
    pool *memory = self->memory;
    const read_settings *given = state->rule->given;
    const char *text = text_of(memory, found->line, found->number),
               *own = text_of(memory, found->line, found->name), *heading = state->heading,
               *name = heading && *own ? pool_format(memory, "%s/%s", heading, own)
                       : heading       ? heading
                       : *own          ? own
                                       : self->unnamed;
    printed_number number;
    if (!printed_number_parse(memory, text, &number))
        return FAIL(self->error, "read.pattern takes '%s' for a number, in: %s", text, found->line);
    if (printed_number_is_cut(found->line, found->number, found->whole, found->name,
                              strchr(given->pattern.text, ',')))
        return FAIL(self->error,
                    "read.pattern takes only '%s' of a number; widen its group, or match the other "
                    "digits too if they are another number. The line is: %s",
                    text, found->line);
    state->matches++;
    if (++self->matches > EXPANSION_LIMIT)
        return FAIL_LIMIT(self->error, (place){0},
                          "read.pattern matches more often than the limit of %d", EXPANSION_LIMIT);
    return given->counter.given ? take_counter(self, given->counter.text, found, number.value, name)
                                : take_time(self, state, found, number, name);
}

/* How much a group looks like the figure, and not like a name. */
static int likeness(pool *memory, const char *line, span group)
{
    printed_number number;
    if (!printed_number_parse(memory, text_of(memory, line, group), &number))
        return 0;
    return *printed_unit(memory, line, group) ? 2 : 1;
}

static match match_of(pool *memory, const char *line, size_t from, const regmatch_t *all)
{
    span outer[2] = {{0, 0}, {0, 0}};
    size_t count = 0;
    for (size_t i = 1; i < MOST_GROUPS && count < COUNT(outer); i++)
        if (all[i].rm_eo > all[i].rm_so && (!count || from + (size_t)all[i].rm_so >= outer[0].end))
            outer[count++] = (span){from + (size_t)all[i].rm_so, from + (size_t)all[i].rm_eo};
    size_t number =
        count == 2 && likeness(memory, line, outer[1]) >= likeness(memory, line, outer[0]);
    /* A group after the number may be only its unit. */
    bool is_named = number || !is_unit(text_of(memory, line, outer[1]));
    return (match){line,
                   {from + (size_t)all[0].rm_so, from + (size_t)all[0].rm_eo},
                   outer[number],
                   is_named ? outer[!number] : (span){0, 0}};
}

static void take_heading(pool *memory, progress *state, const char *line)
{
    regmatch_t found[2];
    if (!state->rule->section || regexec(state->rule->section, line, COUNT(found), found, 0) != 0)
        return;
    regmatch_t part = found[found[1].rm_so >= 0];
    const char *text = text_of(memory, line, (span){(size_t)part.rm_so, (size_t)part.rm_eo});
    if (is_unit(text))
        state->heading_unit = text;
    else
        state->heading = *text ? text : NULL;
}

/* `both` is the line before, a line break, and `line`. */
static bool take_line(reader *self, progress *state, const char *both, const char *line)
{
    const char *text = state->rule->spans_lines ? both : line;
    regmatch_t all[MOST_GROUPS];
    take_heading(self->memory, state, line);
    for (size_t from = 0; text[from] && regexec(state->rule->pattern, text + from, COUNT(all), all,
                                                from ? REG_NOTBOL : 0) == 0;) {
        match found = match_of(self->memory, text, from, all);
        /* One that ends on the line before has been taken there. */
        if (text + found.whole.end > line && !take_match(self, state, &found))
            return false;
        from = found.whole.end > from ? found.whole.end : from + 1;
    }
    return true;
}

static bool take_lines(reader *self, progress *states, size_t count, buffer text)
{
    char both[2 * LONGEST_LINE + 2] = "";
    size_t before = 0;
    /* A program that redraws its line ends it with CR. */
    for (const char *at = text.bytes + utf8_mark(text.bytes); at < text.bytes + text.size;) {
        size_t length = strcspn(at, "\r\n");
        if (length && length <= LONGEST_LINE) {
            both[before] = '\n';
            *(char *)mempcpy(both + before + 1, at, length) = '\0';
            for (size_t i = 0; i < count; i++)
                if (!take_line(self, &states[i], both, both + before + 1))
                    return false;
            memcpy(both, at, before = length);
        }
        at += length + 1;
    }
    return true;
}

run_result *printed_read(pool *memory, printed_rules rules, const char *unnamed, buffer text,
                         fault *error)
{
    reader self = {memory,
                   unnamed,
                   pool_alloc(memory, 1, sizeof(run_result)),
                   names_new(memory),
                   names_new(memory),
                   .error = error};
    progress *states = pool_alloc(memory, rules.count, sizeof *states);
    for (size_t i = 0; i < rules.count; i++)
        states[i].rule = &rules.at[i];
    if (text.size > OUTPUT_LIMIT) {
        (void)FAIL_LIMIT(error, (place){0}, "it prints more than the limit of %zu MiB",
                         OUTPUT_LIMIT / MIB);
        return NULL;
    }
    if (!take_lines(&self, states, rules.count, text))
        return NULL;
    for (size_t i = 0; i < rules.count; i++) {
        if (states[i].matches)
            continue;
        fault_set(error, (place){0}, "read.pattern '%s' matches no line that it prints",
                  rules.at[i].given->pattern.text);
        return NULL;
    }
    if (self.coarse.count)
        PUSH(memory, self.into->warnings,
             pool_format(memory,
                         "printed with so few digits that a slowdown of %g%% may not show: %s",
                         100 * COARSE, text_some(memory, self.coarse, 5)));
    foreign_count_namesakes(memory, self.into);
    return self.into;
}

/* The first unit that follows a number, or null. */
static const char *first_unit(pool *memory, buffer text)
{
    for (size_t at = 0; at < text.size && at < MIB; at++) {
        size_t digits = strspn(text.bytes + at, "0123456789");
        at += digits;
        const char *unit = digits ? printed_unit(memory, text.bytes, (span){at - digits, at}) : "";
        if (*unit && text_starts(text.bytes + at + strspn(text.bytes + at, " "), unit))
            return unit;
    }
    return NULL;
}

const char *printed_propose(pool *memory, buffer text)
{
    const char *unit = first_unit(memory, text);
    /* A name before a colon, the one or two words before the number, the first word, or none. */
    strings starts =
        STRINGS("^ *(.+): +", "^\\s*(\\S+|\\S+\\s+[A-Za-z_]+)\\s+", "^ *([^ ]+) .*[ =]", "");
    for (size_t i = 0; unit && i < starts.count; i++) {
        const char *pattern = pool_format(memory, "%s([0-9][0-9.,e+-]*) *%s", starts.at[i], unit);
        read_settings given = {.pattern = {true, .text = pattern}, .unit = {true, .text = unit}};
        printed_rule rule;
        fault unfit;
        if (printed_rule_make(memory, &given, &rule, &unfit) &&
            printed_read(memory, (printed_rules){&rule, 1, 1}, "", text, &unfit))
            return pool_format(memory, "read: {pattern: '%s', unit: %s}", pattern, unit);
    }
    return NULL;
}
