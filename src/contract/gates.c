#include "contract/gates.h"

#include "util/paths.h"
#include "util/text.h"

#include <ctype.h>
#include <string.h>

const char *const gate_kind_names[] = {"ptx",     "layer_kernels", "ndjson", "memory_temperature",
                                       "kernels", "emulated",      NULL};
static const char *const target_choices[] = {"exact", "compatible", NULL};
static const char *const assembler_choices[] = {"required", "auto", "off", NULL};

#define GATE_KEY(member, kind) KEY(gate_settings, member, kind)
#define KIND_KEY                                                                                   \
    {                                                                                              \
        GATE_KEY(kind, KEY_CHOICE), .choices = gate_kind_names, .required = true                   \
    }
#define SOURCE_KEYS                                                                                \
    {GATE_KEY(file, KEY_PATH)}, {GATE_KEY(command, KEY_COMMAND)},                                  \
    {                                                                                              \
        GATE_KEY(timeout, KEY_TIME), "60s", .least = 1                                             \
    }

static const key ptx_keys[] = {
    KIND_KEY,
    {GATE_KEY(files, KEY_TEXTS), .required = true, .loosens = WHEN_LOWERED},
    {GATE_KEY(arch, KEY_TEXT), .required = true},
    {GATE_KEY(target, KEY_CHOICE), "exact", .choices = target_choices, .loosens = WHEN_RAISED},
    {GATE_KEY(assembler, KEY_CHOICE), "auto", .choices = assembler_choices, .loosens = WHEN_RAISED},
    {GATE_KEY(kernels, KEY_TEXTS), .loosens = WHEN_LOWERED},
    {GATE_KEY(exclude, KEY_TEXTS), .loosens = WHEN_RAISED},
    {GATE_KEY(block_size, KEY_WHOLE), "256", .least = 1, .most = 1024},
    {GATE_KEY(limits, KEY_SECTION), .keys = ptx_limit_keys},
    {GATE_KEY(baseline, KEY_PATH), .loosens = WHEN_CHANGED},
    {0},
};

static const key layer_keys[] = {
    KIND_KEY,
    {GATE_KEY(layers, KEY_TEXTS), .loosens = WHEN_LOWERED},
    {GATE_KEY(model, KEY_PATH)},
    {GATE_KEY(map, KEY_TABLE)},
    {GATE_KEY(trace, KEY_PATH)},
    SOURCE_KEYS,
    {GATE_KEY(ptx, KEY_TEXTS)},
    {GATE_KEY(min_kernels, KEY_WHOLE), "1", .least = 1, .most = 1000000, .loosens = WHEN_LOWERED},
    {GATE_KEY(exempt, KEY_TEXTS), .loosens = WHEN_RAISED},
    {GATE_KEY(require, KEY_TABLE)},
    {0},
};

static const key ndjson_keys[] = {
    KIND_KEY,
    SOURCE_KEYS,
    {GATE_KEY(lines, KEY_WHOLE), .least = 1, .most = UINT64_MAX, .loosens = WHEN_LOWERED},
    {GATE_KEY(fields, KEY_TEXTS), .loosens = WHEN_LOWERED},
    {GATE_KEY(ranges, KEY_TABLE)},
    {0},
};

static const key memory_keys[] = {
    KIND_KEY,
    SOURCE_KEYS,
    {GATE_KEY(tolerance, KEY_FRACTION), "5%", .loosens = WHEN_RAISED},
    {GATE_KEY(temperature, KEY_RANGE), .loosens = WHEN_RAISED},
    {GATE_KEY(gpu, KEY_TEXT)},
    {GATE_KEY(gpus, KEY_WHOLE), .least = 1, .most = 1024, .loosens = WHEN_LOWERED},
    {0},
};

/* contract/looser.c compares `files` and `arch` in ways of their own. */
static const key shipped_keys[] = {
    KIND_KEY,
    {GATE_KEY(files, KEY_TEXTS), .required = true},
    {GATE_KEY(arch, KEY_TEXTS)},
    {GATE_KEY(limits, KEY_SECTION), .keys = kernel_limit_keys},
    {GATE_KEY(fail_on, KEY_TEXTS), .loosens = WHEN_LOWERED},
    {GATE_KEY(warn_on, KEY_TEXTS), .loosens = WHEN_RAISED},
    {GATE_KEY(exclude, KEY_TEXTS), .loosens = WHEN_RAISED},
    {GATE_KEY(per_kernel, KEY_TABLE)},
    {GATE_KEY(accept, KEY_SECTION), .keys = kernel_accept_keys},
    {GATE_KEY(baseline, KEY_PATH), .loosens = WHEN_CHANGED},
    {0},
};

static const key emulated_keys[] = {
    KIND_KEY,
    {GATE_KEY(command, KEY_COMMAND), .required = true},
    {GATE_KEY(folder, KEY_PATH)},
    {GATE_KEY(gpu, KEY_TEXT), .loosens = WHEN_CHANGED},
    {GATE_KEY(contract, KEY_PATH)},
    {0},
};

