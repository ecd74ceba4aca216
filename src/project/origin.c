#include "project/origin.h"

#include "project/choices.h"
#include "project/code.h"
#include "project/copies.h"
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
    names *own_processes; /* the ids of those that run a program which the base has built */
    origins found;
} sorter;

/* Outside dependencies: what was fetched, and what the user named and no side builds. */
static bool is_dependency(const sorter *self, const mapped_path *mapped)
{
    const current_build *current = self->base->current;
    const char *fetched = cache_value(current->settings, "FETCHCONTENT_BASE_DIR"),
               *inside = fetched ? path_inside(mapped->current, fetched) : NULL;
    const char *cached = cache_value(current->settings, "CPM_SOURCE_CACHE");
    if ((inside && strstr(inside, "-src/")) ||
        (cached && *cached == '/' && path_inside(mapped->current, cached)))
        return true;
    /* A package manager describes its packages beside the toolchain file that it writes. */
    const char *toolchain = cache_value(current->settings, "CMAKE_TOOLCHAIN_FILE");
    if (toolchain && mapped->is_built && code_is_cmake(mapped->current) &&
        text_is(path_folder(self->memory, toolchain), path_folder(self->memory, mapped->current)))
        return true;
    if (!current->chosen)
        return false;
    EACH (entry, current->chosen->declared) {
        strings items = text_split(self->memory, entry->value, ";");
        EACH (item, items)
            if (path_inside(mapped->current, *item) && !path_inside(current->folder, *item) &&
                cache_is_input(self->memory, entry))
                return true;
    }
    return false;
}

/* Of a submodule that has moved, git lists only the folder. */
static bool is_changed(const sorter *self, const mapped_path *mapped)
{
    if (!mapped->name)
        return false;
    if (!self->base->commit)
        return file_exists(mapped->own) && !contents_equal(mapped->own, mapped->current);
    for (const char *name = mapped->name; *name && !text_is(name, ".");
         name = path_folder(self->memory, name))
        if (names_get(self->changed, name))
            return name == mapped->name || names_get(self->copied, mapped->current) ||
                   !contents_equal(mapped->own, mapped->current);
    return false;
}

static bool is_declared(const sorter *self, strings globs, const mapped_path *mapped)
{
    return declarations_cover(self->memory, globs, mapped->name);
}

static bool is_of_a_tool(const mapped_path *mapped)
{
    return code_is_myelin(mapped->current) || trees_is_of_git(mapped->name);
}

static bool is_leak(const sorter *self, const mapped_path *mapped, bool is_code)
{
    const declarations *declared = &self->base->current->declared;
    if (is_declared(self, declared->shared, mapped))
        return false;
    is_code |= is_declared(self, declared->own, mapped);
    if (file_exists(mapped->own))
        return (is_code || mapped->is_built || !self->is_run) &&
               !file_same(mapped->own, mapped->current) &&
               !contents_equal(mapped->own, mapped->current);
    if (is_changed(self, mapped))
        return is_code || !self->is_run;
    return is_code && !is_dependency(self, mapped) && !(mapped->name && *mapped->name == '.') &&
           contents_state(mapped->current).written_ns >= self->base->current->born_ns;
}

static void sort_current(sorter *self, const mapped_path *mapped, use_kind kind)
{
    if (!file_exists(mapped->current) || folder_exists(mapped->current))
        return;
    if (kind != USE_READ && kind != USE_EXECUTE)
        return;
    bool is_code = kind == USE_EXECUTE || code_is(mapped->current);
    if (is_leak(self, mapped, is_code))
        PUSH(self->memory, self->found.leaks, mapped->current);
    else if (!is_code && is_changed(self, mapped))
        PUSH(self->memory, self->found.touched, mapped->current);
    else if (mapped->is_built && !file_exists(mapped->own))
        PUSH(self->memory, self->found.borrowed, mapped->current);
    else if (mapped->name && !file_exists(mapped->own) && !is_dependency(self, mapped))
        PUSH(self->memory, self->found.untracked, mapped->current);
}

