#include "contract/looser.h"

#include "harness/common/number.h"
#include "util/globs.h"
#include "util/text.h"

#include <string.h>

typedef struct {
    pool *memory;
    strings changes;
} change_list;

static double amount(const key *described, const setting *value)
{
    return described->kind == KEY_SWITCH                                   ? value->on
           : described->kind == KEY_WHOLE || described->kind == KEY_CHOICE ? (double)value->whole
                                                                           : value->number;
}

static const char *shown(pool *memory, const key *described, const setting *value)
{
    if (described->kind == KEY_RANGE)
        return pool_format(memory, "[%g, %g]", value->number, value->high);
    if (described->kind == KEY_FRACTION)
        return pool_format(memory, "%g%%", value->number * 100);
    if (described->kind == KEY_SWITCH)
        return value->on ? "true" : "false";
    if (described->kind == KEY_CHOICE)
        return described->choices[value->whole];
    if (described->kind == KEY_TIME || (described->kind == KEY_CEILING && !value->on))
        return pool_copy(memory, myelin_time_label(value->number).text);
    if (described->kind == KEY_WHOLE || described->kind == KEY_SIZE)
        return pool_format(memory, "%.0f", amount(described, value));
    if (described->kind == KEY_AMOUNT && value->text)
        return value->text;
    return value->item && value->item->text ? value->item->text : "its default";
}

static void note_items(change_list *self, const char *name, const char *verb, strings these,
                       strings those)
{
    strings only = {0};
    EACH (item, these)
        if (!strings_have(those, *item))
            PUSH(self->memory, only, *item);
    if (only.count)
        PUSH(self->memory, self->changes,
             pool_format(self->memory, "%s %s %s", name, verb, text_some(self->memory, only, 8)));
}

static bool is_looser(pool *memory, const key *described, const setting *old,
                      const setting *current)
{
    if (described->kind == KEY_RANGE)
        return current->number < old->number || current->high > old->high;
    if (described->loosens == WHEN_CHANGED ||
        (described->kind == KEY_CEILING && old->on != current->on))
        return !text_is(shown(memory, described, old), shown(memory, described, current));
    return described->loosens == WHEN_RAISED ? amount(described, current) > amount(described, old)
                                             : amount(described, current) < amount(described, old);
}

static void compare_value(change_list *self, const key *described, const char *name,
                          const setting *old, const setting *current)
{
    pool *memory = self->memory;
    /* A key with no default sets no limit until it is given. */
    bool is_limit = !described->fallback && described->kind != KEY_RANGE;
    if (described->kind == KEY_TEXTS && described->loosens == WHEN_RAISED)
        note_items(self, name, "now has", current->list, old->list);
    else if (described->kind == KEY_TEXTS)
        note_items(self, name, "no longer has", old->list, current->list);
    else if (described->loosens == WHEN_CAPPED && !old->given && current->given)
        PUSH(memory, self->changes,
             pool_format(memory, "%s is now %s", name, shown(memory, described, current)));
    else if (described->loosens == WHEN_CAPPED && !current->given)
        return;
    else if (is_limit && old->given && !current->given)
        PUSH(memory, self->changes, pool_format(memory, "%s is gone", name));
    else if ((!is_limit || old->given) && is_looser(memory, described, old, current))
        PUSH(memory, self->changes,
             pool_format(memory, "%s went from %s to %s", name, shown(memory, described, old),
                         shown(memory, described, current)));
}

static void compare_section(change_list *self, const key *keys, const char *prefix, const void *old,
                            const void *current)
{
    for (; keys->name; keys++) {
        const char *name = pool_format(self->memory, "%s%s", prefix, keys->name);
        const void *before = (const char *)old + keys->offset,
                   *after = (const char *)current + keys->offset;
        if (keys->kind == KEY_SECTION)
            compare_section(self, keys->keys, pool_format(self->memory, "%s.", name), before,
                            after);
        else if (keys->loosens)
            compare_value(self, keys, name, before, after);
    }
}

strings looser_top(pool *memory, const contract *old, const contract *current)
{
    change_list self = {.memory = memory};
    top_settings now = current->written;
    /* These are compared for each case, which may have its own. */
    now.run = old->written.run;
    now.budget = old->written.budget;
    now.budget.overall = current->written.budget.overall;
    if (now.drift.since.given)
        now.drift.relative = old->written.drift.relative;
    now.enforce.on |= now.strict.on;
    compare_section(&self, top_keys, "", &old->written, &now);
    /* An entry may move, and a new one only adds cases. */
    for (size_t i = 0; i < old->reads.count; i++) {
        const read_settings *before = &old->reads.at[i], *after = i < current->reads.count
                                                                      ? &current->reads.at[i]
                                                                      : &(read_settings){0};
        EACH (each, current->reads)
            after = text_is(each->pattern.text, before->pattern.text) &&
                            !text_is(after->pattern.text, before->pattern.text)
                        ? each
                        : after;
        compare_section(&self, read_keys, "read.", before, after);
    }
    return self.changes;
}

