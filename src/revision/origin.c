#include "revision/origin.h"

#include "revision/choices.h"
#include "revision/code.h"
#include "revision/copies.h"
#include "util/contents.h"
#include "util/files.h"
#include "util/folders.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <string.h>

typedef struct {
    const other_build *base;
    pool *memory;
    bool is_run;
    const names *changed;
    const names *copied; /* the files of which the base has a copy of today's */
    names *written;
    origins found;
} sorter;

/* Outside dependencies: what was fetched, and what the user named and no side builds. */
static bool is_dependency(const sorter *self, const twin_paths *twin)
{
    const current_build *current = self->base->current;
    const char *fetched = cache_value(current->settings, "FETCHCONTENT_BASE_DIR"),
               *inside = fetched ? path_inside(twin->current, fetched) : NULL;
    if (inside && strstr(inside, "-src/"))
        return true;
    if (!current->chosen)
        return false;
    EACH (entry, current->chosen->declared) {
        strings items = text_split(self->memory, entry->value, ";");
        EACH (item, items)
            if (path_inside(twin->current, *item) && !path_inside(current->folder, *item) &&
                cache_is_input(self->memory, entry))
                return true;
    }
    return false;
}

/* Of a submodule that has moved, git lists only the folder. */
static bool is_changed(const sorter *self, const twin_paths *twin)
{
    if (!twin->name)
        return false;
    if (!self->base->commit)
        return file_exists(twin->own) && !contents_equal(twin->own, twin->current);
    for (const char *name = twin->name; *name && !text_is(name, ".");
         name = path_folder(self->memory, name))
        if (names_get(self->changed, name))
            return name == twin->name || names_get(self->copied, twin->current) ||
                   !contents_equal(twin->own, twin->current);
    return false;
}

static bool is_declared(const sorter *self, strings globs, const twin_paths *twin)
{
    return declarations_cover(self->memory, globs, twin->name);
}

static bool is_of_a_tool(const twin_paths *twin)
{
    return code_is_myelin(twin->current) ||
           (twin->name && (text_starts(twin->name, ".git/") || strstr(twin->name, "/.git/")));
}

static bool is_leak(const sorter *self, const twin_paths *twin, bool is_code)
{
    const declarations *declared = &self->base->current->declared;
    if (is_declared(self, declared->shared, twin))
        return false;
    is_code |= is_declared(self, declared->own, twin);
    if (file_exists(twin->own))
        return (is_code || twin->is_built || !self->is_run) &&
               !file_same(twin->own, twin->current) && !contents_equal(twin->own, twin->current);
    if (is_changed(self, twin))
        return is_code || !self->is_run;
    return is_code && !is_dependency(self, twin) && !(twin->name && *twin->name == '.') &&
           contents_state(twin->current).written_ns >= self->base->current->born_ns;
}

static void sort_current(sorter *self, const twin_paths *twin, use_kind kind)
{
    if (!file_exists(twin->current) || folder_exists(twin->current))
        return;
    if (kind != USE_READ && kind != USE_EXECUTE)
        return;
    bool is_code = kind == USE_EXECUTE || code_is(twin->current);
    if (is_leak(self, twin, is_code))
        PUSH(self->memory, self->found.leaks, twin->current);
    else if (!is_code && is_changed(self, twin))
        PUSH(self->memory, self->found.touched, twin->current);
    else if (twin->is_built && !file_exists(twin->own))
        PUSH(self->memory, self->found.borrowed, twin->current);
    else if (twin->name && !file_exists(twin->own) && !is_dependency(self, twin))
        PUSH(self->memory, self->found.untracked, twin->current);
}

/* What the change removes from a folder that the base lists is input that it touches. */
static void sort_listed(sorter *self, const twin_paths *folder)
{
    const declarations *declared = &self->base->current->declared;
    EACH (name, self->base->changed) {
        twin_paths twin;
        if (!trees_twin(self->base, path_join(self->memory, self->base->from.source, *name),
                        &twin) ||
            !text_is(path_folder(self->memory, twin.current), folder->current) ||
            file_exists(twin.current) || code_is(twin.own) ||
            is_declared(self, declared->own, &twin) || is_declared(self, declared->shared, &twin))
            continue;
        if (names_get(self->copied, twin.current))
            PUSH(self->memory, self->found.touched, twin.current);
        else if (file_exists(twin.own))
            PUSH(self->memory, self->found.behind, twin.current);
    }
}

