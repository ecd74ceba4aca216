#include "project/definitions.h"

#include "util/paths.h"
#include "util/text.h"

#include <string.h>

/* A line of flags is like "program C: -DA=1 -O2", and a value may hold spaces. */
static strings definitions_in(pool *memory, const cJSON *built)
{
    strings lines = json_strings(memory, json_get(json_get(built, "toolchain"), "flags")),
            found = {0};
    EACH (line, lines) {
        for (const char *at = *line; text_starts(*line, "program ") && (at = strstr(at, " -D"));) {
            const char *end = strstr(at += strlen(" -D"), " -");
            PUSH(memory, found, pool_slice(memory, at, end ? (size_t)(end - at) : strlen(at)));
        }
    }
    strings_sort_unique(&found);
    return found;
}

static const char *name_of(pool *memory, const char *definition)
{
    return pool_slice(memory, definition, strcspn(definition, "=("));
}

definitions_change definitions_compare(const other_build *base, const cJSON *old,
                                       const cJSON *current)
{
    pool *memory = base->current->memory;
    definitions_change found = {0};
    if (!old || !current)
        return found;
    strings before = definitions_in(memory, old), now = definitions_in(memory, current),
            passed = {0};
    EACH (each, before) {
        if (base->prefix)
            *each = text_replace(memory, *each, base->own_prefix, base->prefix);
        /* A commit's id differs in every change, and sets no work. */
        if (base->commit && strstr(*each, pool_slice(memory, base->commit, 7)))
            PUSH(memory, passed, name_of(memory, *each));
    }
    const strings sides[] = {before, now};
    for (size_t i = 0; i < COUNT(sides); i++) {
        EACH (each, sides[i]) {
            if (strings_have(sides[!i], *each) || strings_have(passed, name_of(memory, *each)))
                continue;
            PUSH(memory, found.names, pool_format(memory, "-D%s", name_of(memory, *each)));
            found.alters_old |= i == 0;
            if (i == 1)
                PUSH(memory, found.today, *each);
        }
    }
    strings_sort_unique(&found.names);
    return found;
}

const char *definitions_header(const other_build *tree, definitions_change change)
{
    pool *memory = tree->current->memory;
    const char *source =
        path_normal(memory, path_join(memory, tree->trees.source, tree->git.prefix));
    text_builder builder;
    FILE *out = text_open(&builder);
    EACH (name, change.names)
        fprintf(out, "#undef %s\n", *name + strlen("-D"));
    EACH (each, change.today) {
        const char *equals = strchr(*each, '='),
                   *value = text_replace(
                       memory, text_replace(memory, equals ? equals + 1 : "1", "<source>", source),
                       "<build>", tree->trees.build);
        fprintf(out, "#define %.*s %s\n", (int)strcspn(*each, "="), *each, value);
    }
    return text_close(memory, &builder);
}
