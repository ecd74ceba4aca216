#include "project/donor.h"

#include "util/contents.h"
#include "util/folders.h"
#include "util/globs.h"
#include "util/paths.h"
#include "util/text.h"

const char *offers_folder(const other_build *commit)
{
    return path_join(commit->current->memory, commit->folder, "offers");
}

const char *donor_as_own(const donor *self, const char *text)
{
    const other_build *commit = self->commit;
    const char *own = cache_replace_trees(self->memory, text, self->trees, commit->trees);
    EACH (path, self->staying)
        own = text_replace(self->memory, own,
                           cache_replace_trees(self->memory, *path, commit->from, commit->trees),
                           *path);
    return own;
}

donor donor_open(const other_build *commit, tree_pair trees, strings changed)
{
    pool *memory = commit->current->memory;
    donor self = {commit, memory, *commit->current, trees, .inputs = names_new(memory)};
    self.build.folder = trees.build;
    cmake_cache settings = {0};
    fault unreadable; /* then fewer commands match */
    cache_load(memory, commit->trees.build, &settings, &unreadable);
    EACH (entry, settings) {
        mapped_path mapped;
        if (*entry->value == '/' && trees_map(commit, entry->value, &mapped) && !mapped.is_own)
            PUSH(memory, self.staying, entry->value);
    }
    EACH (name, changed) {
        const char *its = path_join(memory, trees.source, *name),
                   *own = path_join(memory, commit->trees.source, *name);
        /* A submodule may hold any change. */
        self.has_other_files |= file_exists(its) != file_exists(own) || folder_exists(own);
        self.has_other_presets |=
            glob_matches("*reset*.json", *name) && file_exists(own) && !contents_equal(its, own);
    }
    return self;
}