static case_settings as_written(const contract *terms, const char *name)
{
    contract plain = *terms;
    plain.top = terms->written;
    plain.overrides = (top_settings){0};
    case_settings settings = case_settings_for(&plain, name);
    if (!settings.budget.absolute.given)
        settings.budget.absolute.number = 0;
    return settings;
}

strings looser_case(pool *memory, const contract *old, const char *old_name,
                    const contract *current, const char *name)
{
    change_list self = {.memory = memory};
    case_settings before = as_written(old, old_name), after = as_written(current, name);
    after.budget.overall = before.budget.overall;
    /* Its default follows the budget, whose own rise is listed already. */
    if (before.budget.at_worst.given || after.budget.at_worst.given) {
        before.budget.at_worst = (setting){.given = true, .number = case_at_worst(&before.budget)};
        after.budget.at_worst = (setting){.given = true, .number = case_at_worst(&after.budget)};
    }
    compare_section(&self, case_keys, "", &before, &after);
    metric_budgets were = case_metrics(memory, old, old_name),
                   are = case_metrics(memory, current, name);
    EACH (asked, were) {
        metric_settings now = {.better = asked->settings.better};
        EACH (kept, are)
            if (text_is(kept->name, asked->name))
                now = kept->settings;
        compare_section(&self, metric_keys, pool_format(memory, "metrics.%s.", asked->name),
                        &asked->settings, &now);
    }
    return self.changes;
}

/* Without a library's version, and with the objects of a target as one. */
static strings file_stems(pool *memory, strings files)
{
    strings stems = {0};
    EACH (file, files) {
        const char *end = strstr(*file, ".dir/") ? strstr(*file, ".dir/") : strstr(*file, ".so");
        PUSH(memory, stems, end ? pool_slice(memory, *file, (size_t)(end - *file)) : *file);
    }
    strings_sort_unique(&stems);
    return stems;
}

static kernel_settings settings_under(const gate *self, const char *pattern)
{
    kernel_settings found = {.limits = self->settings.limits};
    EACH (rule, self->rules)
        if (glob_matches(rule->pattern, pattern))
            section_overlay(kernel_keys, &found, &rule->settings);
    return found;
}

static void compare_kernels(change_list *self, const gate *old, const gate *current)
{
    pool *memory = self->memory;
    const setting *before = &old->settings.arch, *after = &current->settings.arch;
    note_items(self, "files", "no longer has", file_stems(memory, old->settings.files.list),
               file_stems(memory, current->settings.files.list));
    note_items(self, "arch", "no longer has", before->list, after->list);
    if (!before->list.count)
        note_items(self, "arch", "is now only", after->list, before->list);
    strings patterns = {0};
    EACH (rule, old->rules)
        PUSH(memory, patterns, rule->pattern);
    EACH (rule, current->rules)
        PUSH(memory, patterns, rule->pattern);
    strings_sort_unique(&patterns);
    EACH (pattern, patterns) {
        kernel_settings was = settings_under(old, *pattern), is = settings_under(current, *pattern);
        compare_section(self, kernel_keys, pool_format(memory, "per_kernel.%s.", *pattern), &was,
                        &is);
    }
}

static void compare_entries(change_list *self, const char *table, const key *described,
                            gate_entries old, gate_entries current)
{
    EACH (entry, old) {
        const char *name = pool_format(self->memory, "%s.%s", table, entry->name);
        const gate_entry *now = NULL;
        EACH (kept, current)
            if (text_is(kept->name, entry->name))
                now = kept;
        if (now)
            compare_value(self, described, name, &entry->value, &now->value);
        else
            PUSH(self->memory, self->changes, pool_format(self->memory, "%s is gone", name));
    }
}

strings looser_gate(pool *memory, const gate *old, const gate *current)
{
    change_list self = {.memory = memory};
    if (old->kind != current->kind) {
        PUSH(memory, self.changes,
             pool_format(memory, "kind went from %s to %s", gate_kind_names[old->kind],
                         gate_kind_names[current->kind]));
        return self.changes;
    }
    compare_section(&self, gate_keys[old->kind], "", &old->settings, &current->settings);
    if (old->kind == GATE_KERNELS)
        compare_kernels(&self, old, current);
    if (old->kind == GATE_NDJSON)
        compare_entries(&self, "ranges", &(key){.kind = KEY_RANGE}, old->entries, current->entries);
    compare_entries(&self, "require", &(key){.kind = KEY_TEXTS}, old->required, current->required);
    return self.changes;
}
