#include "project/copies.h"

#include "project/code.h"
#include "project/records.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A line for each copy: its need, and the size, time, hash and path of its original. */
#define LIST_FILE "copies"

typedef struct {
    copy_need need;
    int64_t size, written_ns;
    uint64_t hash; /* of a copy for the build */
    const char *original;
} copy;

typedef LIST(copy) copy_list;

static copy_list list_of(pool *memory, const char *folder)
{
    copy_list all = {0};
    const char *text = folder ? file_text(memory, path_join(memory, folder, LIST_FILE)) : NULL;
    strings lines = text_split(memory, text ? text : "", "\n");
    EACH (line, lines) {
        char *rest = NULL;
        copy read = {.need = (copy_need)strtol(*line, &rest, 10)};
        read.size = strtoll(rest, &rest, 10);
        read.written_ns = strtoll(rest, &rest, 10);
        read.hash = strtoull(rest, &rest, 16);
        read.original = rest + (*rest == ' ');
        PUSH(memory, all, read);
    }
    return all;
}

static bool add_to_list(const other_build *build, copy made, fault *error)
{
    const char *path = path_join(build->current->memory, build->folder, LIST_FILE);
    FILE *out = fopen(path, "ae");
    if (out)
        fprintf(out, "%d %" PRId64 " %" PRId64 " %" PRIx64 " %s\n", (int)made.need, made.size,
                made.written_ns, made.hash, made.original);
    return (out && fclose(out) == 0) || FAIL_IN(error, path, "cannot write: %s", strerror(errno));
}

static bool is_listed(pool *memory, const char *folder, const char *path)
{
    copy_list all = list_of(memory, folder);
    EACH (each, all)
        if (text_is(each->original, path))
            return true;
    return false;
}

static bool make_copy(copier *self, const char *path, const char *own)
{
    file_state state = contents_state(path);
    copy made = {self->need, state.size, state.written_ns, HASH_START, path};
    if (self->need != COPY_FOR_RUN)
        contents_hash_quickly(path, &made.hash);
    self->count++;
    /* The line goes first, so that a copy which is cut short is taken back by the next run. */
    return add_to_list(self->build, made, self->error) &&
           (state.size < 0 ? file_remove(own, self->error)
                           : file_copy(path, own, self->error) &&
                                 file_set_time(own, state.written_ns, self->error));
}

static bool is_output(const other_build *build, const char *path)
{
    const char *built = path_inside(path, build->from.build);
    /* Make reads the lists of headers that an earlier build has left, if there are any. */
    return trees_is_of_git(path_inside(path, build->from.source)) ||
           (built && (text_starts(built, "CMakeFiles/") || strstr(built, "/CMakeFiles/"))) ||
           (build->current->has_own_build && text_ends(path, ".d") && !folder_exists(path)) ||
           strings_have(STRINGS("CMakeCache.txt", "CMakeFiles", BASE_FOLDER, "myelin-results",
                                OWN_RECORDS, "__pycache__", ".git", DECLARATIONS_FILE),
                        path_name(path)) ||
           (!file_same(path, build->from.source) && !file_same(path, build->from.build) &&
            file_exists(path_join(build->current->memory, path, "CMakeCache.txt")));
}

/* A submodule, or a repository that git does not track, is listed without its files. */
static bool is_under_one_of(pool *memory, const names *all, const char *name)
{
    for (; name && *name && !text_is(name, "."); name = path_folder(memory, name))
        if (names_get(all, name))
            return true;
    return false;
}

static bool load_names(copier *self)
{
    pool *memory = self->build->current->memory;
    strings loose = {0};
    if (self->changed)
        return true;
    if (!git_untracked(&self->build->git, false, &loose, self->error))
        return false;
    copy_list all = list_of(memory, self->build->folder);
    names *given = names_new(memory);
    EACH (each, all)
        names_add(given, each->original, each);
    self->given = given;
    self->changed = names_of(memory, self->build->changed);
    self->loose = names_of(memory, loose);
    return true;
}