const key *const gate_keys[GATE_KINDS] = {ptx_keys,    layer_keys,   ndjson_keys,
                                          memory_keys, shipped_keys, emulated_keys};

bool gate_reads_lines(const gate *self)
{
    return self->settings.file.given || self->settings.command.given;
}

bool gate_needs_device(const gate *self)
{
    return self->kind == GATE_MEMORY_TEMPERATURE &&
           (!gate_reads_lines(self) || self->settings.gpus.given);
}

bool gate_builds_base(const gate *self)
{
    return self->kind == GATE_KERNELS || self->kind == GATE_EMULATED;
}

bool gate_has_limits(const gate *self)
{
    return kernel_limits_given(&self->settings.limits);
}

static bool read_entries(const section_reader *reader, const setting *table, key_kind kind,
                         gate_entries *entries)
{
    if (!table->given)
        return true;
    EACH (member, table->item->members) {
        gate_entry entry = {.name = member->key->text, .at = member->key->at};
        if (!section_value(reader, &(key){.name = entry.name, .kind = kind}, member->value,
                           &entry.value))
            return false;
        PUSH(reader->memory, *entries, entry);
    }
    return true;
}

static bool check_combination(const gate *self, fault *error)
{
    const gate_settings *given = &self->settings;
    int sources = given->file.given + given->command.given + given->map.given + given->trace.given;
    if (self->kind == GATE_LAYER_KERNELS && sources != 1)
        return FAIL_AT(error, self->at,
                       "the gate '%s' needs exactly one of 'map', 'file', 'command' and 'trace'",
                       self->name);
    if (sources > 1)
        return FAIL_AT(error, given->command.at, "give 'file' or 'command', not both");
    if (given->fail_on.whole & given->warn_on.whole)
        return FAIL_AT(error, given->warn_on.at,
                       "a check can't be in both 'fail_on' and 'warn_on'");
    if ((given->map.given || given->trace.given) && !given->layers.given && !given->model.given)
        return FAIL_AT(error, self->at, "the gate '%s' needs 'layers' or 'model'", self->name);
    if (self->kind == GATE_NDJSON && sources && !given->lines.given)
        return FAIL_AT(error, self->at, "the gate '%s' needs 'lines'", self->name);
    if (given->assembler.whole == ASSEMBLER_OFF && (gate_has_limits(self) || given->baseline.given))
        return FAIL_AT(
            error, given->assembler.at,
            "'limits' and 'baseline' need ptxas, so they can't go with 'assembler: off'");
    return true;
}

/* An emulated gate's one file is its program. */
static bool note_program(pool *memory, gate *self)
{
    const setting *command = &self->settings.command;
    if (self->kind != GATE_EMULATED || !command->list.count)
        return true;
    if (strchr(command->list.at[0], '/'))
        command->list.at[0] = path_join(memory, self->folder, command->list.at[0]);
    self->settings.files = (setting){.at = command->at, .list = {command->list.at, 1, 0}};
    return true;
}

/* It becomes part of a file's name and a test's. */
static bool is_usable_name(const char *name)
{
    for (const char *c = name; *c; c++)
        if (*c == '/' || iscntrl((unsigned char)*c))
            return false;
    return *name && *name != '.' && strlen(name) <= 100;
}

bool gate_read(const section_reader *reader, const char *name, place at, const yaml_item *item,
               gate *self)
{
    *self = (gate){.name = name, .at = at, .folder = reader->folder, .item = item};
    if (!is_usable_name(name))
        return FAIL_AT(
            reader->error, at,
            "a gate's name has 1 to 100 bytes, no '/' or control character, and no '.' first");
    const yaml_item *kind = yaml_get(item, "kind");
    if (!kind || kind->kind != ITEM_SCALAR)
        return FAIL_AT(reader->error, at, "the gate '%s' needs a 'kind': one of %s", name,
                       text_join(reader->memory, strings_of(gate_kind_names), ", "));
    if (!setting_parse(reader->memory, ptx_keys, kind->text, kind->at, &self->settings.kind,
                       reader->error))
        return false;
    self->kind = (gate_kind)self->settings.kind.whole;
    section_defaults(reader->memory, gate_keys[self->kind], &self->settings);
    gate_settings *given = &self->settings;
    given->temperature.high = 120;
    return section_read(reader, gate_keys[self->kind], item,
                        pool_format(reader->memory, "the gate '%s'", name), &self->settings) &&
           read_entries(reader, &given->map, KEY_TEXTS, &self->entries) &&
           read_entries(reader, &given->require, KEY_TEXTS, &self->required) &&
           read_entries(reader, &given->ranges, KEY_RANGE, &self->entries) &&
           kernel_rules_read(reader, &given->per_kernel, &self->rules) &&
           kernel_checks_read(reader, "fail_on", &given->fail_on) &&
           kernel_checks_read(reader, "warn_on", &given->warn_on) &&
           kernel_checks_read(reader, "checks", &given->accept.checks) &&
           check_combination(self, reader->error) && note_program(reader->memory, self);
}
