#include "measure/relink.h"

#include "harness/common/clock.h"
#include "project/layout.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

typedef struct {
    relinker outside;
    links *files;
    bool is_survey, is_prepared;
    const char *objection;
    const char *linker;    /* the option that chooses another than the project's, or null */
    link_map *maps[SIDES]; /* one for each file */
    names *shared;
    uint64_t seed;
} layouts;

static bool any_has_word(const layouts *self, strings globs)
{
    for (int side = OLD; side < SIDES; side++)
        EACH (file, self->files->files[side])
            if (links_has_word(file, globs))
                return true;
    return false;
}

static bool ask_for_map(void *context, pool *scratch, int side, size_t index, strings *more,
                        fault *error)
{
    (void)error;
    const layouts *self = context;
    const char *map = links_beside(scratch, &self->files->files[side].at[index], ".map");
    strings_append(scratch, more,
                   STRINGS("-Xlinker", pool_format(scratch, "-Map=%s", map), self->linker));
    return true;
}

static bool ask_for_layout(void *context, pool *scratch, int side, size_t index, strings *more,
                           fault *error)
{
    const layouts *self = context;
    const char *script = links_beside(scratch, &self->files->files[side].at[index], ".ld");
    strings_append(scratch, more, STRINGS("-T", script, self->linker));
    return file_write(script,
                      layout_script(scratch, &self->maps[side][index], self->shared, self->seed,
                                    self->seed + 1 + (uint64_t)side),
                      error);
}

static bool read_maps(layouts *self, fault *error)
{
    pool *memory = self->files->memory;
    if (!links_make(self->files, ask_for_map, self, error))
        return false;
    names *in_base = names_new(memory);
    self->shared = names_new(memory);
    for (int side = OLD; side < SIDES; side++) {
        link_map *map = self->maps[side] =
            pool_alloc(memory, self->files->files[side].count, sizeof *map);
        EACH (file, self->files->files[side]) {
            buffer text;
            if (!file_read(memory, links_beside(memory, file, ".map"), 1024 * MIB, &text, error))
                return false;
            *map = layout_read_map(memory, text.bytes);
            EACH (each, map->pieces)
                if (side == OLD || (!self->is_survey && names_get(in_base, each->identity)))
                    names_add(side == OLD ? in_base : self->shared, each->identity, each);
            map++;
        }
    }
    return true;
}

static bool prepare(layouts *self, fault *error)
{
    if (links_objection(self->files))
        return FAIL(error, "%s", self->files->objection);
    if (any_has_word(self, STRINGS("-T*", "-Wl,-T*", "*--script*", "*-ordering-file*",
                                   "-fprofile-use*", "-fprofile-instr-use*")))
        return FAIL(error, "%s has its code put in order on purpose",
                    path_name(self->files->files[NEW].at->link.file));
    /* lld is twice as fast as GNU ld, but can't do GCC's LTO, and an old one lacks what the script
     * needs. */
    self->linker = "-fuse-ld=lld";
    if (folders_find_program(self->files->memory, "ld.lld") &&
        !any_has_word(self, STRINGS("-flto*", "-fuse-ld=*lld")) && read_maps(self, error) &&
        links_make(self->files, ask_for_layout, self, error))
        return true;
    /* These two can't add to their own script. */
    self->linker =
        any_has_word(self, STRINGS("-fuse-ld=*gold", "-fuse-ld=*mold")) ? "-fuse-ld=bfd" : NULL;
    return read_maps(self, error);
}

static const char *objection(relinker *outside)
{
    layouts *self = (layouts *)outside;
    fault why;
    if (!self->is_prepared && !prepare(self, &why))
        self->objection = pool_copy(self->files->memory, why.text);
    self->is_prepared = true;
    return self->objection;
}

static bool next(relinker *outside, child_plan plans[SIDES], fault *error)
{
    layouts *self = (layouts *)outside;
    self->seed += 1 + SIDES;
    return links_redirect(self->files, OLD, &plans[OLD], error) &&
           links_redirect(self->files, NEW, &plans[NEW], error) &&
           links_make(self->files, ask_for_layout, self, error);
}

relinker *relink_open(links *files, bool is_survey)
{
    layouts *self = pool_alloc(files->memory, 1, sizeof *self);
    *self = (layouts){{objection, next}, files, is_survey, .seed = myelin_now_ns()};
    return &self->outside;
}
