#include "gpu/kernels/digest.h"

#include "gpu/kernels/title.h"
#include "util/text.h"

#include <string.h>

enum { LONGEST_NAME = 160 };

struct note_group {
    kernel_note speaker;
    strings symbols, arches;
};

static const char *key_of(pool *memory, const kernel_note *note, bool is_error)
{
    return pool_format(memory, "%d %s %s %s", is_error, note->check, note->cause,
                       note->is_general ? "" : note->kernel->title->family);
}

void digest_add(pool *memory, digest *self, kernel_note note)
{
    if (!self->by_key)
        self->by_key = names_new(memory);
    const char *name = key_of(memory, &note, note.is_error);
    struct note_group *group = names_get(self->by_key, name);
    if (!group) {
        names_add(self->by_key, name, group = pool_alloc(memory, 1, sizeof *group));
        PUSH(memory, self->groups, group);
    }
    if (!group->symbols.count || note.weight > group->speaker.weight)
        group->speaker = note;
    PUSH(memory, group->symbols,
         note.kernel->variant ? note.kernel->file : note.kernel->title->stable);
    if (!note.arch && !strings_have(group->arches, note.kernel->arch))
        PUSH(memory, group->arches, note.kernel->arch);
}

kernel_notes digest_speakers(pool *memory, const digest *self)
{
    kernel_notes all = {0};
    EACH (group, self->groups)
        PUSH(memory, all, &(*group)->speaker);
    return all;
}

static const char *others_of(pool *memory, struct note_group *group)
{
    strings arches = {0}, parts = {0};
    strings_sort_unique(&group->symbols);
    size_t more = group->symbols.count - 1;
    EACH (arch, group->arches)
        if (!text_is(*arch, group->speaker.kernel->arch))
            PUSH(memory, arches, *arch);
    if (more)
        PUSH(memory, parts,
             pool_format(memory, "%zu more %s%s", more,
                         group->speaker.is_general ? "kernel" : "instantiation", plural(more)));
    if (arches.count)
        PUSH(memory, parts, pool_format(memory, "on %s", text_join(memory, arches, ", ")));
    return parts.count ? pool_format(memory, " (likewise %s)", text_join(memory, parts, ", and "))
                       : "";
}

/* A library's kernel can have a name of several lines. */
static const char *shortened(pool *memory, const char *name)
{
    return strlen(name) <= LONGEST_NAME ? name : pool_format(memory, "%.*s...", LONGEST_NAME, name);
}

static diagnostic diagnostic_of(pool *memory, struct note_group *group)
{
    const kernel_note *note = &group->speaker;
    const shipped_kernel *kernel = note->kernel;
    const char *name = kernel->title->name, *old = kernel->was ? kernel->was->title->name : name;
    const char *history =
        kernel->is_guess     ? pool_format(memory, ", if it was %s,", shortened(memory, old))
        : text_is(old, name) ? ""
                             : pool_format(memory, ", which was %s,", shortened(memory, old));
    bool has_source = kernel->facts && kernel->facts->source.file;
    return (diagnostic){
        note->is_error, has_source ? kernel->facts->source : (place){kernel->file, 0, 0},
        pool_format(memory, "%s%s%s %s for %s%s%s%s%s%s [%s]", shortened(memory, name),
                    kernel->variant ? pool_format(memory, " (%s)", kernel->variant) : "", history,
                    note->what, note->arch ? note->arch : kernel->arch, note->figures ? ": " : "",
                    note->figures ? note->figures : "", others_of(memory, group),
                    note->advice ? "; " : "", note->advice ? note->advice : "", note->check),
        note->check, name};
}

diagnostics digest_diagnostics(pool *memory, const digest *self)
{
    diagnostics all = {0};
    /* The new variants of a kernel that has an error add nothing to it but their number. */
    EACH (group, self->groups) {
        const kernel_note *note = &(*group)->speaker;
        struct note_group *certain = names_get(self->by_key, key_of(memory, note, true));
        if (!certain || !note->kernel->is_guess || note->is_error)
            continue;
        strings_append(memory, &certain->symbols, (*group)->symbols);
        (*group)->symbols.count = 0;
    }
    for (int errors = 1; errors >= 0; errors--)
        EACH (group, self->groups)
            if ((*group)->speaker.is_error == errors && (*group)->symbols.count)
                PUSH(memory, all, diagnostic_of(memory, *group));
    return all;
}
