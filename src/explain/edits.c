#include "explain/edits.h"

#include "util/text.h"

#include <ctype.h>
#include <string.h>

typedef LIST(source_function *) function_list;

/* The file's lines without their white space; blank ones stay. None if it can't be read. */
static const strings *lines_of(pool *memory, names *files, const char *path)
{
    strings *lines = names_get(files, path);
    if (lines)
        return lines;
    names_add(files, path, lines = pool_alloc(memory, 1, sizeof *lines));
    char *rest = file_text(memory, path);
    for (char *line; (line = strsep(&rest, "\n"));) {
        char *kept = line;
        for (const char *c = line; *c; c++)
            if (!isspace((unsigned char)*c))
                *kept++ = *c;
        *kept = '\0';
        PUSH(memory, *lines, line);
    }
    return lines;
}

/* The most of the range's first lines that `other` has in a row. */
static size_t longest_match(const strings *own, line_range range, const strings *other)
{
    size_t longest = 0, count = range.last - range.first + 1;
    for (size_t start = 0; start < other->count && longest < count; start++) {
        size_t same = 0;
        while (same < count && start + same < other->count &&
               text_is(own->at[range.first - 1 + same], other->at[start + same]))
            same++;
        longest = same > longest ? same : longest;
    }
    return longest;
}

/* Its lines may have moved, and a side may have made no code from the first or the last. */
static bool source_differs(pool *memory, names *files, source_function *self)
{
    const line_range *range = self->lines;
    if (!range[OLD].file || !range[NEW].file)
        return false;
    const strings *text[] = {lines_of(memory, files, range[OLD].file),
                             lines_of(memory, files, range[NEW].file)};
    if (range[OLD].last > text[OLD]->count || range[NEW].last > text[NEW]->count)
        return false;
    size_t same[SIDES];
    for (int side = OLD; side < SIDES; side++)
        same[side] = range[side].first + longest_match(text[side], range[side], text[!side]);
    if (same[NEW] <= range[NEW].last)
        self->edited_line = same[NEW];
    return same[NEW] <= range[NEW].last || same[OLD] <= range[OLD].last;
}

static source_function *innermost_own(const code_site *site)
{
    for (size_t i = site->frames.count; i-- > 0;)
        if (site->frames.at[i].function->is_own)
            return site->frames.at[i].function;
    return NULL;
}

/* What the choice of registers does not change: an instruction's constant, or else its name. */
static const char *shape_of(pool *memory, const instruction *step, bool by_constant)
{
    const char *start = by_constant ? strchr(step->text, '$') : step->text;
    return start ? pool_slice(memory, start, strcspn(start, ", ")) : NULL;
}

/* The functions that have an instruction of some shape on one side alone. One that is also inlined
 * in unchanged code can't have been edited, and its caller takes its place. */
static function_list differing_in(const function_table *table, const routine *which,
                                  bool by_constant)
{
    pool *memory = table->memory;
    names *seen[] = {names_new(memory), names_new(memory)};
    function_list found = {0};
    for (int turn = 0; turn < 2 * SIDES; turn++) {
        int side = turn % SIDES;
        EACH (step, which->side[side].instructions) {
            code_site site = *functions_site(table, side, step->frame);
            while (site.frames.count > 1 &&
                   site.frames.at[site.frames.count - 1].function->has_unchanged_copy)
                site.frames.count--;
            source_function *owner = innermost_own(&site);
            const char *shape = owner ? shape_of(memory, step, by_constant) : NULL;
            if (!shape)
                continue;
            shape = pool_format(memory, "%zu %s", owner->index, shape);
            if (turn < SIDES)
                names_add(seen[side], shape, owner);
            else if (!names_get(seen[!side], shape) && owner->is_in[OLD] && owner->is_in[NEW])
                PUSH(memory, found, owner);
        }
    }
    return found;
}

static void list_members(const function_table *table, routine *which)
{
    for (int side = OLD; side < SIDES; side++) {
        names *members = which->side[side].members = names_new(table->memory);
        EACH (step, which->side[side].instructions)
            EACH (frame, functions_site(table, side, step->frame)->frames)
                names_add(members, frame->function->name, frame->function);
        EACH (symbol, which->side[side].calls) {
            source_function *callee = functions_named(table, *symbol);
            if (callee)
                names_add(members, callee->name, callee);
        }
    }
}