/* What the change removes from a folder that the base lists is input that it touches. */
static void sort_listed(sorter *self, const mapped_path *folder)
{
    const declarations *declared = &self->base->current->declared;
    EACH (name, self->base->changed) {
        mapped_path mapped;
        if (!trees_map(self->base, path_join(self->memory, self->base->from.source, *name),
                       &mapped) ||
            !text_is(path_folder(self->memory, mapped.current), folder->current) ||
            file_exists(mapped.current) || code_is(mapped.own) ||
            is_declared(self, declared->own, &mapped) ||
            is_declared(self, declared->shared, &mapped))
            continue;
        if (names_get(self->copied, mapped.current))
            PUSH(self->memory, self->found.touched, mapped.current);
        else if (file_exists(mapped.own))
            PUSH(self->memory, self->found.behind, mapped.current);
    }
}

static void sort_changed(sorter *self, const mapped_path *mapped, bool is_code)
{
    origins *found = &self->found;
    const declarations *declared = &self->base->current->declared;
    bool is_shared = is_declared(self, declared->shared, mapped),
         differs = !contents_equal(mapped->own, mapped->current);
    if (is_declared(self, declared->own, mapped))
        return;
    if (is_code && !is_shared) {
        if (differs)
            PUSH(self->memory, found->scripts, mapped->current);
        return;
    }
    if (!file_exists(mapped->current)) {
        PUSH(self->memory, found->removed, mapped->current);
        return;
    }
    if (differs)
        PUSH(self->memory, found->behind, mapped->current);
    else if (!is_shared && names_get(self->copied, mapped->current))
        PUSH(self->memory, found->touched, mapped->current);
}

static void sort_own(sorter *self, const mapped_path *mapped, use_kind kind)
{
    origins *found = &self->found;
    if (!file_exists(mapped->own)) {
        if (file_exists(mapped->current))
            PUSH(self->memory, found->missing, mapped->current);
        return;
    }
    if (kind == USE_LIST && mapped->name && !mapped->is_built)
        sort_listed(self, mapped);
    if (kind == USE_LOOK || folder_exists(mapped->own))
        return;
    bool is_code = kind == USE_EXECUTE || code_is(mapped->own);
    found->uses_own_code |= is_code;
    if (is_code && code_is_binary(mapped->current))
        PUSH(self->memory, found->products, mapped->current);
    if (is_changed(self, mapped))
        sort_changed(self, mapped, is_code);
    else if (mapped->name && names_get(self->copied, mapped->current))
        PUSH(self->memory, found->untracked, mapped->current);
    else if (mapped->is_built && !is_code && file_exists(mapped->current) &&
             contents_state(mapped->own).size != contents_state(mapped->current).size)
        PUSH(self->memory, found->resized, mapped->current);
}

/* What looks like code may be a parser's input, or an interpreter's. */
static void sort_used(sorter *self, const mapped_path *mapped, const file_use *use)
{
    const char *process = pool_format(self->memory, "%d", use->process);
    size_t scripts = self->found.scripts.count;
    if (use->kind == USE_EXECUTE && code_is_binary(mapped->own))
        names_add(self->own_processes, process, use);
    sort_own(self, mapped, use->kind);
    if (self->found.scripts.count > scripts && use->kind == USE_READ &&
        names_get(self->own_processes, process))
        PUSH(self->memory, self->found.fed, mapped->current);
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
                   .written = names_new(memory),
                   .own_processes = names_new(memory)};
    EACH (use, uses) {
        mapped_path asked, real;
        /* Beside a commit's trees lies only what myelin has put there for it. */
        if (base->folder && path_inside(use->path, base->folder) &&
            !path_inside(use->path, base->mirror) && !path_inside(use->path, base->own_prefix))
            continue;
        bool is_known = trees_map(base, use->path, &asked) && !is_of_a_tool(&asked),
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
            sort_used(&self, &asked, use);
        /* A link may lead from anywhere into the current side. */
        if (trees_map(base, source_of(memory, use->real), &real) && !real.is_own &&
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
