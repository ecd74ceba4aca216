#include "contract/contract.h"

#include "contract/section.h"
#include "util/globs.h"
#include "util/paths.h"
#include "util/suggestion.h"
#include "util/text.h"

#include <string.h>

bool contract_check_ignored(pool *memory, const char *field, place at, fault *error)
{
    strings roots = STRINGS("toolchain", "device", "power_clock", "features", "warmup", "seed",
                            "kernel_variant", "input_dimensions", "parameters", "timer", "cache",
                            "cases", "run", "cpu_id", "library_version");
    size_t length = strcspn(field, ".");
    if (strings_have(roots, pool_slice(memory, field, length)))
        return true;
    return FAIL_AT(error, at,
                   "cannot ignore '%s': name a section or a field that is compared, such as "
                   "'device' or 'toolchain.cpu_model'%s",
                   field, suggestion(memory, pool_slice(memory, field, length), roots));
}

static bool read_dimension(const section_reader *reader, const yaml_member *member,
                           dimensions *dims)
{
    const key described = {.name = member->key->text, .kind = KEY_TEXTS};
    setting values;
    if (!section_value(reader, &described, member->value, &values))
        return false;
    if (!values.list.count)
        return FAIL_AT(reader->error, values.at, "'%s' has no values, so it would leave no case",
                       described.name);
    names *seen = names_new(reader->memory);
    EACH (value, values.list)
        if (!names_add(seen, *value, *value))
            return FAIL_AT(reader->error, values.at, "'%s' lists %s twice", described.name, *value);
    PUSH(reader->memory, *dims, (dimension){described.name, member->key->at, values.list});
    return true;
}

static bool read_metrics(section_reader reader, unsigned uses, const setting *table,
                         metric_budgets *metrics)
{
    reader.in_use = uses & USE_VERDICT;
    if (!table->given)
        return true;
    EACH (member, table->item->members) {
        metric_budget read = {.name = member->key->text, .at = member->key->at};
        if (!section_read(&reader, metric_keys, member->value,
                          pool_format(reader.memory, "the metric '%s'", read.name), &read.settings))
            return false;
        const metric_settings *given = &read.settings;
        if (!given->relative.given && !given->ceiling.given && !given->floor.given)
            return FAIL_AT(reader.error, read.at,
                           "the metric '%s' needs 'relative', 'ceiling' or 'floor'", read.name);
        PUSH(reader.memory, *metrics, read);
    }
    return true;
}

static bool read_rule(section_reader reader, unsigned uses, const yaml_member *member,
                      case_rule *rule)
{
    *rule = (case_rule){.pattern = member->key->text, .at = member->key->at};
    const char *title = pool_format(reader.memory, "the case '%s'", rule->pattern);
    reader.in_use = uses & (USE_RUN | USE_VERDICT);
    if (!section_read(&reader, case_keys, member->value, title, &rule->settings) ||
        !read_metrics(reader, uses, &rule->settings.metrics, &rule->metrics))
        return false;
    if (rule->settings.was.given && is_glob(rule->pattern))
        return FAIL_AT(reader.error, rule->settings.was.at,
                       "'was' goes under the name of one case or function, and '%s' is a glob",
                       rule->pattern);
    if (text_is(rule->settings.at_most.of.text, rule->pattern))
        return FAIL_AT(reader.error, rule->settings.at_most.of.at,
                       "'of' has to name another case than '%s' itself", rule->pattern);
    const run_settings *run = &rule->settings.run;
    const setting *of_all[] = {&run->suite_time_limit, &run->before_each, &run->exit_codes,
                               &rule->settings.budget.overall};
    strings keys = STRINGS("suite_time_limit", "before_each", "exit_codes", "overall");
    for (size_t i = 0; i < COUNT(of_all); i++)
        if (of_all[i]->given)
            return FAIL_AT(reader.error, of_all[i]->at,
                           "'%s' is for the whole benchmark, so it goes in the top '%s'",
                           keys.at[i], i + 1 < COUNT(of_all) ? "run" : "budget");
    reader.in_use = uses & USE_RUN;
    if (rule->settings.dims.given)
        EACH (dim, rule->settings.dims.item->members)
            if (!read_dimension(&reader, dim, &rule->dims))
                return false;
    return true;
}

static bool read_rules(const section_reader *reader, unsigned uses, contract *self)
{
    if (self->top.cases.given) {
        EACH (member, self->top.cases.item->members) {
            case_rule rule;
            if (!read_rule(*reader, uses, member, &rule))
                return false;
            PUSH(reader->memory, self->rules, rule);
        }
    }
    EACH (rule, self->rules) {
        names_add(self->rule_named, rule->pattern, rule);
        if (is_glob(rule->pattern))
            PUSH(reader->memory, self->globs, rule);
    }
    return true;
}

static bool read_gates(const section_reader *reader, contract *self)
{
    if (!self->top.gates.given)
        return true;
    EACH (member, self->top.gates.item->members) {
        gate listed;
        if (!gate_read(reader, member->key->text, member->key->at, member->value, &listed))
            return false;
        PUSH(reader->memory, self->gates, listed);
    }
    return true;
}

