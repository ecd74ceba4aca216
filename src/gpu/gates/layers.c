/* Lists of layers, as a contract abbreviates them. */
#include "gpu/gates/layers.h"

#include "harness/common/number.h"
#include "util/globs.h"
#include "util/text.h"

#include <string.h>

names *layers_index(pool *memory, layers all)
{
    names *by_name = names_new(memory);
    EACH (each, all)
        names_add(by_name, each->name, each);
    return by_name;
}

layers layers_candidates(const char *glob, layers all, const names *index)
{
    layer *exact = names_get(index, glob);
    return is_glob(glob) ? all : (layers){exact, exact != NULL, 0};
}

bool layers_within_limit(size_t count, place at, fault *error)
{
    return count <= EXPANSION_LIMIT ||
           FAIL_LIMIT(error, at, "this makes more layers than the limit of %d", EXPANSION_LIMIT);
}

static bool expand_braces(pool *memory, const char *inside, place at, strings *choices,
                          fault *error)
{
    const char *dots = strstr(inside, "..");
    if (!dots) {
        *choices = text_split(memory, inside, ", ");
        return choices->count || FAIL_AT(error, at, "'{%s}' is empty", inside);
    }
    const char *from = text_trim(memory, pool_slice(memory, inside, (size_t)(dots - inside)));
    uint64_t first = 0, last = 0;
    if (!myelin_parse_uint(from, &first) ||
        !myelin_parse_uint(text_trim(memory, dots + 2), &last) || last < first)
        return FAIL_AT(error, at, "'{%s}' needs a rising range of whole numbers, such as {0..27}",
                       inside);
    if (!layers_within_limit(last - first, at, error))
        return false;
    for (uint64_t step = 0; step <= last - first; step++)
        PUSH(memory, *choices,
             pool_format(memory, "%0*llu", *from == '0' ? (int)strlen(from) : 0,
                         (unsigned long long)(first + step)));
    return true;
}

bool layers_expand(pool *memory, const char *pattern, place at, strings *expanded, fault *error)
{
    strings made = STRINGS("");
    for (const char *open; (open = strchr(pattern, '{'));) {
        const char *close = strchr(open, '}');
        strings choices = {0}, longer = {0};
        if (!close)
            return FAIL_AT(error, at, "'%s' has a '{' and no '}'", pattern);
        if (!expand_braces(memory, pool_slice(memory, open + 1, (size_t)(close - open - 1)), at,
                           &choices, error))
            return false;
        if (!layers_within_limit(made.count * choices.count, at, error))
            return false;
        EACH (start, made)
            EACH (choice, choices)
                PUSH(memory, longer,
                     pool_format(memory, "%s%.*s%s", *start, (int)(open - pattern), pattern,
                                 *choice));
        made = longer;
        pattern = close + 1;
    }
    EACH (start, made)
        PUSH(memory, *expanded, pool_format(memory, "%s%s", *start, pattern));
    return layers_within_limit(expanded->count, at, error);
}