static void sort_changed(sorter *self, const twin_paths *twin, bool is_code)
{
    origins *found = &self->found;
    const declarations *declared = &self->base->current->declared;
    bool is_shared = is_declared(self, declared->shared, twin),
         differs = !contents_equal(twin->own, twin->current);
    if (is_declared(self, declared->own, twin))
        return;
    if (is_code && !is_shared) {
        if (differs)
            PUSH(self->memory, found->scripts, twin->current);
        return;
    }
    if (!file_exists(twin->current)) {
        PUSH(self->memory, found->removed, twin->current);
        return;
    }
    if (differs)
        PUSH(self->memory, found->behind, twin->current);
    else if (!is_shared && names_get(self->copied, twin->current))
        PUSH(self->memory, found->touched, twin->current);
}

static void sort_own(sorter *self, const twin_paths *twin, use_kind kind)
{
    origins *found = &self->found;
    if (!file_exists(twin->own)) {
        if (file_exists(twin->current))
            PUSH(self->memory, found->missing, twin->current);
        return;
    }
    if (kind == USE_LIST && twin->name && !twin->is_built)
        sort_listed(self, twin);
    if (kind == USE_LOOK || folder_exists(twin->own))
        return;
    bool is_code = kind == USE_EXECUTE || code_is(twin->own);
    found->uses_own_code |= is_code;
    if (is_code && code_is_binary(twin->current))
        PUSH(self->memory, found->products, twin->current);
    if (is_changed(self, twin))
        sort_changed(self, twin, is_code);
    else if (twin->name && names_get(self->copied, twin->current))
        PUSH(self->memory, found->untracked, twin->current);
    else if (twin->is_built && !is_code && file_exists(twin->current) &&
             contents_state(twin->own).size != contents_state(twin->current).size)
        PUSH(self->memory, found->resized, twin->current);
}

/* Python reads a module's compiled copy in place of the module. */
static const char *source_of(pool *memory, const char *path)
{
    const char *folder = path_folder(memory, path), *name = path_name(path);
    return text_is(path_name(folder), "__pycache__") && text_ends(name, ".pyc")
               ? pool_format(memory, "%s/%.*s.py", path_folder(memory, folder),
                             (int)strcspn(name, "."), name)
               : path;
}

static origins sort_all(const other_build *base, file_uses uses, bool is_run)
{
    pool *memory = base->current->memory;
    sorter self = {.base = base,
                   .memory = memory,
                   .is_run = is_run,
                   .changed = names_of(memory, base->changed),
                   .copied = names_of(memory, copies_originals(base)),
                   .written = names_new(memory)};
    EACH (use, uses) {
        twin_paths asked, real;
        bool is_known = trees_twin(base, use->path, &asked) && !is_of_a_tool(&asked),
             is_update = use->kind == USE_UPDATE && is_known && asked.is_own && asked.name &&
                         file_exists(asked.current) && !names_get(self.written, use->real) &&
                         !is_declared(&self, base->current->declared.own, &asked);
        if (is_update && !is_changed(&self, &asked)) {
            PUSH(memory, self.found.updated, asked.current);
            PUSH(memory, self.found.untracked, asked.current);
        }
        if (use->kind == USE_WRITE || use->kind == USE_UPDATE)
            names_add(self.written, use->real, use);
        if (names_get(self.written, use->real))
            continue;
        if (is_known && asked.is_own && is_run)
            sort_own(&self, &asked, use->kind);
        /* A link may lead from anywhere into the current side. */
        if (trees_twin(base, source_of(memory, use->real), &real) && !real.is_own &&
            !is_of_a_tool(&real))
            sort_current(&self, &real, use->kind);
    }
    origins *found = &self.found;
    strings *lists[] = {&found->leaks,   &found->missing, &found->touched,
                        &found->resized, &found->behind,  &found->products};
    for (size_t i = 0; i < COUNT(lists); i++)
        strings_sort_unique(lists[i]);
    return self.found;
}

origins origin_of_build(const other_build *base, file_uses uses)
{
    return sort_all(base, uses, false);
}

origins origin_of_run(const other_build *base, file_uses uses)
{
    return sort_all(base, uses, true);
}

bool origin_refuse(const other_build *base, strings leaks, const char *doing, fault *error)
{
    return FAIL(error,
                "the base is not the old code: its %s used %s, from the current tree or build. "
                "Name the project's files through CMake's variables and targets, so that the base "
                "gets its own",
                doing, text_some(base->current->memory, leaks, 3));
}
