#include "judge/declarations.h"

#include "contract/section.h"
#include "results/rules.h"
#include "util/globs.h"
#include "util/paths.h"
#include "util/suggestion.h"
#include "util/text.h"

#include <string.h>

#define NAME_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

typedef struct {
    setting shared, own, prepare, environment;
} base_settings;

typedef struct {
    setting version, accept;
    base_settings base;
} file_settings;

typedef struct {
    setting subject, kind, reason, always;
} entry_settings;

static const key base_keys[] = {
    {KEY(base_settings, shared, KEY_TEXTS)},
    {KEY(base_settings, own, KEY_TEXTS)},
    {KEY(base_settings, prepare, KEY_TEXT)},
    {KEY(base_settings, environment, KEY_TEXTS)},
    {0},
};

static const key file_keys[] = {
    {KEY(file_settings, version, KEY_WHOLE), .least = 1, .most = 1, .required = true},
    {KEY(file_settings, base, KEY_SECTION), .keys = base_keys},
    {KEY(file_settings, accept, KEY_ENTRIES)},
    {0},
};

static const key entry_keys[] = {
    {KEY(entry_settings, subject, KEY_TEXT), .required = true},
    {KEY(entry_settings, kind, KEY_TEXT), .required = true},
    {KEY(entry_settings, reason, KEY_TEXT), .required = true},
    {KEY(entry_settings, always, KEY_SWITCH)},
    {0},
};

static bool read_entry(const section_reader *reader, const yaml_item *item, acceptances *list)
{
    pool *memory = reader->memory;
    entry_settings given = {0};
    if (!section_read(reader, entry_keys, item, "an `accept` entry", &given))
        return false;
    strings kinds = {0};
    PUSH(memory, kinds, WEAKENING_KIND);
    for (rule_id each = FIRST_DOUBT; each < RULES; each++)
        PUSH(memory, kinds, rule_row_of(each)->name);
    const char *kind = text_lower(text_trim(memory, given.kind.text));
    if (!strings_have(kinds, kind))
        return FAIL_AT(reader->error, given.kind.at, "there is no kind '%s'; the kinds are %s%s",
                       given.kind.text, text_join(memory, kinds, ", "),
                       suggestion(memory, kind, kinds));
    PUSH(memory, *list,
         (acceptance){text_trim(memory, given.subject.text), kind,
                      text_trim(memory, given.reason.text), given.always.on});
    return true;
}

/* "./corpus/" is "corpus". */
static bool read_globs(const section_reader *reader, const setting *given, strings *globs)
{
    EACH (glob, given->list) {
        if (!**glob)
            return FAIL_AT(reader->error, given->at, "a path is empty; write '.' for every file");
        if (**glob == '/' || strings_have(text_split(reader->memory, *glob, "/"), ".."))
            return FAIL_AT(reader->error, given->at,
                           "'%s' has to lie in the repository, and be written from its top", *glob);
        const char *plain = path_normal(reader->memory, *glob) + 1;
        PUSH(reader->memory, *globs, *plain ? plain : "*");
    }
    return true;
}

bool declarations_load(pool *memory, const char *path, declarations *self, fault *error)
{
    *self = (declarations){0};
    if (!file_exists(path))
        return true;
    const yaml_item *root = yaml_load(memory, path, error);
    section_reader reader = {memory, path_folder(memory, path), .in_use = true, .is_literal = true,
                             .error = error};
    file_settings given = {0};
    if (!root || !section_read(&reader, file_keys, root, DECLARATIONS_FILE, &given) ||
        !read_globs(&reader, &given.base.shared, &self->shared) ||
        !read_globs(&reader, &given.base.own, &self->own))
        return false;
    self->prepare = given.base.prepare.given ? given.base.prepare.text : NULL;
    self->environment = given.base.environment.list;
    EACH (name, self->environment)
        if (!**name || (*name)[strspn(*name, NAME_LETTERS)])
            return FAIL_AT(error, given.base.environment.at,
                           "'%.*s' is not just a variable's name; the base gets the value that "
                           "CMake had",
                           (int)strcspn(*name, "="), *name);
    /* A file that both cover is shared, so such an entry would do nothing. */
    EACH (glob, self->own)
        if (declarations_cover(memory, self->shared, *glob))
            return FAIL_AT(error, given.base.own.at,
                           "'%s' can't be 'own', since 'shared' covers it", *glob);
    if (given.accept.given)
        EACH (member, given.accept.item->members)
            if (!read_entry(&reader, member->value, &self->accept))
                return false;
    return true;
}

bool declarations_cover(pool *memory, strings globs, const char *name)
{
    for (; globs.count && name && *name && *name != '/' && !text_is(name, ".");
         name = path_folder(memory, name))
        if (any_glob_matches(globs, name))
            return true;
    return false;
}
