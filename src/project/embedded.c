#include "project/embedded.h"

#include "object/elf.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

static const char *followed_mark(const other_build *commit)
{
    return path_join(commit->current->memory, commit->current->root, ".follows-paths");
}

const char *embedded_nowhere(pool *memory, const char *tree)
{
    char *text = pool_copy(memory, tree);
    memset(text + 1, '~', strlen(text) - 1);
    return text;
}

bool embedded_were_followed(const other_build *commit, file_uses uses)
{
    fault unwritable; /* the next step of the build reports that */
    EACH (use, uses)
        if (text_starts(use->path, "/~"))
            return file_write(followed_mark(commit), "", &unwritable);
    return false;
}

static char *find(buffer within, char *from, const char *text)
{
    return memmem(from, within.size - (size_t)(from - within.bytes), text, strlen(text));
}

static void overwrite(char *at, const char *text)
{
    while (*text)
        *at++ = *text++;
}

static bool names_an_input(pool *memory, strings inputs, const char *text)
{
    return strings_have(inputs, path_normal(memory, text));
}

static bool hide_tree(const donor *self, const char *tree, strings inputs, buffer section)
{
    pool *memory = self->memory;
    const char *nowhere = embedded_nowhere(memory, tree);
    bool is_followed = file_exists(followed_mark(self->commit));
    for (char *at = section.bytes; (at = find(section, at, tree)); at++) {
        const char *text =
            pool_slice(memory, at, strnlen(at, section.size - (size_t)(at - section.bytes)));
        if (text_is(donor_as_own(self, text), text))
            continue;
        /* A message may start with the name, as in "a.c:12: failed". */
        if (is_followed ||
            !names_an_input(memory, inputs, pool_slice(memory, text, strcspn(text, ":(,"))))
            return false;
        overwrite(at, nowhere);
    }
    return true;
}

bool embedded_move(const donor *self, const char *path, strings inputs, buffer *content)
{
    pool *scratch = pool_new();
    elf_sections sections = elf_read(scratch, path);
    /* A kept commit may have taken the object from today's build in its turn. */
    bool is_fit =
        !file_exists(followed_mark(self->commit)) || !find(*content, content->bytes, "/~~");
    if (self->old_folder)
        for (char *at = content->bytes; (at = find(*content, at, self->old_folder)); at++)
            overwrite(at, self->commit->folder);
    EACH (section, sections) {
        buffer bytes = {content->bytes + section->head.sh_offset, section->head.sh_size};
        if (!self->old_folder && (section->head.sh_flags & SHF_ALLOC) && section->bytes)
            is_fit = is_fit && section->head.sh_offset + bytes.size <= content->size &&
                     hide_tree(self, self->trees.source, inputs, bytes) &&
                     hide_tree(self, self->trees.build, inputs, bytes);
    }
    pool_free(scratch);
    return is_fit;
}

const char *embedded_move_text(pool *memory, const donor *self, strings inputs, const char *text)
{
    if (self->old_folder)
        return text_replace(memory, text, self->old_folder, self->commit->folder);
    text_builder builder;
    FILE *out = text_open(&builder);
    for (const char *start; (start = strstr(text, "\"/"));) {
        size_t length = strcspn(++start, "\"");
        const char *literal = pool_slice(memory, start, length);
        fwrite(text, 1, (size_t)(start - text), out);
        fputs(names_an_input(memory, inputs, literal) ? donor_as_own(self, literal) : literal, out);
        text = start + length;
    }
    fputs(text, out);
    return text_close(memory, &builder);
}
