#include "contract/section.h"

#include "util/paths.h"
#include "util/suggestion.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

static void *member_of(const void *section, const key *described)
{
    return (char *)section + described->offset;
}

static const key *key_named(const key *keys, const char *name)
{
    for (; keys->name; keys++)
        if (text_is(keys->name, name))
            return keys;
    return NULL;
}

void section_defaults(pool *memory, const key *keys, void *section)
{
    for (; keys->name; keys++) {
        setting *value = member_of(section, keys);
        fault unused;
        if (keys->kind == KEY_SECTION)
            section_defaults(memory, keys->keys, value);
        else if (keys->fallback &&
                 setting_parse(memory, keys, keys->fallback, (place){0}, value, &unused))
            value->given = false;
    }
}

void section_overlay(const key *keys, void *section, const void *over)
{
    for (; keys->name; keys++) {
        setting *value = member_of(section, keys);
        const setting *other = member_of(over, keys);
        if (keys->kind == KEY_SECTION)
            section_overlay(keys->keys, value, other);
        else if (other->given)
            *value = *other;
    }
}

bool section_set(pool *memory, const key *keys, void *section, const char *path, const char *text,
                 const char *source, fault *error)
{
    size_t length = strcspn(path, ".");
    const key *described = key_named(keys, pool_slice(memory, path, length));
    if (!described)
        return FAIL_IN(error, source, "there is no setting '%s'", path);
    if (described->kind == KEY_SECTION)
        return section_set(memory, described->keys, member_of(section, described),
                           path + length + 1, text, source, error);
    return setting_parse(memory, described, text, (place){source, 0, 0},
                         member_of(section, described), error);
}

static const char *defined(const section_reader *reader, const char *name, place at)
{
    const char *value = NULL;
    strings known = {0};
    EACH (define, reader->defines) {
        size_t length = strcspn(*define, "=");
        PUSH(reader->memory, known, pool_slice(reader->memory, *define, length));
        if (text_is(known.at[known.count - 1], name))
            value = *define + length + 1;
    }
    if (!value)
        fault_set(reader->error, at,
                  "${%s} is not defined; give it with DEFINE in CMake or with -D %s=VALUE%s", name,
                  name, suggestion(reader->memory, name, known));
    return value;
}

static const char *substitute(const section_reader *reader, const yaml_item *item)
{
    if (reader->is_literal || !strchr(item->text, '$'))
        return item->text;
    text_builder builder;
    FILE *out = text_open(&builder);
    const char *text = item->text, *value = "";
    while (*text && value) {
        const char *end = text_starts(text, "${") ? strchr(text, '}') : NULL;
        if (text_starts(text, "$${")) {
            fputs("${", out);
            text += 3;
        } else if (end) {
            value = defined(reader, pool_slice(reader->memory, text + 2, (size_t)(end - text) - 2),
                            item->at);
            fputs(value ? value : "", out);
            text = end + 1;
        } else if (text_starts(text, "${")) {
            fault_set(reader->error, item->at,
                      "'${' has no closing '}'; write '$${' to mean the characters");
            value = NULL;
        } else {
            fputc(*text++, out);
        }
    }
    const char *result = text_close(reader->memory, &builder);
    return value ? result : NULL;
}

static bool has_variable(const yaml_item *item)
{
    return strstr(item->text, "${") != NULL;
}

static bool expect(const section_reader *reader, const yaml_item *item, unsigned kind,
                   const char *name)
{
    static const char *const kinds[] = {"nothing", "a single value", "a list", "a mapping"};
    if (item->kind == kind)
        return true;
    return FAIL_AT(reader->error, item->at, "'%s' needs %s, not %s", name, kinds[kind],
                   kinds[item->kind]);
}

static bool read_scalar(const section_reader *reader, const key *described, const yaml_item *item,
                        setting *value)
{
    if (!expect(reader, item, ITEM_SCALAR, described->name))
        return false;
    if (!reader->in_use && has_variable(item))
        return true;
    const char *text = substitute(reader, item);
    if (!text || !setting_parse(reader->memory, described, text, item->at, value, reader->error))
        return false;
    /* A budget of 5, meant as 5%, would let everything through. */
    if (described->kind == KEY_FRACTION && value->number > 1 && !strchr(text, '%'))
        return FAIL_AT(reader->error, item->at, "'%s: %s' is ambiguous; write %g%% or %g%%",
                       described->name, text, value->number, value->number * 100);
    if (described->kind == KEY_PATH)
        value->text = path_join(reader->memory, reader->folder, text);
    return true;
}

static bool read_element(const section_reader *reader, const key *described, const yaml_item *item,
                         strings *list)
{
    if (!expect(reader, item, ITEM_SCALAR, described->name))
        return false;
    const char *text = reader->in_use ? substitute(reader, item) : item->text;
    if (!text)
        return false;
    if (has_variable(item) && described->kind != KEY_COMMAND)
        strings_append(reader->memory, list, text_split(reader->memory, text, ";"));
    else
        PUSH(reader->memory, *list, text);
    return true;
}

