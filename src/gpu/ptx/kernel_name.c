#include "gpu/ptx/kernel_name.h"

#include "util/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_unstable(const char *part)
{
    static const char *const stamped[] = {"CUB_", "THRUST_", "_V_"};
    for (size_t i = 0; i < COUNT(stamped); i++)
        if (text_starts(part, stamped[i]) && isdigit((unsigned char)part[strlen(stamped[i])]))
            return true;
    return text_starts(part, "_GLOBAL__N") || text_starts(part, "_INTERNAL_");
}

const char *kernel_bare_symbol(const char *symbol)
{
    if (!text_starts(symbol, "__nv_static_"))
        return symbol;
    char *hash = NULL;
    size_t length = strtoul(symbol + strlen("__nv_static_"), &hash, 10);
    return length < strlen(hash) && length + 2 < strlen(hash) ? hash + length + 2 : symbol;
}

/* The Itanium ABI's <length><identifier>, or null. */
static const char *take_identifier(pool *memory, const char **at)
{
    char *start = NULL;
    size_t length = isdigit((unsigned char)**at) ? strtoul(*at, &start, 10) : 0;
    if (!length || strnlen(start, length) < length)
        return NULL;
    *at = start + length;
    return pool_slice(memory, start, length);
}

/* A kernel is never a class's member, so its name ends at the first template argument. */
static strings mangled_parts(pool *memory, const char *at)
{
    strings parts = {0};
    bool nested = *at == 'N';
    at += nested;
    if (text_starts(at, "St")) {
        PUSH(memory, parts, "std");
        at += 2;
    }
    do {
        bool is_tag = *at == 'B';
        at += is_tag || *at == 'L';
        const char *part = take_identifier(memory, &at);
        if (!part)
            break;
        if (!is_tag)
            PUSH(memory, parts, part);
    } while (nested);
    return parts;
}

static strings demangled_parts(pool *memory, const char *signature)
{
    const char *text = text_replace(memory, signature, "(anonymous namespace)::", "");
    text = text_replace(memory, text, "<unnamed>::", "");
    text += text_starts(text, "void ") ? strlen("void ") : 0;
    return text_split(memory, pool_slice(memory, text, strcspn(text, "<(")), ":");
}

const char *kernel_plain_name(pool *memory, const char *symbol)
{
    symbol = kernel_bare_symbol(symbol);
    strings parts = {0}, kept = {0};
    if (text_starts(symbol, "_Z"))
        parts = mangled_parts(memory, symbol + 2);
    else if (strpbrk(symbol, "<("))
        parts = demangled_parts(memory, symbol);
    EACH (part, parts)
        if (!is_unstable(*part))
            PUSH(memory, kept, *part);
    return kept.count ? text_join(memory, kept, "::") : symbol;
}

const char *kernel_stable_symbol(pool *memory, const char *symbol)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    for (const char *at = kernel_bare_symbol(symbol); *at;) {
        /* Each such namespace has a length of two digits. */
        bool stamped =
            isdigit((unsigned char)at[0]) && isdigit((unsigned char)at[1]) && is_unstable(at + 2);
        if (!stamped || !take_identifier(memory, &at))
            fputc(*at++, out);
    }
    return text_close(memory, &builder);
}
