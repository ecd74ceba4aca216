#include "util/yaml.h"

#include "util/names.h"
#include "util/text.h"

#include <string.h>
#include <yaml.h>

/* A few hundred bytes of aliases can stand for billions of nodes, so what they expand to is
 * capped too: a node weighs its text and one more. */
#define SIZE_LIMIT MIB
#define WEIGHT_LIMIT (4 * MIB)
enum { DEPTH_LIMIT = 32 };

typedef struct {
    pool *memory;
    const char *path;
    buffer source;
    yaml_parser_t parser;
    yaml_event_t event;
    names *anchors; /* to a slot that holds the newest finished node of that name */
    fault *error;
} loader;

static place place_of(const loader *self, yaml_mark_t mark)
{
    return (place){self->path, mark.line + 1, mark.column + 1};
}

static const char *advice(const loader *self, size_t line)
{
    const char *start = self->source.bytes;
    for (const char *end; line && (end = strchr(start, '\n')); line--)
        start = end + 1;
    const char *text = pool_slice(self->memory, start, strcspn(start, "\n"));
    const char *context = self->parser.context ? self->parser.context : "";
    if (memchr(text, '\t', strspn(text, " \t")))
        return "; this line is indented with a tab, and YAML needs spaces";
    if (text_starts(text, "```"))
        return "; remove the Markdown fence";
    if (strstr(self->source.bytes, ":\xC2\xA0"))
        return "; the file has a no-break space after a ':', and YAML needs a plain one";
    if (strstr(text, "${") && strstr(context, "flow"))
        return "; inside [...] or {...}, put quotes around \"${KEY}\"";
    if (strchr(text, '*') && strstr(context, "alias"))
        return "; put quotes around a glob that starts with *";
    if (strchr(text, '{') && strstr(context, "flow"))
        return "; inside [...] or {...}, put quotes around text that holds braces";
    return "";
}

static bool advance(loader *self)
{
    yaml_event_delete(&self->event);
    if (yaml_parser_parse(&self->parser, &self->event))
        return true;
    const yaml_parser_t *parser = &self->parser;
    const char *problem = parser->problem ? parser->problem : "out of memory";
    if (parser->error == YAML_READER_ERROR)
        return FAIL_AT(self->error,
                       place_at(self->path, self->source.bytes, parser->problem_offset),
                       "%s; save the file as UTF-8 text", problem);
    return FAIL_AT(self->error, place_of(self, parser->problem_mark), "%s%s%s%s", problem,
                   parser->context ? " " : "", parser->context ? parser->context : "",
                   advice(self, parser->problem_mark.line));
}

static bool check_size(loader *self, const yaml_item *item, size_t depth)
{
    if (depth + item->height > DEPTH_LIMIT)
        return FAIL_AT(self->error, item->at, "is nested deeper than the limit of %d levels",
                       DEPTH_LIMIT);
    if (item->weight > WEIGHT_LIMIT)
        return FAIL_AT(self->error, item->at, "aliases expand this past the limit of %zu MiB",
                       WEIGHT_LIMIT / MIB);
    return true;
}

static bool merge(loader *self, yaml_item *mapping, names *seen, const yaml_item *source)
{
    if (source->kind != ITEM_MAPPING && source->kind != ITEM_SEQUENCE)
        return FAIL_AT(self->error, source->at, "'<<' needs a mapping, or a list of mappings");
    EACH (member, source->members) {
        if (!member->key && !merge(self, mapping, seen, member->value))
            return false;
        if (member->key && names_add(seen, member->key->text, member->key))
            PUSH(self->memory, mapping->members, *member);
    }
    return true;
}

/* Refuses repeated keys, which libyaml keeps, and applies `<<`, which it takes for a plain key. */
static bool settle_keys(loader *self, yaml_item *mapping)
{
    names *seen = names_new(self->memory);
    const yaml_item *merged = NULL;
    size_t kept = 0;
    EACH (member, mapping->members) {
        const yaml_item *key = member->key;
        if (!key->text)
            return FAIL_AT(self->error, key->at,
                           "a key must be text; put quotes around one that starts with [ or {");
        if (!names_add(seen, key->text, key))
            return FAIL_AT(self->error, key->at,
                           "the key '%s' is repeated; it is first on line %zu", key->text,
                           ((const yaml_item *)names_get(seen, key->text))->at.line);
        if (text_is(key->text, "<<"))
            merged = member->value;
        else
            mapping->members.at[kept++] = *member;
    }
    mapping->members.count = kept;
    return !merged || merge(self, mapping, seen, merged);
}