bool edits_moved(const routine *caller, const source_function *callee)
{
    const routine_side *code = caller->side;
    return code[OLD].members && code[OLD].pieces.count && code[NEW].pieces.count &&
           !names_get(code[OLD].members, callee->name) !=
               !names_get(code[NEW].members, callee->name);
}

/* The source is the best witness. A macro or a flag leaves none, and then the instructions tell. */
static void blame_within(function_table *table, names *files, routine *which)
{
    list_members(table, which);
    function_list edited = {0};
    names *tried = names_new(table->memory);
    EACH (step, which->side[NEW].instructions)
        EACH (frame, functions_site(table, NEW, step->frame)->frames)
            if (frame->function->is_own && names_add(tried, frame->function->name, frame) &&
                source_differs(table->memory, files, frame->function))
                PUSH(table->memory, edited, frame->function);
    if (!edited.count)
        edited = differing_in(table, which, true);
    if (!edited.count)
        edited = differing_in(table, which, false);
    source_function *outermost = functions_named(table, which->name);
    /* One that has only come to be inlined everywhere, or no longer is, has not changed by that. */
    bool is_on_both = which->side[OLD].pieces.count && which->side[NEW].pieces.count;
    if (!edited.count && outermost &&
        (is_on_both || !outermost->is_in[OLD] || !outermost->is_in[NEW]))
        PUSH(table->memory, edited, outermost);
    EACH (each, edited)
        (*each)->changed = ANSWER_YES;
}

void edits_find(function_table *table)
{
    for (int side = OLD; side < SIDES; side++) {
        EACH (site, table->sites[side]) {
            EACH (frame, site->frames) {
                answer known = site->in ? site->in->changed : ANSWER_NO;
                frame->function->has_unchanged_copy |= known == ANSWER_NO;
                if (known != ANSWER_UNKNOWN)
                    frame->function->changed = ANSWER_NO;
            }
        }
    }
    names *files = names_new(table->memory);
    EACH (each, table->routines.all) {
        routine *which = *each;
        source_function *outermost = functions_named(table, which->name);
        const char *title =
            which->changed_data ? names_get(table->titles, which->changed_data) : NULL;
        if (outermost && which->changed_data)
            outermost->changed_data = title ? title : which->changed_data;
        if (which->changed == ANSWER_YES && !which->renamed_to)
            blame_within(table, files, which);
    }
}

static bool is_name_part(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

/* Before the name may stand `__attribute__((cold))` or `EXPORT(int)`, but no call, value or body.
 */
static bool is_head(const char *line, const char *name)
{
    int depth = 0;
    bool has_closed = false;
    for (const char *c = line; c < name; c++) {
        depth += (*c == '(') - (*c == ')');
        has_closed |= *c == ')';
        bool is_lone_colon = *c == ':' && c[1] != ':' && c[-1] != ':';
        if (!depth && (*c == '{' || *c == '=' || (has_closed && is_lone_colon)))
            return false;
    }
    return depth == 0;
}

/* It starts in the first column, and is no declaration. */
static bool seems_to_define(const char *line, const char *word)
{
    const char *found = strstr(line, word), *semicolon = strchr(line, ';');
    return found && is_name_part(*line) && (found == line || !is_name_part(found[-1])) &&
           is_head(line, found) && (!semicolon || memchr(line, '{', (size_t)(semicolon - line)));
}

place edits_search(pool *memory, const char *name, strings files)
{
    bool is_body = text_starts(name, "MYELIN_BENCHMARK(");
    name = text_replace(memory, name, "(anonymous namespace)::", "");
    const char *end = name + strcspn(name, is_body ? ")" : "<("), *start = is_body ? name : end;
    while (start > name && is_name_part(start[-1]))
        start--;
    const char *word =
        pool_format(memory, "%.*s%s", (int)(end - start), start, is_body ? "," : "(");
    place found = {0};
    size_t count = 0;
    EACH (file, files) {
        char *rest = file_text(memory, *file);
        size_t number = 1;
        for (const char *line; (line = strsep(&rest, "\n")); number++) {
            if (seems_to_define(line, word)) {
                found = (place){*file, number, 0};
                count++;
            }
        }
    }
    return count == 1 ? found : (place){0};
}
