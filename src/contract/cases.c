#include "contract/cases.h"

#include "contract/section.h"
#include "util/globs.h"
#include "util/suggestion.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    char function[256];
} case_name;

static case_name split_name(const char *name)
{
    case_name split = {.name = name};
    size_t length = strcspn(name, "/");
    if (name[length] && length < sizeof split.function)
        memcpy(split.function, name, length);
    return split;
}

void cases_note_names(const contract *self, strings cases)
{
    EACH (name, cases) {
        case_name split = split_name(*name);
        const char *both[] = {*name, split.function};
        for (size_t i = 0; i < COUNT(both); i++)
            if (is_glob(both[i]) && !names_get(self->exact, both[i]))
                names_add(self->exact, pool_copy(self->memory, both[i]), self);
    }
}

static bool matches(const names *exact, const char *glob, const case_name *split)
{
    bool (*test)(const char *, const char *) =
        exact && names_get(exact, glob) ? text_is : glob_matches;
    return test(glob, split->name) || (*split->function && test(glob, split->function));
}

static bool any_matches(const selection *self, strings globs, const case_name *split)
{
    EACH (glob, globs)
        if (matches(self->exact, *glob, split))
            return true;
    return false;
}

bool selection_has(const selection *self, const char *name)
{
    case_name split = split_name(name);
    return (!self->filters.count || any_matches(self, self->filters, &split)) &&
           !any_matches(self, self->excludes, &split) &&
           (!self->narrow.count || any_matches(self, self->narrow, &split)) &&
           (!self->dealer || dealer_gives(self->dealer, name));
}

strings selection_unused(pool *memory, const selection *self, strings globs, strings cases)
{
    strings unused = {0};
    EACH (glob, globs) {
        bool is_used = false;
        for (size_t i = 0; i < cases.count && !is_used; i++) {
            case_name split = split_name(cases.at[i]);
            is_used = matches(self->exact, *glob, &split);
        }
        if (!is_used)
            PUSH(memory, unused, *glob);
    }
    return unused;
}

typedef void rule_visitor(const case_rule *rule, void *context);

/* Weakest first. */
static void visit_rules(const contract *self, const char *name, rule_visitor *visit, void *context)
{
    case_name split = split_name(name);
    EACH (rule, self->globs)
        if (matches(self->exact, (*rule)->pattern, &split))
            visit(*rule, context);
    const case_rule *exact[] = {*split.function ? names_get(self->rule_named, split.function)
                                                : NULL,
                                names_get(self->rule_named, name)};
    for (size_t i = 0; i < COUNT(exact); i++)
        if (exact[i])
            visit(exact[i], context);
}

static void overlay_rule(const case_rule *rule, void *settings)
{
    section_overlay(case_keys, settings, &rule->settings);
}

case_settings case_settings_for(const contract *self, const char *name)
{
    case_settings settings = {
        .run = self->top.run, .budget = self->top.budget, .drift = self->top.drift};
    visit_rules(self, name, overlay_rule, &settings);
    section_overlay(run_keys, &settings.run, &self->overrides.run);
    section_overlay(budget_keys, &settings.budget, &self->overrides.budget);
    return settings;
}

case_settings case_settings_paired(const contract *self, const contract *base, const char *name)
{
    case_settings settings = case_settings_for(self, name);
    if (!settings.budget.absolute.given)
        settings.budget.absolute.number = 0;
    accept_settings merged = base ? case_settings_for(base, name).accept : (accept_settings){0};
    if (merged.relative.number == settings.accept.relative.number &&
        text_is(merged.reason.text, settings.accept.reason.text))
        settings.accept = (accept_settings){0};
    if (settings.accept.relative.given)
        settings.budget.relative = settings.accept.relative;
    return settings;
}

double case_at_worst(const budget_settings *budget)
{
    double relative = budget->relative.number;
    return budget->at_worst.given ? fmax(budget->at_worst.number, relative)
                                  : fmax(2 * relative, relative + 0.1);
}

typedef struct {
    pool *memory;
    metric_budgets metrics;
} metrics_gatherer;

static void gather_metrics(const case_rule *rule, void *context)
{
    metrics_gatherer *gathered = context;
    EACH (asked, rule->metrics) {
        metric_budget *slot = NULL;
        EACH (known, gathered->metrics)
            if (text_is(known->name, asked->name))
                slot = known;
        if (slot)
            section_overlay(metric_keys, &slot->settings, &asked->settings);
        else
            PUSH(gathered->memory, gathered->metrics, *asked);
    }
}

metric_budgets case_metrics(pool *memory, const contract *self, const char *name)
{
    metrics_gatherer gathered = {.memory = memory};
    gather_metrics(&(case_rule){.metrics = self->metrics}, &gathered);
    visit_rules(self, name, gather_metrics, &gathered);
    return gathered.metrics;
}

bool case_has_share(const case_settings *settings, const char *name)
{
    const char *of = settings->at_most.of.text;
    return of && !text_is(of, name) && !text_is(of, split_name(name).function);
}