static bool read_item(loader *self, size_t depth, const yaml_item **result);

static bool read_members(loader *self, yaml_item *item, size_t depth)
{
    item->height = 1;
    while (check_size(self, item, depth) && advance(self)) {
        if (self->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (self->event.type == YAML_MAPPING_END_EVENT)
            return settle_keys(self, item);
        yaml_member member = {0};
        if (item->kind == ITEM_MAPPING &&
            !(read_item(self, depth + 1, &member.key) && advance(self)))
            return false;
        if (!read_item(self, depth + 1, &member.value))
            return false;
        PUSH(self->memory, item->members, member);
        item->weight += member.value->weight + (member.key ? member.key->weight : 0);
        if (member.value->height >= item->height)
            item->height = member.value->height + 1;
    }
    return false;
}

static bool read_scalar(loader *self, yaml_item *item)
{
    static const char *const nulls[] = {"", "~", "null", "Null", "NULL", NULL};
    size_t length = self->event.data.scalar.length;
    item->text = pool_slice(self->memory, (const char *)self->event.data.scalar.value, length);
    item->weight += length;
    bool plain = self->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
    item->kind = plain && strings_have(strings_of(nulls), item->text) ? ITEM_NULL : ITEM_SCALAR;
    return strlen(item->text) == length || FAIL_AT(self->error, item->at, "text cannot hold a NUL");
}

static bool read_alias(loader *self, const yaml_item **result)
{
    const char *name = (const char *)self->event.data.alias.anchor;
    const yaml_item **slot = names_get(self->anchors, name);
    if (!slot)
        return FAIL_AT(
            self->error, place_of(self, self->event.start_mark),
            "'*%s' refers to no anchor that ends before it; if it is a glob, put quotes around it",
            name);
    *result = *slot;
    return true;
}

static bool read_item(loader *self, size_t depth, const yaml_item **result)
{
    const yaml_event_t *event = &self->event;
    if (event->type == YAML_ALIAS_EVENT)
        return read_alias(self, result);

    bool scalar = event->type == YAML_SCALAR_EVENT,
         mapping = event->type == YAML_MAPPING_START_EVENT;
    const yaml_char_t *anchor = scalar    ? event->data.scalar.anchor
                                : mapping ? event->data.mapping_start.anchor
                                          : event->data.sequence_start.anchor;
    const char *name = anchor ? pool_copy(self->memory, (const char *)anchor) : NULL;
    yaml_item *item = pool_alloc(self->memory, 1, sizeof *item);
    *item = (yaml_item){.kind = mapping ? ITEM_MAPPING : ITEM_SEQUENCE,
                        .at = place_of(self, event->start_mark),
                        .weight = 1};
    if (!(scalar ? read_scalar(self, item) : read_members(self, item, depth)))
        return false;
    if (name) {
        names_add(self->anchors, name, pool_alloc(self->memory, 1, sizeof(const yaml_item *)));
        *(const yaml_item **)names_get(self->anchors, name) = item;
    }
    *result = item;
    return true;
}

static bool read_stream(loader *self, const yaml_item **root)
{
    while (advance(self)) {
        if (self->event.type == YAML_STREAM_END_EVENT)
            return *root || FAIL_AT(self->error, ((place){self->path, 1, 1}), "is empty");
        if (self->event.type != YAML_DOCUMENT_START_EVENT)
            continue;
        const yaml_item *document = NULL;
        if (!advance(self) || !read_item(self, 0, &document))
            return false;
        if (document->kind == ITEM_NULL)
            continue;
        if (*root)
            return FAIL_AT(self->error, document->at,
                           "a second document starts here; remove the '---' before it");
        *root = document;
    }
    return false;
}

const yaml_item *yaml_load(pool *memory, const char *path, fault *error)
{
    loader self = {.memory = memory, .path = path, .anchors = names_new(memory), .error = error};
    if (!file_read(memory, path, SIZE_LIMIT, &self.source, error))
        return NULL;
    allocated(yaml_parser_initialize(&self.parser) ? &self : NULL);
    yaml_parser_set_input_string(&self.parser, (const unsigned char *)self.source.bytes,
                                 self.source.size);
    const yaml_item *root = NULL;
    bool loaded = read_stream(&self, &root);
    yaml_event_delete(&self.event);
    yaml_parser_delete(&self.parser);
    return loaded ? root : NULL;
}

const yaml_item *yaml_get(const yaml_item *mapping, const char *key)
{
    EACH (member, mapping->members)
        if (member->key && text_is(member->key->text, key))
            return member->value;
    return NULL;
}
