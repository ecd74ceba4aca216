#include "project/git.h"

#include "project/git_lfs.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

/* In an export: a line for each of the user's files that shaped it, with its form and its path. */
#define FOLLOWED_FILE ".git/myelin-followed"

/* For the git commands of a commit's own build. */
#define NO_HOOKS_CONFIG                                                                            \
    "[core]\nhooksPath = /dev/null\nfsmonitor =\n"                                                 \
    "[hook \"post-index-change\"]\nenabled = false\n"                                              \
    "[hook \"reference-transaction\"]\nenabled = false\n"

bool git_cmake_files(pool *memory, const char *top, strings *files, fault *error)
{
    return git_list(memory, top, STRINGS("ls-files", "-z", "--", "*CMakeLists.txt", "*.cmake"),
                    files, error);
}

bool git_changed_files(const repository *self, const char *commit, strings *changed, fault *error)
{
    strings_append(self->memory, changed,
                   text_is(commit, self->compared) ? self->changed : self->edited);
    return text_is(commit, self->head) || text_is(commit, self->compared) ||
           git_list(self->memory, self->top,
                    STRINGS("diff-tree", "-r", "-z", "--name-only", commit, "HEAD"), changed,
                    error);
}

bool git_untracked(const repository *self, bool with_ignored, strings *names, fault *error)
{
    size_t first = names->count;
    if (!git_list(self->memory, self->top,
                  STRINGS("ls-files", "-z", "--others",
                          with_ignored ? "--directory" : "--exclude-standard"),
                  names, error))
        return false;
    for (size_t i = first; i < names->count; i++)
        if (text_ends(names->at[i], "/"))
            names->at[i] = pool_slice(self->memory, names->at[i], strlen(names->at[i]) - 1);
    return true;
}

const char *git_messages(pool *memory, const char *folder, const char *from, const char *to,
                         fault *error)
{
    return git_text(memory, folder,
                    STRINGS("log", "--no-show-signature", "--format=%B", "--end-of-options",
                            pool_format(memory, "%s..%s", from, to), "--"),
                    error);
}

/* `git status` leaves the index alone when asked to, which `git diff` does not. */
bool git_open(pool *memory, const char *source, repository *self, fault *error)
{
    *self = (repository){.memory = memory};
    const char *answer = git_text(
        memory, source,
        STRINGS("rev-parse", "HEAD", "--is-shallow-repository", "--show-toplevel", "--show-prefix"),
        error);
    strings lines = text_split(memory, answer ? answer : "", "\n");
    if (lines.count < 3)
        return answer && FAIL_IN(error, source, "is not in a working tree");
    *self = (repository){memory, lines.at[2], lines.count > 3 ? lines.at[3] : "", lines.at[0],
                         .is_shallow = text_is(lines.at[1], "true")};
    if (!git_list(memory, self->top,
                  STRINGS("status", "--porcelain", "-z", "--no-renames", "--untracked-files=no"),
                  &self->edited, error))
        return false;
    EACH (line, self->edited)
        *line += strlen("XY ");
    return true;
}

const char *git_commit(const repository *self, const char *name, fault *error)
{
    const char *id = git_text(self->memory, self->top,
                              STRINGS("rev-parse", "--verify", "--quiet", "--end-of-options",
                                      pool_format(self->memory, "%s^{commit}", name)),
                              error);
    if (!id)
        fault_set(error, (place){0},
                  "'%s' is neither a CMake build folder nor a revision that git knows; %s", name,
                  self->is_shallow ? "this clone is shallow, so " FETCH_ADVICE
                                   : "check its spelling, or run `git fetch`");
    return id;
}

const char *git_merge_base(const repository *self, const char *name, fault *error)
{
    const char *tip = git_commit(self, name, error),
               *id = tip ? git_text(self->memory, self->top, STRINGS("merge-base", "HEAD", tip),
                                    error)
                         : NULL;
    if (tip && !id)
        fault_set(error, (place){0}, "HEAD and '%s' have no common commit%s", name,
                  self->is_shallow ? " in this shallow clone; " FETCH_ADVICE
                                   : "; name a branch that this one came from");
    return id;
}

/* A repository of its own lets the base's `git describe` work, and keeps whatever else its build
 * does with git away from the user's. */
static bool make_repository(pool *memory, const char *store, const char *commit, const char *folder,
                            fault *error)
{
    const char *inner = path_join(memory, folder, ".git"),
               *shallow = file_text(memory, path_join(memory, store, "shallow"));
    const char *tags = git_text(memory, store,
                                STRINGS("--git-dir=.", "--work-tree=.", "for-each-ref",
                                        "--format=%(objectname) %(refname)", "refs/tags"),
                                error);
    const char *format = strlen(commit) > 40 ? "--object-format=sha256" : "--object-format=sha1";
    if (!tags || !folder_make(folder, error) ||
        !git_text(memory, folder, STRINGS("init", "--quiet", "--template=", format), error))
        return false;
    const char *config = path_join(memory, inner, "config");
    buffer initial;
    return file_read(memory, config, MIB, &initial, error) &&
           file_write(config, pool_format(memory, "%s" NO_HOOKS_CONFIG, initial.bytes), error) &&
           file_write(path_join(memory, inner, "objects/info/alternates"),
                      pool_format(memory, "%s/objects\n", store), error) &&
           (!shallow || file_write(path_join(memory, inner, "shallow"), shallow, error)) &&
           (!*tags || file_write(path_join(memory, inner, "packed-refs"),
                                 pool_format(memory, "%s\n", tags), error)) &&
           git_text(memory, folder, STRINGS("update-ref", "--no-deref", "HEAD", commit), error);
}

