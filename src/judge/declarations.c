#include "judge/declarations.h"

#include "contract/section.h"
#include "results/baseline.h"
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
    setting version, accept, build, benchmarks, gates;
    base_settings base;
} file_settings;

typedef struct {
    setting subject, kind, reason, always;
} entry_settings;

typedef struct {
    setting command, harness, contract, environment, filter, exclude;
} benchmark_settings;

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
    {KEY(file_settings, build, KEY_TEXT)},
    {KEY(file_settings, benchmarks, KEY_TABLE)},
    {KEY(file_settings, gates, KEY_PATH)},
    {0},
};

static const key benchmark_keys[] = {
    {KEY(benchmark_settings, command, KEY_COMMAND), .required = true},
    {KEY(benchmark_settings, harness, KEY_TEXT)},
    {KEY(benchmark_settings, contract, KEY_PATH)},
    {KEY(benchmark_settings, environment, KEY_COMMAND)},
    {KEY(benchmark_settings, filter, KEY_TEXTS)},
    {KEY(benchmark_settings, exclude, KEY_TEXTS)},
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

static bool read_benchmark(const section_reader *reader, const yaml_member *member,
                           declarations *self)
{
    pool *memory = reader->memory;
    const char *name = member->key->text;
    benchmark_settings given = {0};
    if (!baseline_check_name(name, "a benchmark's name", reader->error))
        return FAIL_AT(reader->error, member->key->at, "%s", reader->error->text);
    if (!section_read(reader, benchmark_keys, member->value,
                      pool_format(memory, "the benchmark '%s'", name), &given))
        return false;
    const setting *lists[] = {&given.command, &given.environment, &given.filter, &given.exclude};
    for (size_t i = 0; i < COUNT(lists); i++)
        EACH (word, lists[i]->list)
            if (!**word || strchr(*word, '\n'))
                return FAIL_AT(reader->error, lists[i]->at,
                               "an item can't be empty or hold a line break; put it in a script");
    if (!given.command.list.count)
        return FAIL_AT(reader->error, given.command.at, "the command is empty");
    EACH (variable, given.environment.list)
        if (!strspn(*variable, NAME_LETTERS) || (*variable)[strspn(*variable, NAME_LETTERS)] != '=')
            return FAIL_AT(reader->error, given.environment.at, "'%s' is not KEY=value", *variable);
    PUSH(memory, self->benchmarks,
         (declared_benchmark){
             name,
             given.harness.given ? text_lower(text_trim(memory, given.harness.text)) : "command",
             given.contract.given ? given.contract.text : NULL, given.command.list,
             given.environment.list, given.filter.list, given.exclude.list});
    return true;
}

static bool read_own_build(const section_reader *reader, const file_settings *given,
                           declarations *self)
{
    const setting *listed = given->benchmarks.given ? &given->benchmarks : &given->gates;
    if (listed->given && !given->build.given)
        return FAIL_AT(reader->error, listed->at,
                       "this needs `build`, the shell line that builds the project; a CMake "
                       "project lists its benchmarks and gates in CMakeLists.txt");
    if (given->build.given && !listed->given)
        return FAIL_AT(reader->error, given->build.at, "`build` needs `benchmarks` or `gates`");
    self->build = given->build.given ? given->build.text : NULL;
    self->gates = given->gates.given ? given->gates.text : NULL;
    if (given->benchmarks.given)
        EACH (member, given->benchmarks.item->members)
            if (!read_benchmark(reader, member, self))
                return false;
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
        !read_globs(&reader, &given.base.own, &self->own) || !read_own_build(&reader, &given, self))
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
