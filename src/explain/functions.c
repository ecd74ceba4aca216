#include "explain/functions.h"

#include "harness/common/clock.h"
#include "object/demangle.h"
#include "util/globs.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef LIST(uint64_t) frame_list;

static int by_frame(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

const code_site *functions_site(const function_table *self, int side, uint64_t frame)
{
    const code_sites *sites = &self->sites[side];
    return allocated(bsearch(&frame, sites->at, sites->count, sizeof *sites->at, by_frame));
}

static code_site site_at(function_table *self, int side, uint64_t frame)
{
    pool *memory = self->memory;
    code_site site = {.frame = frame, .module = image_module_of(&self->images[side], frame)};
    const code_symbol *symbol =
        site.module ? module_symbol_at(site.module, frame_address(frame)) : NULL;
    if (symbol && site.module->is_own) {
        site.in = routines_get(memory, &self->routines, symbol->name);
        const char *called = module_import_called(site.module, frame_address(frame));
        if (called && !image_symbols_named(&self->images[side], called).count)
            site.import.symbol = called;
    }
    if (symbol || !site.module || site.module->is_stripped)
        PUSH(memory, site.frames, (source_frame){.symbol = symbol ? symbol->name : NULL});
    return site;
}

/* Each frame in the list is one sample of its routine. */
static void make_sites(function_table *self, int side, frame_list frames)
{
    code_sites *sites = &self->sites[side];
    *sites = (code_sites){0};
    if (frames.count)
        qsort(frames.at, frames.count, sizeof *frames.at, by_frame);
    EACH (frame, frames) {
        if (frame == frames.at || *frame != frame[-1])
            PUSH(self->memory, *sites, site_at(self, side, *frame));
        routine *in = sites->at[sites->count - 1].in;
        if (in)
            in->samples++;
    }
}

static frame_list sampled_frames(pool *memory, int side, const sampled_pairs *cases, size_t count)
{
    frame_list frames = {0};
    for (const sampled_pairs *pairs = cases; pairs < cases + count; pairs++)
        EACH (pair, *pairs)
            EACH (sample, pair->side[side])
                for (size_t i = 0; i < sample->depth; i++)
                    PUSH(memory, frames, sample->frames[i]);
    return frames;
}

/* A routine's start gives its first line, and all of a changed one shows what is inlined in it. */
static frame_list wanted_frames(const function_table *self, int side)
{
    frame_list frames = {0};
    EACH (site, self->sites[side])
        PUSH(self->memory, frames, site->frame);
    EACH (each, self->routines.all) {
        const routine_side *code = &(*each)->side[side];
        EACH (piece, code->pieces)
            PUSH(self->memory, frames, frame_of((*piece)->in, (*piece)->address));
        if ((*each)->changed == ANSWER_YES)
            EACH (step, code->instructions)
                PUSH(self->memory, frames, step->frame);
    }
    return frames;
}

/* "file:line", which " (discriminator 2)" may follow. What is unknown is "??" or "?". */
static place parse_place(pool *memory, const char *text)
{
    const char *colon = strrchr(text, ':');
    size_t line = colon ? strtoul(colon + 1, NULL, 10) : 0;
    return line ? (place){pool_slice(memory, text, (size_t)(colon - text)), line, 0} : (place){0};
}

/* `lines` has a name and a place for each frame, innermost first. The outermost keeps its symbol.
 */
static void take_frames(pool *memory, code_site *site, const char *const *lines, size_t frames)
{
    site->frames.at[0].at = parse_place(memory, lines[2 * frames - 1]);
    for (size_t i = frames - 1; i-- > 0;)
        if (!text_is(lines[2 * i], "??"))
            PUSH(memory, site->frames,
                 (source_frame){.symbol = lines[2 * i],
                                .at = parse_place(memory, lines[2 * i + 1])});
}

static void add_module_lines(toolbox *tools, code_site *sites, size_t count)
{
    pool *memory = tools->memory;
    strings addresses = {0};
    for (size_t i = 0; i < count; i++)
        PUSH(memory, addresses, pool_format(memory, "%#018" PRIx64, frame_address(sites[i].frame)));
    char *listed = text_join(memory, addresses, "\n");
    strings lines =
        toolbox_run(tools, STRINGS("addr2line", "-a", "-f", "-i", "-e", sites->module->path), "@",
                    (buffer){listed, strlen(listed)});
    for (size_t i = 0, at = 0; i < count && at < lines.count; i++) {
        size_t first = ++at;
        while (at + 1 < lines.count && !text_starts(lines.at[at], "0x"))
            at += 2;
        if (at > first && sites[i].in)
            take_frames(memory, &sites[i], lines.at + first, (at - first) / 2);
    }
}

/* Lines and inlined frames, for the sites that are in the side's own files and have debugging data.
 */
static void add_lines(toolbox *tools, code_sites sites)
{
    for (size_t first = 0, end = 0; first < sites.count; first = end) {
        const code_module *module = sites.at[first].module;
        while (end < sites.count && sites.at[end].module == module)
            end++;
        if (module && module->is_own && module->has_lines)
            add_module_lines(tools, sites.at + first, end - first);
    }
}

static const char *name_of(const function_table *self, const char *symbol)
{
    const routine *known = names_get(self->routines.by_name, symbol);
    if (known && known->renamed_to)
        symbol = known->renamed_to->name;
    const char *title = names_get(self->titles, symbol), *name = title ? title : symbol,
               *entry = strstr(name, "myelin_enter_"), *body = strstr(name, "myelin_body_");
    const char *of = entry  ? entry + strlen("myelin_enter_")
                     : body ? body + strlen("myelin_body_")
                            : NULL;
    return of && !strstr(of, "::") && !memchr(name, '<', (size_t)(of - name))
               ? pool_format(self->memory, "MYELIN_BENCHMARK(%.*s)", (int)strcspn(of, "("), of)
               : name;
}

source_function *functions_named(const function_table *self, const char *symbol)
{
    return names_get(self->by_name, name_of(self, symbol));
}

/* GCC gives every inlined lambda the same name, so its caller has to stand for it. */
static bool is_own(const code_site *site, const source_frame *frame, const char *name)
{
    return site->in &&
           !any_glob_matches(STRINGS("myelin_*", "benchmark::*", "std::*", "_start", "operator()"),
                             name) &&
           !(frame->at.file &&
             any_glob_matches(STRINGS("/usr/include/*", "/usr/lib*", "*/include/c++/*"),
                              frame->at.file));
}

static void note_line(line_range *lines, place at)
{
    if (!lines->file && at.file && at.line)
        *lines = (line_range){at.file, at.line, at.line};
    if (!at.line || !text_is(at.file, lines->file))
        return;
    lines->first = at.line < lines->first ? at.line : lines->first;
    lines->last = at.line > lines->last ? at.line : lines->last;
}

static void attach_function(function_table *self, int side, const code_site *site,
                            source_frame *frame)
{
    pool *memory = self->memory;
    const char *name = frame->symbol   ? name_of(self, frame->symbol)
                       : !site->module ? "[generated code]"
                       : site->module == self->programs[side]
                           ? "[the program]"
                           : pool_format(memory, "[%s]", path_name(site->module->path));
    source_function *found = names_get(self->by_name, name);
    if (!found) {
        found = pool_alloc(memory, 1, sizeof *found);
        *found = (source_function){name, self->all.count, frame->symbol != NULL,
                                   .is_own = is_own(site, frame, name)};
        names_add(self->by_name, name, found);
        PUSH(memory, self->all, found);
    }
    frame->function = found;
    found->is_in[side] = true;
    found->is_in[!side] |=
        !found->is_own || image_symbols_named(&self->images[!side], frame->symbol).count;
    note_line(&found->lines[side], frame->at);
}

static strings symbols_in(const function_table *self)
{
    strings symbols = {0};
    for (int side = OLD; side < SIDES; side++)
        EACH (site, self->sites[side]) {
            EACH (frame, site->frames)
                if (frame->symbol)
                    PUSH(self->memory, symbols, frame->symbol);
            if (site->import.symbol)
                PUSH(self->memory, symbols, site->import.symbol);
        }
    EACH (each, self->routines.all)
        if ((*each)->changed_data)
            PUSH(self->memory, symbols, (*each)->changed_data);
    return symbols;
}

function_table *functions_find(toolbox *tools, const sampler *taken_by, const sampled_pairs *cases,
                               size_t count)
{
    pool *memory = tools->memory;
    function_table *self = pool_alloc(memory, 1, sizeof *self);
    *self = (function_table){.memory = memory,
                             .routines = {.images = self->images, .by_name = names_new(memory)},
                             .titles = names_new(memory),
                             .by_name = names_new(memory)};
    strings paths[] = {sampler_modules(taken_by, OLD), sampler_modules(taken_by, NEW)};
    for (int side = OLD; side < SIDES; side++) {
        const char *program = taken_by->sides[side].found.program;
        code_image *image = &self->images[side];
        *image = image_load(memory, paths[side], paths[!side], program);
        for (size_t i = 0; i < image->count; i++)
            if (text_is(image->modules[i].path, program))
                self->programs[side] = &image->modules[i];
    }
    for (int side = OLD; side < SIDES; side++)
        make_sites(self, side, sampled_frames(memory, side, cases, count));
    routines_compare(tools, &self->routines);
    for (int side = OLD; side < SIDES; side++) {
        make_sites(self, side, wanted_frames(self, side));
        add_lines(tools, self->sites[side]);
    }
    fault why;
    if (!demangle(memory, symbols_in(self), tools->deadline_us - myelin_now_us(), self->titles,
                  &why) &&
        !tools->trouble)
        tools->trouble = pool_copy(memory, why.text);
    for (int side = OLD; side < SIDES; side++)
        EACH (site, self->sites[side]) {
            EACH (frame, site->frames)
                attach_function(self, side, site, frame);
            if (site->import.symbol)
                attach_function(self, side, &(code_site){0}, &site->import);
        }
    return self;
}