typedef struct {
    pool *memory;
    const char *today; /* the user's checkout of this repository */
    const char *at; /* the same, or the git folder of a submodule that is no longer checked out */
    const char *commit, *folder;
    strings *followed;
} exporter;

static bool export_from(const exporter *self, fault *error);

static bool export_submodule(const exporter *outer, const char *store, const char *path,
                             const char *id, fault *error)
{
    pool *memory = outer->memory;
    const char *today = path_join(memory, outer->today, path);
    exporter inner = {memory,         today, today, id, path_join(memory, outer->folder, path),
                      outer->followed};
    if (!file_exists(path_join(memory, today, ".git")))
        inner.at = pool_format(memory, "%s/modules/%s", store, path);
    /* One that was never initialised is not part of the current build either. */
    if (!folder_exists(inner.at))
        return true;
    if (!git_text(memory, inner.at, STRINGS("--work-tree=.", "cat-file", "-e", id), error))
        return FAIL(
            error,
            "the submodule %s lacks the base's commit %.12s; run `git -C %s fetch origin %s`", path,
            id, path, id);
    return export_from(&inner, error);
}

/* The user's repository does the writing, through an index of the export's own, so its filters and
 * sparse patterns hold. Unlike `git archive`, this ignores export-ignore, and unlike `git
 * checkout-index` it downloads all that a partial clone lacks at once. */
static bool export_from(const exporter *self, fault *error)
{
    pool *memory = self->memory;
    const char *folder = self->folder,
               *answer =
                   text_is(self->at, self->today)
                       ? git_text(memory, self->at,
                                  STRINGS("rev-parse", "--git-dir", "--git-common-dir"), error)
                       : ".\n.";
    strings places = text_split(memory, answer ? answer : "", "\n"), entries = {0};
    if (places.count != 2)
        return answer && FAIL_IN(error, self->at, "its git folder has a line break in its path");
    const char *store = path_join(memory, self->at, places.at[1]);
    git_call call = {
        folder,
        STRINGS(pool_format(memory, "--git-dir=%s", path_join(memory, self->at, places.at[0])),
                pool_format(memory, "--work-tree=%s", folder), "-c", "index.sparse=false"),
        .index = path_join(memory, folder, ".git/index")};
    strings write = STRINGS(LFS_POINTERS, "read-tree", "--reset", "-u", "--no-recurse-submodules",
                            self->commit);
    buffer output;
    if (!make_repository(memory, store, self->commit, folder, error) ||
        !git_run(memory, git_with(memory, call, write), &output, error) ||
        !git_list(memory, folder, STRINGS("ls-files", "-z", "-t", "--stage"), &entries, error))
        return false;
    lfs_export large = {memory, self->commit, self->today, store, .call = call};
    EACH (entry, entries) {
        /* "<S if sparse> <mode> <id> <stage>\t<path>" */
        const char *path = strchr(*entry, '\t') + 1;
        if (**entry == 'S')
            PUSH(memory, *self->followed, path_join(memory, self->today, path));
        else if (!text_starts(*entry + 2, "160000 "))
            PUSH(memory, large.files, path);
        else if (!export_submodule(self, store, path, text_split(memory, *entry, " ").at[2], error))
            return false;
    }
    return lfs_follow_today(&large, self->followed, error);
}

bool git_export(const repository *self, const char *commit, const char *folder, fault *error)
{
    pool *memory = self->memory;
    strings followed = {0};
    folder_remove(folder);
    if (!export_from(&(exporter){memory, self->top, self->top, commit, folder, &followed}, error))
        return false;
    EACH (path, followed)
        *path = pool_format(memory, "%c%s\n", lfs_form(memory, *path), *path);
    return file_write(path_join(memory, folder, FOLLOWED_FILE), text_join(memory, followed, ""),
                      error);
}

bool git_export_is_current(pool *memory, const char *folder)
{
    buffer content;
    fault unreadable;
    if (!file_read(memory, path_join(memory, folder, FOLLOWED_FILE), 1024 * MIB, &content,
                   &unreadable))
        return false;
    strings lines = text_split(memory, content.bytes, "\n");
    EACH (line, lines)
        if ((char)lfs_form(memory, *line + 1) != **line)
            return false;
    return true;
}

void git_restore(pool *memory, const char *path)
{
    fault untracked;
    const char *folder = path_folder(memory, path),
               *top = git_text(memory, folder, STRINGS("rev-parse", "--show-toplevel"), &untracked),
               *real = path_real(memory, folder),
               *name =
                   top && real ? path_inside(path_join(memory, real, path_name(path)), top) : NULL;
    if (!name)
        return;
    git_call call = {top, .arguments = lfs_was_filled(memory, top, name) ? STRINGS(LFS_CONTENT)
                                                                         : STRINGS(LFS_POINTERS)};
    buffer output;
    git_run(memory, git_with(memory, call, STRINGS("checkout-index", "--force", "--", name)),
            &output, &untracked);
}

const char *git_submodule_left_behind(const repository *self, const char *commit)
{
    pool *memory = self->memory;
    fault none; /* either commit may lack it */
    EACH (name, self->edited) {
        const char *folder = path_join(memory, self->top, *name);
        if (!file_exists(path_join(memory, folder, ".git")))
            continue;
        const char *there = git_text(memory, folder, STRINGS("rev-parse", "HEAD"), &none),
                   *old = git_text(
                       memory, self->top,
                       STRINGS("rev-parse", pool_format(memory, "%s:%s", commit, *name)), &none),
                   *now =
                       git_text(memory, self->top,
                                STRINGS("rev-parse", pool_format(memory, "HEAD:%s", *name)), &none);
        if (now && text_is(there, old) && !text_is(there, now))
            return *name;
    }
    return NULL;
}
