#include "gpu/kernels/title.h"

#include "gpu/ptx/kernel_name.h"
#include "gpu/ptx/toolkit.h"
#include "object/demangle.h"
#include "util/contents.h"
#include "util/globs.h"
#include "util/text.h"

#include <ctype.h>
#include <string.h>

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

bool title_all(pool *memory, const shipped_kernels sides[2], fault *error)
{
    strings symbols = {0};
    for (int side = 0; side < 2; side++)
        EACH (each, sides[side])
            PUSH(memory, symbols, kernel_bare_symbol((*each)->symbol));
    names *signatures = names_new(memory), *titles = names_new(memory);
    bool demangled = demangle(memory, symbols, TOOL_TIMEOUT_US, signatures, error);
    for (int side = 0; side < 2; side++) {
        EACH (each, sides[side]) {
            const char *symbol = (*each)->symbol, *bare = kernel_bare_symbol(symbol),
                       *signature = names_get(signatures, bare);
            if (!names_get(titles, symbol))
                names_add(titles, symbol,
                          title_parse(memory, symbol, signature ? signature : bare));
            (*each)->title = names_get(titles, symbol);
        }
    }
    return demangled;
}

bool title_matches(const shipped_kernel *kernel, const char *glob)
{
    return glob_matches(glob, kernel->title->name) || glob_matches(glob, kernel->title->family) ||
           glob_matches(glob, kernel->symbol);
}
