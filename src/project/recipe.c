#include "project/recipe.h"

#include "results/flags.h"
#include "util/contents.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

#define COMMANDS_FILE "compile_commands.json"

/* Each file's path, alone and with each of its flags after a line break. Paths and strings in a
 * flag are left out, since folders, dates and branch names differ between any two builds. */
static strings facts_of(const other_build *copy, tree_pair trees)
{
    pool *memory = copy->current->memory;
    fault absent; /* a project may compile nothing */
    strings facts = {0};
    const cJSON *commands =
        json_load(memory, path_join(memory, trees.build, COMMANDS_FILE), &absent);
    JSON_EACH (entry, commands) {
        const char *file = json_text(entry, "file"), *command = json_text(entry, "command");
        if (!file || !command)
            continue;
        mapped_path mapped;
        file = trees_map(copy, path_normal(memory, file), &mapped) ? mapped.current
                                                                   : path_normal(memory, file);
        PUSH(memory, facts, file);
        strings flags = flags_effective(memory, flags_split(memory, command),
                                        (build_folders){trees.source, trees.build});
        EACH (flag, flags)
            PUSH(memory, facts,
                 pool_format(memory, "%s\n%.*s", file, (int)strcspn(*flag, "\"</"), *flag));
    }
    return facts;
}

uint64_t recipe_hash(const current_build *current)
{
    uint64_t hash = HASH_START;
    contents_hash(path_join(current->memory, current->folder, COMMANDS_FILE), &hash);
    return hash;
}

static const char *first_lacking(pool *memory, strings wanted, strings among)
{
    const names *known = names_of(memory, among);
    EACH (fact, wanted)
        if (!names_get(known, *fact))
            return *fact;
    return NULL;
}

const char *recipe_difference(const other_build *copy)
{
    pool *memory = copy->current->memory;
    strings own = facts_of(copy, copy->trees), current = facts_of(copy, copy->from);
    const char *lost = first_lacking(memory, current, own),
               *fact = lost ? lost : first_lacking(memory, own, current);
    if (!fact)
        return NULL;
    const char *flag = strchr(fact, '\n'),
               *file =
                   trees_names(copy, STRINGS(pool_slice(memory, fact, strcspn(fact, "\n")))).at[0];
    return flag ? pool_format(memory, "compiles %s with another choice of %.*s", file,
                              (int)strcspn(flag + 1, "="), flag + 1)
                : pool_format(memory, "%s %s", lost ? "does not compile" : "also compiles", file);
}
