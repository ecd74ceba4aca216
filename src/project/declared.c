#include "project/declared.h"

#include "os/cleaner.h"
#include "project/git.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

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

/* Follows links. `text` has no bytes if they lead to no file of the commit. */
static bool read_old(pool *memory, const char *top, const char *base, buffer *text, fault *error)
{
    git_call show = {top, STRINGS("cat-file", "--batch=%(objecttype)", "--follow-symlinks"),
                     .input = pool_format(memory, "%s:" DECLARATIONS_FILE "\n", base)};
    buffer output;
    if (!git_run(memory, show, &output, error))
        return false;
    /* The content comes after a line with its type, and git adds a line break. */
    size_t head = strlen("blob\n");
    *text = output.size > head && text_starts(output.bytes, "blob\n")
                ? (buffer){output.bytes + head, output.size - head - 1}
                : (buffer){0};
    return true;
}

/* A change must be able to repair the file, but not to bring its old entries back to life. So an
 * entry is new only if its reason is nowhere in the old text. */
static declarations assumed_old(pool *memory, const declarations *today, buffer text)
{
    declarations old = {0};
    EACH (entry, today->accept)
        if (!entry->always && (!text.bytes || strstr(text.bytes, entry->reason)))
            PUSH(memory, old.accept, *entry);
    return old;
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
    const char *scratch = read_old(memory, top, base, &text, error) ? cleaner_scratch(error) : NULL,
               *copy = scratch ? path_join(memory, scratch, DECLARATIONS_FILE) : NULL;
    if (!copy || (text.bytes && !file_write_bytes(copy, text, error)))
        return false;
    fault invalid;
    if (!text.bytes || !declarations_load(memory, copy, &self->sides[OLD], &invalid))
        self->sides[OLD] = assumed_old(memory, &self->sides[NEW], text);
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
