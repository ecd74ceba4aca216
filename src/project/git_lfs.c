#include "project/git_lfs.h"

#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>
#include <sys/stat.h>

#define FILLED_FILE ".git/myelin-filled" /* a quoted name on each line */

enum { LONGEST_POINTER = 1024, ID_LENGTH = 64 };

/* The id of the content that `path` points to, or null if it is no pointer. */
static const char *pointed_id(pool *memory, const char *path)
{
    struct stat info;
    bool is_short =
        lstat(path, &info) == 0 && S_ISREG(info.st_mode) && info.st_size <= LONGEST_POINTER;
    const char *text = is_short ? file_text(memory, path) : NULL, *key = "\noid sha256:",
               *line = text && text_starts(text, "version https://") ? strstr(text, key) : NULL;
    return line && strspn(line + strlen(key), "0123456789abcdef") == ID_LENGTH
               ? pool_slice(memory, line + strlen(key), ID_LENGTH)
               : NULL;
}

file_form lfs_form(pool *memory, const char *path)
{
    return !file_exists(path)         ? FORM_ABSENT
           : pointed_id(memory, path) ? FORM_POINTER
                                      : FORM_CONTENT;
}

static const char *quoted_line(pool *memory, const char *name)
{
    name = text_replace(memory, text_replace(memory, name, "\\", "\\\\"), "\"", "\\\"");
    return pool_format(memory, "\"%s\"\n", text_replace(memory, name, "\n", "\\n"));
}

/* Asks only about files that are there, since for the others a sparse clone would download each
 * folder's .gitattributes. */
static bool choose_large(pool *memory, git_call call, strings files, strings *large, fault *error)
{
    strings present = {0}, lines = {0};
    EACH (name, files) {
        if (!file_exists(path_join(memory, call.folder, *name)))
            continue;
        PUSH(memory, present, *name);
        PUSH(memory, lines, quoted_line(memory, *name));
    }
    call = git_with(memory, call, STRINGS("check-attr", "--stdin", "filter"));
    call.input = text_join(memory, lines, "");
    buffer output;
    if (!git_run(memory, call, &output, error))
        return false;
    strings answers = text_split(memory, output.bytes, "\n");
    for (size_t i = 0; i < answers.count && i < present.count; i++)
        if (text_ends(answers.at[i], ": filter: lfs"))
            PUSH(memory, *large, present.at[i]);
    return true;
}

/* One of today's files that shows whether the user wants content at all, or null. */
static const char *example_of(const lfs_export *self, strings todays)
{
    const char *pointer = NULL;
    EACH (name, todays) {
        const char *path = path_join(self->memory, self->today, *name);
        file_form form = lfs_form(self->memory, path);
        if (form == FORM_CONTENT)
            return path;
        pointer = form == FORM_POINTER ? path : pointer;
    }
    return pointer;
}

/* git-lfs downloads only what the user's repository lacks. */
static bool fill(const lfs_export *self, strings wanted, fault *error)
{
    pool *memory = self->memory;
    strings lines = {0}, left = {0};
    EACH (name, wanted) {
        PUSH(memory, lines, quoted_line(memory, *name));
        if (!file_remove(path_join(memory, self->call.folder, *name), error))
            return false;
    }
    git_call call =
        git_with(memory, self->call, STRINGS(LFS_CONTENT, "checkout-index", "--index", "--stdin"));
    call.input = text_join(memory, lines, "");
    buffer output;
    fault cause = {.text = "git-lfs left a pointer"};
    bool has_run = git_run(memory, call, &output, &cause);
    EACH (name, wanted)
        if (lfs_form(memory, path_join(memory, call.folder, *name)) != FORM_CONTENT)
            PUSH(memory, left, *name);
    if (!has_run || left.count)
        return FAIL(error,
                    "this checkout has the content of its git-lfs files, and the base can't get "
                    "that of %s; run `git lfs fetch origin %s` in %s while the remote can be "
                    "reached. %s",
                    text_some(memory, left.count ? left : wanted, 1), self->commit, self->today,
                    cause.text);
    return file_write(path_join(memory, call.folder, FILLED_FILE), call.input, error);
}

/* A change that moves a file into git-lfs leaves the commit with content of its own. */
static bool take_pointers(const lfs_export *self, strings todays, strings *followed, fault *error)
{
    pool *memory = self->memory;
    const names *exported = names_of(memory, todays.count ? self->files : todays);
    EACH (name, todays) {
        const char *today = path_join(memory, self->today, *name),
                   *own = path_join(memory, self->call.folder, *name);
        if (!names_get(exported, *name) || lfs_form(memory, own) != FORM_CONTENT)
            continue;
        PUSH(memory, *followed, today);
        if (lfs_form(memory, today) == FORM_POINTER && !file_copy(today, own, error))
            return false;
    }
    return true;
}

bool lfs_follow_today(const lfs_export *self, strings *followed, fault *error)
{
    pool *memory = self->memory;
    strings olds = {0}, tracked = {0}, todays = {0}, wanted = {0};
    if (!choose_large(memory, self->call, self->files, &olds, error) ||
        (file_exists(path_join(memory, self->today, ".git")) &&
         (!git_list(memory, self->today, STRINGS("ls-files", "-z"), &tracked, error) ||
          !choose_large(memory, (git_call){.folder = self->today}, tracked, &todays, error))) ||
        !take_pointers(self, todays, followed, error))
        return false;
    const char *example = example_of(self, todays);
    EACH (name, olds) {
        const char *id = pointed_id(memory, path_join(memory, self->call.folder, *name)),
                   *model = path_join(memory, self->today, *name);
        if (!id)
            continue;
        /* With no file to go by, the commit gets what needs no download. */
        if (!file_exists(model))
            model = example ? example
                            : pool_format(memory, "%s/lfs/objects/%.2s/%.2s/%s", self->store, id,
                                          id + 2, id);
        PUSH(memory, *followed, model);
        if (lfs_form(memory, model) == FORM_CONTENT)
            PUSH(memory, wanted, *name);
    }
    return !wanted.count || fill(self, wanted, error);
}

bool lfs_was_filled(pool *memory, const char *top, const char *name)
{
    const char *filled = file_text(memory, path_join(memory, top, FILLED_FILE));
    return filled && strstr(pool_format(memory, "\n%s", filled),
                            pool_format(memory, "\n%s", quoted_line(memory, name)));
}
