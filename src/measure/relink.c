#include "measure/relink.h"

#include "harness/common/clock.h"
#include "object/elf.h"
#include "project/layout.h"
#include "project/link.h"
#include "util/folders.h"
#include "util/globs.h"
#include "util/paths.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define LINK_TIMEOUT_US 3600e6
#define SUFFIX ".myelin-layout"

typedef struct {
    link_command link;
    const char *output, *folder; /* the second is its side's, for libraries, maps and scripts */
    link_map map;
    strings more; /* for the linker */
} linked_file;

typedef struct {
    relinker outside;
    relink_request request;
    pool *memory;
    bool is_prepared;
    const char *objection;
    LIST(linked_file) files[SIDES]; /* the program first */
    names *shared;
    uint64_t seed;
} layouts;

static void clear_away(void *context)
{
    const layouts *self = context;
    fault ignored;
    for (int side = OLD; side < SIDES; side++)
        if (self->files[side].count) {
            file_remove(self->files[side].at->output, &ignored);
            folder_remove(self->files[side].at->folder);
        }
    pool_free(self->memory);
}

static bool has_word(const link_command *link, strings globs)
{
    EACH (word, link->words)
        if (any_glob_matches(globs, *word))
            return true;
    return false;
}

static bool add_file(layouts *self, int side, const char *file, fault *error)
{
    pool *memory = self->memory;
    const char *program = self->request.sides[side]->built.program;
    linked_file made = {.folder = pool_format(memory, "%s" SUFFIX ".%d.d", program, side)};
    if (!link_find(memory, file, self->request.builds[side], &made.link, error))
        return false;
    if (has_word(&made.link, STRINGS("-T*", "-Wl,-T*", "*--script*", "*-ordering-file*",
                                     "-fprofile-use*", "-fprofile-instr-use*")))
        return FAIL(error, "%s has its code put in order on purpose", path_name(file));
    made.output =
        self->files[side].count
            ? path_join(memory, made.folder, made.link.soname ? made.link.soname : path_name(file))
            : pool_format(memory, "%s" SUFFIX ".%d", program, side);
    PUSH(memory, self->files[side], made);
    return folder_make(made.folder, error);
}

typedef LIST(child_plan) child_plans;

/* The two sides at once, a file at a time. */
static bool link_all(pool *scratch, const child_plans plans[SIDES], fault *error)
{
    bool sound = true;
    for (size_t i = 0; sound && (i < plans[OLD].count || i < plans[NEW].count); i++) {
        child processes[SIDES] = {{0}};
        for (int side = OLD; side < SIDES; side++)
            if (i < plans[side].count)
                sound &= child_start(&processes[side], &plans[side].at[i], error);
        for (int side = OLD; side < SIDES; side++) {
            child_result result;
            if (!processes[side].pid)
                continue;
            if (!child_collect(scratch, &processes[side], &plans[side].at[i], LINK_TIMEOUT_US,
                               &result, error))
                sound = false;
            else if (result.status)
                sound = FAIL(error, "the linker says: %.*s",
                             (int)strcspn(result.output.bytes, "\n"), result.output.bytes);
        }
    }
    return sound;
}

static const char *beside(pool *memory, const linked_file *file, const char *ending)
{
    return pool_format(memory, "%s/%s%s", file->folder, path_name(file->link.file), ending);
}

static bool link_with_maps(layouts *self, fault *error)
{
    pool *memory = self->memory;
    child_plans plans[SIDES] = {{0}};
    for (int side = OLD; side < SIDES; side++)
        EACH (file, self->files[side]) {
            strings more = {0};
            strings_append(memory, &more, file->more);
            strings_append(
                memory, &more,
                STRINGS("-Xlinker", pool_format(memory, "-Map=%s", beside(memory, file, ".map"))));
            PUSH(memory, plans[side], link_plan(memory, &file->link, file->output, NULL, more));
        }
    return link_all(memory, plans, error);
}

/* The objects may be newer than the file, or a step after the link may have changed it. */
static bool check_links(layouts *self, fault *error)
{
    if (!link_with_maps(self, error))
        return false;
    bool needs_gnu = false;
    for (int side = OLD; side < SIDES; side++)
        EACH (file, self->files[side]) {
            if (!elf_same_code(file->link.file, file->output))
                return FAIL(error, "linking %s again does not give the same code",
                            path_name(file->link.file));
            /* These two can't add to their own script. */
            if (has_word(&file->link, STRINGS("-fuse-ld=*gold", "-fuse-ld=*mold"))) {
                PUSH(self->memory, file->more, "-fuse-ld=bfd");
                needs_gnu = true;
            }
        }
    return !needs_gnu || link_with_maps(self, error);
}

static bool prepare(layouts *self, fault *error)
{
    pool *memory = self->memory;
    for (int side = NEW; side >= OLD; side--) {
        const provenance *built = &self->request.sides[side]->built;
        if (!add_file(self, side, built->program, error))
            return false;
        EACH (library, built->libraries)
            if (!add_file(self, side, *library, error))
                return false;
    }
    if (!check_links(self, error))
        return false;
    names *in_base = names_new(memory);
    for (int side = OLD; side < SIDES; side++)
        EACH (file, self->files[side]) {
            buffer map;
            if (!file_read(memory, beside(memory, file, ".map"), 1024 * MIB, &map, error))
                return false;
            file->map = layout_read_map(memory, map.bytes);
            EACH (piece, file->map.pieces)
                if (side == OLD ||
                    (!self->request.is_survey && names_get(in_base, piece->identity)))
                    names_add(side == OLD ? in_base : self->shared, piece->identity, piece);
        }
    return true;
}

static const char *objection(relinker *outside)
{
    layouts *self = (layouts *)outside;
    fault why;
    if (!self->is_prepared && !prepare(self, &why))
        self->objection = pool_copy(self->memory, why.text);
    self->is_prepared = true;
    return self->objection;
}

/* False if no word of the plan names the program, as when a script starts it. */
static bool redirect(pool *memory, const linked_file *program, child_plan *plan)
{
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
    return found;
}

static bool next(relinker *outside, child_plan plans[SIDES], fault *error)
{
    layouts *self = (layouts *)outside;
    pool *scratch = pool_new();
    child_plans links[SIDES] = {{0}};
    bool sound = true;
    self->seed += 1 + SIDES;
    for (int side = OLD; side < SIDES; side++) {
        if (!redirect(self->memory, self->files[side].at, &plans[side]))
            sound = FAIL(error, "the command does not name the program");
        EACH (file, self->files[side]) {
            const char *script = beside(scratch, file, ".ld");
            strings more = {0};
            strings_append(scratch, &more, file->more);
            strings_append(scratch, &more, STRINGS("-T", script));
            sound = sound && file_write(script,
                                        layout_script(scratch, &file->map, self->shared, self->seed,
                                                      self->seed + 1 + (uint64_t)side),
                                        error);
            PUSH(scratch, links[side],
                 link_plan(scratch, &file->link, file->output, file->folder, more));
        }
    }
    sound = sound && link_all(scratch, links, error);
    pool_free(scratch);
    return sound;
}

relinker *relink_open(relink_request request)
{
    pool *memory = request.sides[NEW]->memory;
    layouts *self = pool_alloc(memory, 1, sizeof *self);
    *self = (layouts){.outside = {objection, next},
                      .request = request,
                      .memory = pool_new(),
                      .seed = myelin_now_ns()};
    self->shared = names_new(self->memory);
    pool_adopt(memory, clear_away, self);
    return &self->outside;
}