static bool is_withheld(const copier *self, const char *path)
{
    const other_build *build = self->build;
    pool *memory = build->current->memory;
    const char *name = path_inside(path, build->from.source);
    /* Nothing says when a project's own line first ran. A copy for its build is a doubt anyway. */
    bool is_made = build->current->has_own_build
                       ? self->need == COPY_FOR_RUN || code_is_binary(path) || text_ends(path, ".a")
                       : contents_state(path).written_ns >= build->current->born_ns,
         is_code = code_is(path) && !text_ends(path, "Presets.json");
    if (declarations_cover(memory, build->current->declared.shared, name))
        return false;
    if (self->only_shared || declarations_cover(memory, build->current->declared.own, name))
        return true;
    if (is_under_one_of(memory, self->changed, name))
        return is_code || self->need != COPY_FOR_RUN || self->withholds_changes;
    if (is_made && self->need != COPY_FOR_RUN && text_is(build->from.source, build->from.build))
        return true;
    if (!is_code || build->is_current || (!is_made && !is_under_one_of(memory, self->loose, name)))
        return false;
    /* With today's benchmark laid over it, a commit gets no code that it did not need without. */
    return self->need != COPY_FOR_FAILED_BUILD ||
           (build->overlay && !is_listed(memory, path_folder(memory, build->folder), path));
}

static bool give_folder(copier *self, const char *path, const char *own);

static bool give(copier *self, const char *path, const char *own)
{
    pool *memory = self->build->current->memory;
    struct stat info, there;
    if (stat(path, &info) != 0 || is_output(self->build, path))
        return true;
    bool is_free = lstat(own, &there) != 0;
    if (S_ISDIR(info.st_mode)) {
        /* A link to a folder above itself has no end. */
        const char *real = path_real(memory, path),
                   *above = path_real(memory, path_folder(memory, path));
        return (!is_free && !S_ISDIR(there.st_mode)) || !real || !above ||
               path_inside(above, real) || give_folder(self, path, own);
    }
    return !is_free || !S_ISREG(info.st_mode) ||
           (load_names(self) && (names_get(self->given, path) || is_withheld(self, path) ||
                                 make_copy(self, path, own)));
}

static bool give_folder(copier *self, const char *path, const char *own)
{
    pool *memory = self->build->current->memory;
    strings entries = folder_entries(memory, path);
    EACH (entry, entries)
        if (!give(self, *entry, path_join(memory, own, path_name(*entry))))
            return false;
    /* To a build, a folder that only the change has must not seem to be there. */
    if (folder_exists(own) || (entries.count && self->need != COPY_FOR_RUN))
        return true;
    self->count++;
    return folder_make(own, self->error);
}

bool copies_give(copier *self, const char *path)
{
    return give(self, path, trees_own_path(self->build, path));
}

/* What the user has in place of the commit's `path`, or null. A search of the commit's empty prefix
 * goes on in the user's, so that is copied only when nothing else will do. */
static const char *original_of(const copier *self, const char *path)
{
    const other_build *build = self->build;
    mapped_path mapped;
    if (trees_map(build, path, &mapped) && mapped.is_own)
        /* Conan leaves presets in the build folder, which those of the checkout include. */
        return !mapped.is_built || self->need == COPY_FOR_RUN || text_ends(path, "Presets.json")
                   ? mapped.current
                   : NULL;
    const char *inside = build->prefix ? path_inside(path, build->own_prefix) : NULL;
    return inside && *inside && self->need != COPY_FOR_BUILD
               ? path_join(build->current->memory, build->prefix, inside)
               : NULL;
}

/* A listing does not say which files were wanted, so it gets those that lie in the folder itself,
 * and an empty folder for each other that it can then list in turn. */
static bool give_listing(copier *self, const char *folder, const char *own)
{
    pool *memory = self->build->current->memory;
    strings entries = folder_entries(memory, folder);
    EACH (entry, entries) {
        const char *inner = path_join(memory, own, path_name(*entry));
        if (!folder_exists(*entry) && !give(self, *entry, inner))
            return false;
        if (self->need != COPY_FOR_RUN || !folder_exists(*entry) || file_exists(inner) ||
            is_output(self->build, *entry))
            continue;
        self->count++;
        if (!folder_make(inner, self->error))
            return false;
    }
    return true;
}

