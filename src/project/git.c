#include "project/git.h"

#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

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
    return tags && folder_make(folder, error) &&
           git_text(memory, folder, STRINGS("init", "--quiet", "--template=", format), error) &&
           file_write(path_join(memory, inner, "objects/info/alternates"),
                      pool_format(memory, "%s/objects\n", store), error) &&
           (!shallow || file_write(path_join(memory, inner, "shallow"), shallow, error)) &&
           (!*tags || file_write(path_join(memory, inner, "packed-refs"),
                                 pool_format(memory, "%s\n", tags), error)) &&
           git_text(memory, folder, STRINGS("update-ref", "--no-deref", "HEAD", commit), error);
}

/* `at` is a working tree, or the git folder of a submodule that is no longer checked out. */
static bool export_from(pool *memory, const char *at, const char *commit, const char *folder,
                        fault *error);

static bool export_submodule(pool *memory, const char *at, const char *store, const char *entry,
                             const char *folder, fault *error)
{
    /* "160000 commit <id>\t<path>" */
    const char *path = strchr(entry, '\t') + 1, *id = text_split(memory, entry, " \t").at[2];
    const char *inner = path_join(memory, at, path),
               *kept = pool_format(memory, "%s/modules/%s", store, path);
    if (!file_exists(path_join(memory, inner, ".git")))
        inner = kept;
    /* One that was never initialised is not part of the current build either. */
    if (!folder_exists(inner))
        return true;
    if (!git_text(memory, inner, STRINGS("--work-tree=.", "cat-file", "-e", id), error))
        return FAIL(
            error,
            "the submodule %s lacks the base's commit %.12s; run `git -C %s fetch origin %s`", path,
            id, path, id);
    return export_from(memory, inner, id, path_join(memory, folder, path), error);
}

/* Through an index of the export's own. Unlike `git archive`, this ignores export-ignore. */
static bool export_from(pool *memory, const char *at, const char *commit, const char *folder,
                        fault *error)
{
    bool has_tree = file_exists(path_join(memory, at, ".git"));
    const char *common =
        has_tree ? git_text(memory, at, STRINGS("rev-parse", "--git-common-dir"), error) : ".";
    if (!common)
        return false;
    const char *store = path_join(memory, at, common),
               *index = path_join(memory, folder, ".git/index");
    const char *source = pool_format(memory, "--git-dir=%s", store),
               *tree = pool_format(memory, "--work-tree=%s", folder);
    git_call read = {folder,
                     STRINGS(source, tree, "-c", "core.sparseCheckout=false", "-c",
                             "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "read-tree",
                             commit),
                     .index = index},
             write = {folder,
                      STRINGS(source, tree, "-c", "core.fsmonitor=false", "-c",
                              "core.hooksPath=/dev/null", "checkout-index", "--all", "--force",
                              "--index"),
                      .index = index};
    buffer output;
    if (!make_repository(memory, store, commit, folder, error) ||
        !git_run(memory, read, &output, error) || !git_run(memory, write, &output, error))
        return false;
    strings entries = {0};
    if (!git_list(memory, folder, STRINGS("ls-tree", "-r", "-z", commit), &entries, error))
        return false;
    EACH (entry, entries)
        if (text_starts(*entry, "160000 ") &&
            !export_submodule(memory, at, store, *entry, folder, error))
            return false;
    return true;
}

bool git_export(const repository *self, const char *commit, const char *folder, fault *error)
{
    folder_remove(folder);
    return export_from(self->memory, self->top, commit, folder, error);
}

void git_restore(pool *memory, const char *path)
{
    fault untracked;
    git_text(memory, path_folder(memory, path),
             STRINGS("checkout-index", "--force", "--", path_name(path)), &untracked);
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
