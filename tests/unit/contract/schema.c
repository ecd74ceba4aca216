/* Holds contracts/schema.json to the tables that the parser works from. */
#include "support.h"

#include "util/paths.h"

#include <regex.h>

SUITE(schema);

static const cJSON *schema;

static const char *const kind_names[] = {
    [KEY_SWITCH] = "switch",     [KEY_WHOLE] = "whole",     [KEY_FRACTION] = "fraction",
    [KEY_TIME] = "time",         [KEY_TEXT] = "text",       [KEY_PATH] = "path",
    [KEY_TEXTS] = "texts",       [KEY_CEILING] = "ceiling", [KEY_SIZE] = "size",
    [KEY_RANGE] = "range",       [KEY_COMMAND] = "command", [KEY_AMOUNT] = "amount",
    [KEY_ONE_OR_MORE] = "reads", [KEY_TABLE] = NULL};

static const cJSON *definition(const char *name)
{
    if (!schema)
        schema = json_load(mem, SOURCE_DIR "/contracts/schema.json", &err);
    assert_ok(schema);
    return name ? json_get(json_get(schema, "$defs"), name) : schema;
}

static void check_object(const key *keys, const cJSON *object);

static void check_key(const key *described, const cJSON *property)
{
    cr_assert(json_text(property, "description"), "the schema lacks '%s'", described->name);
    const char *reference = json_text(property, "$ref"),
               *kind = reference ? path_name(reference) : NULL;
    if (described->kind == KEY_SECTION) {
        check_object(described->keys, definition(kind));
    } else if (described->kind == KEY_CHOICE) {
        strings listed = {0};
        JSON_EACH (choice, json_get(json_first(json_get(property, "anyOf")), "enum"))
            PUSH(mem, listed, json_show(mem, choice));
        cr_assert_str_eq(text_join(mem, listed, " "),
                         text_join(mem, strings_of(described->choices), " "));
    } else {
        cr_assert(text_is(kind, kind_names[described->kind]), "'%s' has another type",
                  described->name);
    }
    if (described->kind == KEY_WHOLE)
        cr_assert(json_number(property, "minimum") == (double)described->least &&
                      json_number(property, "maximum") == (double)described->most,
                  "%s", described->name);
    const cJSON *fallback = json_get(property, "default");
    cr_assert(text_is(fallback ? json_show(mem, fallback) : NULL, described->fallback),
              "'%s' has another default", described->name);
}

static void check_object(const key *keys, const cJSON *object)
{
    const cJSON *properties = json_get(object, "properties");
    cr_assert(cJSON_IsFalse(json_get(object, "additionalProperties")));
    int count = 0;
    for (; keys[count].name; count++) {
        check_key(&keys[count], json_get(properties, keys[count].name));
        cr_assert_eq(
            strings_have(json_strings(mem, json_get(object, "required")), keys[count].name),
            keys[count].required, "%s", keys[count].name);
    }
    cr_assert_eq(cJSON_GetArraySize(properties), count, "the schema has extra keys beside '%s'",
                 keys->name);
}

Test(schema, has_the_parsers_keys_types_bounds_and_defaults)
{
    check_object(top_keys, definition(NULL));
    check_object(case_keys, definition("case"));
    check_object(kernel_keys, definition("kernel"));
    check_object(read_keys, definition("read"));
    check_object(metric_keys, definition("metric"));
    for (int kind = 0; kind < GATE_KINDS; kind++)
        check_object(gate_keys[kind], definition(gate_kind_names[kind]));
}

static bool pattern_takes(const char *kind, const char *text)
{
    bool taken = false;
    JSON_EACH (form, json_get(definition(kind), "anyOf")) {
        regex_t pattern;
        if (!json_text(form, "pattern"))
            continue;
        cr_assert_eq(regcomp(&pattern, json_text(form, "pattern"), REG_EXTENDED | REG_NOSUB), 0);
        taken |= regexec(&pattern, text, 0, NULL, 0) == 0;
        regfree(&pattern);
    }
    return taken;
}

Test(schema, patterns_take_the_same_text_as_the_parser)
{
    strings texts = STRINGS("2us", "2 \xC2\xB5s", "1.5e3ns", ".5MS", "5min", "3 s", "2 hours", "us",
                            "-1s", "1,5s", "10%", "2.5 %", "%", "10%%", "Yes", "OFF", "y", "4KiB",
                            "1.5 MiB", "4KB", "bytes");
    const key_kind kinds[] = {KEY_TIME, KEY_FRACTION, KEY_SWITCH, KEY_SIZE, KEY_CEILING};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        EACH (text, texts) {
            setting value;
            bool parsed = setting_parse(mem, &(key){.name = "x", .kind = kinds[i]}, *text,
                                        (place){0}, &value, &err);
            cr_assert_eq(pattern_takes(kind_names[kinds[i]], *text), parsed, "%s as %s", *text,
                         kind_names[kinds[i]]);
        }
    }
}
