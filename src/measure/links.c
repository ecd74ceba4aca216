#include "measure/links.h"

#include "object/elf.h"
#include "util/folders.h"
#include "util/globs.h"
#include "util/paths.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define LINK_TIMEOUT_US 3600e6
#define SUFFIX ".myelin-layout"

static void clear_away(void *context)
{
    const links *self = context;
    fault left_behind;
    for (int side = OLD; side < SIDES; side++)
        if (self->files[side].count) {
            file_remove(self->files[side].at->output, &left_behind);
            folder_remove(self->files[side].at->folder);
        }
    pool_free(self->memory);
}

links *links_open(bench_program *const sides[SIDES], const char *const builds[SIDES])
{
    links *self = pool_alloc(sides[NEW]->memory, 1, sizeof *self);
    *self = (links){pool_new(), {sides[OLD], sides[NEW]}, .builds = {builds[OLD], builds[NEW]}};
    pool_adopt(sides[NEW]->memory, clear_away, self);
    return self;
}

bool links_has_word(const linked_file *file, strings globs)
{
    EACH (word, file->link.words)
        if (any_glob_matches(globs, *word))
            return true;
    return false;
}

const char *links_beside(pool *memory, const linked_file *file, const char *ending)
{
    return pool_format(memory, "%s/%s%s", file->folder, path_name(file->link.file), ending);
}

static bool add_file(links *self, int side, const char *file, fault *error)
{
    pool *memory = self->memory;
    const char *program = self->sides[side]->built.program;
    linked_file made = {.folder = pool_format(memory, "%s" SUFFIX ".%d.d", program, side)};
    if (!link_find(memory, file, self->builds[side], &made.link, error))
        return false;
    made.output =
        self->files[side].count
            ? path_join(memory, made.folder, made.link.soname ? made.link.soname : path_name(file))
            : pool_format(memory, "%s" SUFFIX ".%d", program, side);
    PUSH(memory, self->files[side], made);
    return folder_make(made.folder, error);
}

/* Linkers print a file as "path", "path(member)", "(path)member" or "-lname (path)". */
static void note_inputs(links *self, linked_file *file, const char *printed)
{
    pool *memory = self->memory;
    strings lines = text_split(memory, printed, "\n");
    names *seen = names_new(memory);
    EACH (line, lines) {
        const char *open = strrchr(*line, '(');
        strings guesses =
            STRINGS(*line, open ? pool_slice(memory, *line, (size_t)(open - *line)) : NULL,
                    open ? pool_slice(memory, open + 1, strcspn(open + 1, ")")) : NULL);
        EACH (guess, guesses) {
            const char *path = path_join(memory, file->link.folder, *guess);
            if (file_exists(path) && !folder_exists(path) && names_add(seen, path, path))
                PUSH(memory, file->inputs, path);
        }
    }
}

/* One file of each side, at once. With `lists`, each is linked just as it was. */
static bool link_both(links *self, pool *scratch, size_t index, const strings more[SIDES],
                      bool lists, fault *error)
{
    child processes[SIDES] = {{0}};
    child_plan plans[SIDES];
    bool sound = true;
    for (int side = OLD; side < SIDES; side++) {
        if (index >= self->files[side].count)
            continue;
        const linked_file *file = &self->files[side].at[index];
        plans[side] =
            link_plan(scratch, &file->link, file->output, lists ? NULL : file->folder, more[side]);
        plans[side].is_timed = true;
        sound &= child_start(&processes[side], &plans[side], error);
    }
    for (int side = OLD; side < SIDES; side++) {
        child_result result;
        if (!processes[side].pid)
            continue;
        if (!child_collect(scratch, &processes[side], &plans[side], LINK_TIMEOUT_US, &result,
                           error))
            sound = false;
        else if (result.status)
            sound = FAIL(error, "the linker says: %.*s", (int)strcspn(result.output.bytes, "\n"),
                         result.output.bytes);
        else if (lists)
            note_inputs(self, &self->files[side].at[index], result.output.bytes);
    }
    return sound;
}

static size_t most_files(const links *self)
{
    return self->files[self->files[OLD].count < self->files[NEW].count].count;
}

bool links_make(links *self, link_words *words, void *context, fault *error)
{
    pool *scratch = pool_new();
    bool sound = true;
    for (size_t i = 0; sound && i < most_files(self); i++) {
        strings more[SIDES] = {{0}};
        for (int side = OLD; side < SIDES; side++)
            sound = sound && (!words || i >= self->files[side].count ||
                              words(context, scratch, side, i, &more[side], error));
        sound = sound && link_both(self, scratch, i, more, false, error);
    }
    pool_free(scratch);
    return sound;
}

/* The objects may be newer than the file, or a step after the link may have changed it. */
static bool check(links *self, fault *error)
{
    for (int side = NEW; side >= OLD; side--) {
        const provenance *built = &self->sides[side]->built;
        if (!add_file(self, side, built->program, error))
            return false;
        EACH (library, built->libraries)
            if (!add_file(self, side, *library, error))
                return false;
    }
    self->has_commands = true;
    strings listed = STRINGS("-Xlinker", "--trace");
    for (size_t i = 0; i < most_files(self); i++)
        if (!link_both(self, self->memory, i, (strings[]){listed, listed}, true, error))
            return false;
    for (int side = OLD; side < SIDES; side++)
        EACH (file, self->files[side])
            if (!elf_same_code(file->link.file, file->output))
                return FAIL(error, "linking %s again does not give the same code",
                            path_name(file->link.file));
    return true;
}

const char *links_objection(links *self)
{
    fault why;
    if (!self->is_checked && !check(self, &why))
        self->objection = pool_copy(self->memory, why.text);
    self->is_checked = true;
    return self->objection;
}

bool links_redirect(const links *self, int side, child_plan *plan, fault *error)
{
    pool *memory = self->memory;
    const linked_file *program = self->files[side].at;
    strings command = {0}, environment = {0};
    bool found = false;
    EACH (word, plan->command) {
        const char *path = path_join(memory, plan->folder ? plan->folder : ".", *word);
        bool is_it = file_same(path, program->link.file);
        PUSH(memory, command, is_it ? program->output : *word);
        found |= is_it;
    }
    /* This comes before a program's own search path. */
    const char *search = getenv("LD_LIBRARY_PATH");
    EACH (entry, plan->environment) {
        PUSH(memory, environment, *entry);
        search = text_starts(*entry, "LD_LIBRARY_PATH=") ? strchr(*entry, '=') + 1 : search;
    }
    if (search && *search)
        PUSH(memory, environment,
             pool_format(memory, "LD_LIBRARY_PATH=%s:%s", program->folder, search));
    plan->command = command;
    plan->environment = environment;
    return found || FAIL(error, "the command does not name the program");
}