static bool read_reads(section_reader reader, unsigned uses, contract *self)
{
    const yaml_item *item = self->top.read.item;
    if (!self->top.read.given)
        return true;
    bool is_list = item->kind == ITEM_SEQUENCE;
    reader.in_use = uses & USE_RUN;
    for (size_t i = 0; i < (is_list ? item->members.count : 1); i++) {
        read_settings entry = {0};
        if (!section_read(&reader, read_keys, is_list ? item->members.at[i].value : item, "'read'",
                          &entry))
            return false;
        PUSH(reader.memory, self->reads, entry);
    }
    return true;
}

bool contract_use_gate(pool *memory, const contract *self, const gate *listed, gate *used,
                       fault *error)
{
    section_reader reader = {memory, listed->folder, self->defines, true, error, false};
    return gate_read(&reader, listed->name, listed->at, listed->item, used);
}

const char *contract_gate_baseline(pool *memory, const contract *self, const char *name,
                                   fault *error)
{
    fault_set(error, (place){0}, "the contract has no gate '%s' with a 'baseline'", name);
    EACH (listed, self->gates) {
        section_reader reader = {memory, listed->folder, self->defines, true, error, false};
        setting path;
        if (text_is(listed->name, name) && listed->settings.baseline.given &&
            section_value(&reader, &(key){.name = "baseline", .kind = KEY_PATH},
                          listed->settings.baseline.item, &path))
            return path.text;
    }
    return NULL;
}

static unsigned use_of(const char *name)
{
    return text_is(name, "baseline")                       ? USE_BASELINE
           : text_is(name, "run") || text_is(name, "read") ? USE_RUN
                                                           : USE_VERDICT;
}

/* First everything that holds no ${KEY}, then each section in use again, with them. */
static bool read_top(section_reader reader, unsigned uses, const yaml_item *root, top_settings *top)
{
    const yaml_item *version = yaml_get(root, "version");
    if (version && version->kind == ITEM_SCALAR && !text_is(version->text, "1"))
        return FAIL_AT(reader.error, version->at,
                       "this myelin reads contracts with 'version: 1', not '%s'", version->text);
    if (!section_read(&reader, top_keys, root, "the contract", top))
        return false;
    yaml_item used = {.kind = ITEM_MAPPING, .at = root->at};
    EACH (member, root->members)
        if (member->value == version || (uses & use_of(member->key->text)))
            PUSH(reader.memory, used.members, *member);
    reader.in_use = true;
    if (!section_read(&reader, top_keys, &used, "the contract", top))
        return false;
    if (uses & USE_VERDICT)
        EACH (field, top->compare.ignore.list)
            if (!contract_check_ignored(reader.memory, *field, top->compare.ignore.at,
                                        reader.error))
                return false;
    return true;
}

contract *contract_defaults(pool *memory)
{
    contract *self = pool_alloc(memory, 1, sizeof *self);
    self->rule_named = names_new(memory);
    self->exact = names_new(memory);
    self->memory = memory;
    section_defaults(memory, top_keys, &self->top);
    self->written = self->top;
    return self;
}

contract *contract_load(pool *memory, const contract_request *request, fault *error)
{
    contract *self = contract_defaults(memory);
    self->overrides = request->overrides;
    self->defines = request->defines;
    if (request->path) {
        const yaml_item *root = yaml_load(memory, request->path, error);
        section_reader reader = {
            memory, path_folder(memory, request->path), request->defines, false, error, false};
        if (!root || !read_top(reader, request->uses, root, &self->top) ||
            !read_metrics(reader, request->uses, &self->top.metrics, &self->metrics) ||
            !read_rules(&reader, request->uses, self) || !read_reads(reader, request->uses, self) ||
            !read_gates(&reader, self))
            return NULL;
    }
    self->written = self->top;
    section_overlay(top_keys, &self->top, &self->overrides);
    return self;
}

bool contract_load_profile(pool *memory, contract *self, fault *error)
{
    const setting *named = &self->top.hardware, *needing = named->given ? named : NULL;
    EACH (rule, self->rules) {
        const case_settings *asked = &rule->settings;
        if (!needing)
            needing = asked->ceiling.on                      ? &asked->ceiling
                      : asked->scale.whole == SCALE_HARDWARE ? &asked->scale
                      : asked->min_roofline.given            ? &asked->min_roofline
                                                             : NULL;
    }
    const char *path = named->given ? named->text : profile_find(memory);
    if (!path || !file_exists(path))
        return !needing ||
               FAIL_AT(
                   error, needing->at,
                   "this needs a hardware profile, and there is none; run `myelin calibrate%s%s`",
                   path ? " --output " : "", path ? path : "");
    self->hardware = profile_load(memory, path, error);
    if (!self->hardware && !needing)
        self->hardware_problem = pool_copy(memory, error->text);
    return self->hardware || !needing;
}
