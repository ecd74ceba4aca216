#include "history/runs.h"

#include "util/names.h"
#include "util/text.h"

#include <string.h>

enum { NAMED_DAMAGE = 5 };

typedef struct {
    pool *memory;
    strings paths;
    names *names_at;
    run_records *runs;
    strings damage;
} loader;

static bool read_file(loader *self, const char *path, buffer content, fault *error)
{
    if (!content.bytes)
        return record_is_sound(self->memory, path, content, error);
    if (text_starts(path, NAMES_FOLDER)) {
        figures *found = pool_alloc(self->memory, 1, sizeof *found);
        return record_read_names(self->memory, path, content, found, error) &&
               names_add(self->names_at, path, found);
    }
    run_record run;
    if (!record_read(self->memory, path, content, &run, error))
        return false;
    const figures *found = names_get(self->names_at, run.names_path);
    if (!found || found->count != run.values.count)
        return FAIL_IN(error, path, "its values don't have their names in %s", run.names_path);
    run.names = *found;
    PUSH(self->memory, *self->runs, run);
    return true;
}

static void visit(void *context, size_t index, buffer content)
{
    loader *self = context;
    fault why;
    if (!read_file(self, self->paths.at[index], content, &why))
        PUSH(self->memory, self->damage, pool_copy(self->memory, why.text));
}

bool runs_load(const history_store *store, run_records *runs, strings *warnings, fault *error)
{
    pool *memory = store->memory;
    loader self = {.memory = memory, .names_at = names_new(memory), .runs = runs};
    const char *tip = store_tip(store, error);
    strings entries = {0}, ids = {0};
    /* The names come first, as git sorts them. */
    if (!tip || (*tip && !git_list(memory, store->folder,
                                   STRINGS("ls-tree", "-r", "-z", "--full-tree", tip, NAMES_FOLDER,
                                           RUNS_FOLDER),
                                   &entries, error)))
        return false;
    EACH (entry, entries) {
        /* "<mode> <type> <id>\t<path>" */
        PUSH(memory, self.paths, strchr(*entry, '\t') + 1);
        PUSH(memory, ids, text_split(memory, *entry, " \t").at[2]);
    }
    if (!store_read(store, ids, visit, &self, error))
        return false;
    if (self.damage.count)
        PUSH(memory, *warnings,
             pool_format(memory,
                         "%zu file%s of " HISTORY_REF
                         " can't be read, and only %s left out: %s. To "
                         "mend a damaged one, add its result again, or run `myelin history add "
                         "--push REMOTE` in a clone that has it whole",
                         self.damage.count, plural(self.damage.count),
                         self.damage.count > 1 ? "those are" : "that is",
                         text_some(memory, self.damage, NAMED_DAMAGE)));
    return true;
}