static void mark_rule(const case_rule *rule, void *matched)
{
    names_add(matched, rule->pattern, rule);
}

static names *rules_matching(pool *memory, const contract *self, strings cases)
{
    names *matched = names_new(memory);
    EACH (name, cases)
        visit_rules(self, *name, mark_rule, matched);
    return matched;
}

bool cases_check_rules(pool *memory, const contract *self, strings cases, fault *error)
{
    const names *matched = rules_matching(memory, self, cases);
    EACH (rule, self->rules) {
        if (rule->settings.optional.on || names_get(matched, rule->pattern))
            continue;
        strings known = {0};
        EACH (name, cases) {
            PUSH(memory, known, *name);
            PUSH(memory, known, pool_slice(memory, *name, strcspn(*name, "/")));
        }
        const char *hint = suggestion(memory, rule->pattern, known);
        return FAIL_AT(
            error, rule->at, "'%s' matches no case%s", rule->pattern,
            *hint ? hint
                  : pool_format(memory,
                                "; the cases are %s. Mark it 'optional: true' if it may be absent",
                                text_some(memory, cases, 8)));
    }
    return true;
}

typedef struct {
    pool *memory;
    LIST(dimension_value) dims;
} dims_gatherer;

static void gather_dims(const case_rule *rule, void *context)
{
    dims_gatherer *gathered = context;
    EACH (dim, rule->dims) {
        dimension_value *slot = NULL;
        EACH (known, gathered->dims)
            if (text_is(known->of->name, dim->name))
                slot = known;
        if (slot)
            slot->of = dim;
        else
            PUSH(gathered->memory, gathered->dims, (dimension_value){dim, NULL});
    }
}

static int by_dimension(const void *left, const void *right)
{
    return strcmp(((const dimension_value *)left)->of->name,
                  ((const dimension_value *)right)->of->name);
}

/* The last dimension varies fastest. */
static swept_case combination(pool *memory, const char *function, const dims_gatherer *gathered,
                              size_t index, size_t total)
{
    swept_case made = {0};
    strings parts = {0};
    PUSH(memory, parts, function);
    EACH (dim, gathered->dims) {
        total /= dim->of->values.count;
        const char *value = dim->of->values.at[index / total % dim->of->values.count];
        PUSH(memory, made.dims, (dimension_value){dim->of, value});
        PUSH(memory, parts, pool_format(memory, "%s=%s", dim->of->name, value));
    }
    made.name = text_join(memory, parts, "/");
    return made;
}

static bool sweep_function(pool *memory, const contract *self, strings functions, size_t function,
                           swept_cases *cases, fault *error)
{
    dims_gatherer gathered = {.memory = memory};
    visit_rules(self, functions.at[function], gather_dims, &gathered);
    if (gathered.dims.count)
        qsort(gathered.dims.at, gathered.dims.count, sizeof *gathered.dims.at, by_dimension);
    size_t total = 1;
    EACH (dim, gathered.dims) {
        total *= dim->of->values.count;
        if (cases->count + total > EXPANSION_LIMIT)
            return FAIL_AT(error, dim->of->at, "this sweep makes more cases than the limit of %d",
                           EXPANSION_LIMIT);
    }
    if (cases->count + total > EXPANSION_LIMIT)
        return FAIL(error, "there are more cases than the limit of %d", EXPANSION_LIMIT);
    for (size_t index = 0; index < total; index++) {
        swept_case made = combination(memory, functions.at[function], &gathered, index, total);
        made.function = function;
        PUSH(memory, *cases, made);
    }
    return true;
}

bool cases_sweep(pool *memory, const contract *self, strings functions, swept_cases *cases,
                 fault *error)
{
    for (size_t function = 0; function < functions.count; function++)
        if (!sweep_function(memory, self, functions, function, cases, error))
            return false;

    strings swept = {0};
    EACH (made, *cases)
        PUSH(memory, swept, made->name);
    const names *by_function = rules_matching(memory, self, functions);
    const names *by_case = rules_matching(memory, self, swept);
    EACH (rule, self->rules)
        if (rule->dims.count && !names_get(by_function, rule->pattern) &&
            (names_get(by_case, rule->pattern) || strchr(rule->pattern, '=')))
            return FAIL_AT(
                error, rule->settings.dims.at,
                "only a key that matches a function's name may set 'dims', and '%s' does not",
                rule->pattern);
    return true;
}

names *cases_renamed(pool *memory, const contract *self, strings old, strings current)
{
    names *renamed = names_new(memory), *before = NULL, *now = NULL;
    EACH (rule, self->rules) {
        const char *was = rule->settings.was.text;
        if (!was)
            continue;
        before = before ? before : names_of(memory, old);
        now = now ? now : names_of(memory, current);
        EACH (name, old) {
            if (!text_starts(*name, was) || !strchr("/", (*name)[strlen(was)]))
                continue;
            const char *fresh = pool_format(memory, "%s%s", rule->pattern, *name + strlen(was));
            if (!names_get(before, fresh) && !names_get(now, *name))
                names_add(renamed, *name, fresh);
        }
    }
    return renamed;
}