/* One value stands for a list of one, and a CMake list in a ${KEY} for its elements. */
static bool read_list(const section_reader *reader, const key *described, const yaml_item *item,
                      strings *list)
{
    if (item->kind != ITEM_SEQUENCE)
        return read_element(reader, described, item, list);
    EACH (member, item->members)
        if (!read_element(reader, described, member->value, list))
            return false;
    return true;
}

static bool read_command(const section_reader *reader, const key *described, const yaml_item *item,
                         strings *list)
{
    if (item->kind != ITEM_SEQUENCE || !item->members.count)
        return FAIL_AT(reader->error, item->at,
                       "'%s' needs a list of arguments, such as [program, --flag]; it never passes "
                       "through a shell",
                       described->name);
    return read_list(reader, described, item, list);
}

static bool read_range(const section_reader *reader, const key *described, const yaml_item *item,
                       setting *value)
{
    if (item->kind != ITEM_SEQUENCE || item->members.count != 2)
        return FAIL_AT(reader->error, item->at, "'%s' needs [lowest, highest]", described->name);
    const key bound = {.name = described->name, .kind = KEY_NUMBER};
    setting low = {.number = -INFINITY}, high = {.number = INFINITY};
    if (!read_scalar(reader, &bound, item->members.at[0].value, &low) ||
        !read_scalar(reader, &bound, item->members.at[1].value, &high))
        return false;
    value->number = low.number;
    value->high = high.number;
    return low.number <= high.number ||
           FAIL_AT(reader->error, item->at, "'%s' needs [lowest, highest], and %g is above %g",
                   described->name, low.number, high.number);
}

bool section_value(const section_reader *reader, const key *described, const yaml_item *item,
                   setting *value)
{
    setting read = {.given = true, .at = item->at};
    bool valid = false;
    if (described->kind == KEY_TABLE)
        valid = item->kind == ITEM_NULL || expect(reader, item, ITEM_MAPPING, described->name);
    else if (described->kind == KEY_ENTRIES)
        valid = item->kind == ITEM_NULL || expect(reader, item, ITEM_SEQUENCE, described->name);
    else if (described->kind == KEY_ONE_OR_MORE)
        valid = item->kind != ITEM_SCALAR || expect(reader, item, ITEM_MAPPING, described->name);
    else if (described->kind == KEY_TEXTS)
        valid = read_list(reader, described, item, &read.list);
    else if (described->kind == KEY_COMMAND)
        valid = read_command(reader, described, item, &read.list);
    else if (described->kind == KEY_RANGE)
        valid = read_range(reader, described, item, &read);
    else
        valid = read_scalar(reader, described, item, &read);
    read.item = item;
    *value = read;
    return valid;
}

static bool refuse_key(const section_reader *reader, const key *keys, const yaml_member *member,
                       const char *title)
{
    const char *name = member->key->text, *hint = "";
    strings known = {0};
    for (; keys->name; keys++) {
        PUSH(reader->memory, known, keys->name);
        if (!*hint && keys->kind == KEY_SECTION && key_named(keys->keys, name))
            hint = pool_format(reader->memory, "; it belongs under '%s'", keys->name);
    }
    /* In {relative: 0,10} the comma ends the value, and the rest looks like a key. */
    if (member->value->kind == ITEM_NULL && strspn(name, "0123456789"))
        hint = "; write numbers without commas, and with a point for decimals";
    if (!*hint)
        hint = suggestion(reader->memory, name, known);
    if (!*hint)
        hint = pool_format(reader->memory, "; its keys are %s",
                           text_join(reader->memory, known, ", "));
    return FAIL_AT(reader->error, member->key->at, "unknown key '%s' in %s%s", name, title, hint);
}

bool section_read(const section_reader *reader, const key *keys, const yaml_item *mapping,
                  const char *title, void *section)
{
    if (mapping->kind == ITEM_SCALAR || mapping->kind == ITEM_SEQUENCE)
        return FAIL_AT(reader->error, mapping->at, "%s needs 'key: value' lines, such as '%s: ...'",
                       title, keys->name);
    EACH (member, mapping->members) {
        const key *described = key_named(keys, member->key->text);
        if (!described)
            return refuse_key(reader, keys, member, title);
        void *value = member_of(section, described);
        if (described->kind == KEY_SECTION
                ? !section_read(reader, described->keys, member->value,
                                pool_format(reader->memory, "'%s'", described->name), value)
                : !section_value(reader, described, member->value, value))
            return false;
    }
    for (; keys->name; keys++)
        if (keys->required && !yaml_get(mapping, keys->name))
            return FAIL_AT(reader->error, mapping->at, "%s needs the key '%s'", title, keys->name);
    return true;
}
