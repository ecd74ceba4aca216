#include "kernels/title.h"

#include "ptx/kernel_name.h"
#include "ptx/toolkit.h"
#include "util/contents.h"
#include "util/globs.h"
#include "util/text.h"

#include <ctype.h>
#include <string.h>

enum { COMMAND_BYTES = 100000 };

static int nesting(char mark)
{
    return strchr("<({[", mark) ? 1 : strchr(">)}]", mark) ? -1 : 0;
}

/* The bracket that the one before `end` closes, or `end` if that is not `closer`. */
static const char *group_start(const char *text, const char *end, char closer)
{
    int depth = 0;
    for (const char *at = end; at > text && end[-1] == closer;)
        if (!(depth += nesting(*--at)))
            return at;
    return end;
}

static uint64_t argument_hash(char *text)
{
    text += strspn(text, " ");
    char *cast = *text == '(' ? strrchr(text, ')') : NULL;
    text = cast && cast[1] ? cast + 1 : text;
    if (isdigit((unsigned char)text[*text == '-']))
        text[strspn(text, "-0123456789")] = '\0';
    return contents_hash_text(text_is(text, "true") ? "1" : text_is(text, "false") ? "0" : text);
}

/* nvcc puts a static function in a namespace that is named after its file's path, and CUB and
 * Thrust name theirs after their version and the architectures. */
static const char *without_hidden_namespaces(pool *memory, const char *signature)
{
    char *text = pool_copy(memory, signature);
    strings starts = STRINGS("(anonymous namespace)::", "_INTERNAL_", "::CUB_", "::THRUST_");
    EACH (start, starts)
        for (char *at = text; (at = strstr(at, *start));) {
            char *name = at + strspn(at, ":"), *end = name + strcspn(name + 1, ":<>,(") + 1;
            if (text_starts(end, "::"))
                memmove(name, end + 2, strlen(end + 2) + 1);
            else
                at = name + 1;
        }
    return text;
}

const kernel_title *title_parse(pool *memory, const char *symbol, const char *signature)
{
    kernel_title *self = pool_alloc(memory, 1, sizeof *self);
    const char *text = without_hidden_namespaces(memory, signature),
               *parameters = group_start(text, text + strlen(text), ')'),
               *arguments = group_start(text, parameters, '>');
    *self = (kernel_title){.family = kernel_plain_name(memory, symbol),
                           .stable = kernel_stable_symbol(memory, symbol),
                           .parameters = parameters};
    char *list = pool_slice(memory, arguments, (size_t)(parameters - arguments));
    self->name =
        text_starts(text, "_Z") ? self->stable : pool_format(memory, "%s%s", self->family, list);
    int depth = 0;
    for (char *at = list, *start = list + 1; *at; at++) {
        depth += nesting(*at);
        if (!depth || (depth == 1 && *at == ',')) {
            *at = '\0';
            PUSH(memory, self->arguments, argument_hash(text_trim(memory, start)));
            start = at + 1;
        }
    }
    return self;
}

typedef struct {
    pool *memory;
    strings symbols;
    size_t done;
    names *titles;
} demangler;

static void take_signature(void *context, const char *line)
{
    demangler *self = context;
    if (self->done == self->symbols.count)
        return;
    const char *symbol = self->symbols.at[self->done++];
    names_add(self->titles, symbol, title_parse(self->memory, symbol, line));
}

static bool demangle(demangler *self, fault *error)
{
    while (self->done < self->symbols.count) {
        strings command = {0};
        strings_append(self->memory, &command, STRINGS("c++filt", "--no-recurse-limit"));
        size_t first = self->done;
        for (size_t i = first, bytes = 0; i < self->symbols.count && bytes < COMMAND_BYTES; i++) {
            PUSH(self->memory, command, kernel_bare_symbol(self->symbols.at[i]));
            bytes += strlen(self->symbols.at[i]);
        }
        if (!toolkit_read(command, take_signature, self, error))
            return false;
        if (self->done == first)
            return FAIL(error, "c++filt printed nothing");
    }
    return true;
}

bool title_all(pool *memory, const shipped_kernels sides[2], fault *error)
{
    demangler self = {.memory = memory, .titles = names_new(memory)};
    for (int side = 0; side < 2; side++)
        EACH (each, sides[side])
            if (text_starts(kernel_bare_symbol((*each)->symbol), "_Z"))
                PUSH(memory, self.symbols, (*each)->symbol);
    strings_sort_unique(&self.symbols);
    bool demangled = demangle(&self, error);
    for (int side = 0; side < 2; side++) {
        EACH (each, sides[side]) {
            const char *symbol = (*each)->symbol;
            const kernel_title *known = names_get(self.titles, symbol);
            (*each)->title =
                known ? known : title_parse(memory, symbol, kernel_bare_symbol(symbol));
        }
    }
    return demangled;
}

bool title_matches(const shipped_kernel *kernel, const char *glob)
{
    return glob_matches(glob, kernel->title->name) || glob_matches(glob, kernel->title->family) ||
           glob_matches(glob, kernel->symbol);
}