bool copies_give_missing(copier *self, file_uses uses)
{
    EACH (use, uses) {
        const char *original = original_of(self, use->path);
        /* Make asks about each of its targets, and today's must never stand in for one. */
        if (!original || (self->has_failed && self->build->current->has_own_build &&
                          use->kind != USE_READ && use->kind != USE_EXECUTE))
            continue;
        bool is_missing = !file_exists(use->path),
             is_listed_whole =
                 use->kind == USE_LIST && (self->need != COPY_FOR_BUILD || self->build->is_current);
        if (is_missing ? !give(self, original, use->path)
                       : is_listed_whole && !give_listing(self, original, use->path))
            return false;
    }
    return true;
}

bool copies_replace(copier *self, const char *path)
{
    return make_copy(self, path, trees_own_path(self->build, path));
}

bool copies_carry_over(other_build *build, bool (*remake)(other_build *, fault *), fault *error)
{
    copy_list all = list_of(build->current->memory, build->folder);
    bool is_done = remake(build, error);
    EACH (each, all)
        is_done = is_done &&
                  (copies_has(build, each->original) ||
                   copies_replace(&(copier){build, each->need, .error = error}, each->original));
    return is_done;
}

static bool is_up_to_date(const copy *made, const char *own)
{
    file_state now = contents_state(made->original);
    uint64_t hash = HASH_START;
    if (made->need == COPY_FOR_RUN)
        return now.size == made->size && now.written_ns == made->written_ns &&
               contents_state(own).written_ns == made->written_ns;
    /* A CI cache brings the copy to a checkout whose files all have new times. */
    return now.size == made->size &&
           (now.written_ns == made->written_ns ||
            (contents_hash_quickly(made->original, &hash) && hash == made->hash));
}

static bool is_overwritten(const copy *made, const char *own)
{
    return contents_state(own).written_ns != made->written_ns;
}

bool copies_refresh(const other_build *build)
{
    pool *memory = build->current->memory;
    copy_list all = list_of(memory, build->folder), kept = {0};
    fault unwritable; /* then the commit is exported again, which reports it */
    EACH (each, all) {
        const char *own = trees_own_path(build, each->original);
        if (is_up_to_date(each, own) || (each->need != COPY_FOR_RUN && is_overwritten(each, own))) {
            PUSH(memory, kept, *each);
            continue;
        }
        if (text_is(own, each->original) || each->need != COPY_FOR_RUN ||
            !file_remove(own, &unwritable))
            return false;
        git_restore(memory, own);
    }
    if (kept.count == all.count)
        return true;
    bool is_written = file_remove(path_join(memory, build->folder, LIST_FILE), &unwritable);
    EACH (each, kept)
        is_written = is_written && add_to_list(build, *each, &unwritable);
    return is_written;
}

strings copies_built_from(const other_build *build)
{
    pool *memory = build->current->memory;
    copy_list all = list_of(memory, build->folder);
    strings originals = {0};
    EACH (each, all) {
        const char *own = trees_own_path(build, each->original);
        if (each->need != COPY_FOR_RUN && !is_overwritten(each, own))
            PUSH(memory, originals, each->original);
    }
    return originals;
}

bool copies_has(const other_build *build, const char *path)
{
    return is_listed(build->current->memory, build->folder, path);
}

int64_t copies_changed_ns(const other_build *build)
{
    return build->folder
               ? contents_state(path_join(build->current->memory, build->folder, LIST_FILE))
                     .written_ns
               : -1;
}

strings copies_originals(const other_build *build)
{
    copy_list all = list_of(build->current->memory, build->folder);
    strings originals = {0};
    EACH (each, all)
        PUSH(build->current->memory, originals, each->original);
    return originals;
}
