#include "revision/declared.h"

#include "linux/cleaner.h"
#include "revision/git.h"
#include "util/paths.h"
#include "util/text.h"

const char *declared_top(pool *memory, const char *folder)
{
    for (const char *top = path_real(memory, folder); top && !text_is(top, "/");
         top = path_folder(memory, top))
        if (file_exists(path_join(memory, top, ".git")))
            return top;
    return folder;
}

bool declared_today(pool *memory, const char *folder, declarations *self, fault *error)
{
    return declarations_load(
        memory, path_join(memory, declared_top(memory, folder), DECLARATIONS_FILE), self, error);
}

static bool load_old(pool *memory, const char *top, const char *base, declared_change *self,
                     fault *error)
{
    const char *listed = git_text(
        memory, top, STRINGS("ls-tree", "--name-only", base, "--", DECLARATIONS_FILE), error);
    self->has_base = listed != NULL;
    if (!listed || !*listed)
        return listed;
    buffer text;
    const char *scratch = cleaner_scratch(error),
               *copy = scratch ? path_join(memory, scratch, DECLARATIONS_FILE) : NULL;
    git_call show = {
        top, STRINGS("cat-file", "blob", pool_format(memory, "%s:" DECLARATIONS_FILE, base)), NULL,
        NULL};
    if (!copy || !git_run(memory, show, &text, error) || !file_write(copy, text.bytes, error))
        return false;
    /* A change must be able to repair the file. No run can have used it, so it had no entries. */
    fault invalid;
    if (!declarations_load(memory, copy, &self->sides[OLD], &invalid))
        self->sides[OLD] = (declarations){0};
    return true;
}

bool declared_load(pool *memory, const char *folder, const char *base, declared_change *self,
                   fault *error)
{
    *self = (declared_change){0};
    const char *top = declared_top(memory, folder);
    fault unknown;
    if (!declared_today(memory, top, &self->sides[NEW], error))
        return false;
    if (base)
        self->messages = git_messages(memory, top, base, "HEAD", &unknown);
    return !self->messages || load_old(memory, top, base, self, error);
}
