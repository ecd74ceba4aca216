#include "object/same_object.h"

#include "object/elf.h"
#include "util/text.h"

#include <ctype.h>
#include <string.h>

enum { SHORTEST_STAMP = 6 };

static bool is_stamp(const char *bytes, size_t length)
{
    bool has_mark = false;
    for (size_t i = 0; i < length; i++) {
        if (iscntrl((unsigned char)bytes[i]) && !isspace((unsigned char)bytes[i]))
            return false;
        has_mark |= isdigit((unsigned char)bytes[i]) || bytes[i] == '/';
    }
    return has_mark && length >= SHORTEST_STAMP;
}

static void write_section(const elf_section *section, FILE *out)
{
    size_t size = section->head.sh_size;
    bool has_strings = text_is(section->name, ".rodata") || (section->head.sh_flags & SHF_STRINGS);
    for (size_t at = 0; at < size;) {
        size_t length = has_strings ? strnlen(section->bytes + at, size - at) : size,
               end = at + length;
        /* With the zeros that end and align it. */
        while (end < size && !section->bytes[end])
            end++;
        if (!has_strings || !is_stamp(section->bytes + at, length))
            fwrite(section->bytes + at, 1, end - at, out);
        at = end;
    }
}

/* What goes into a program. It has no bytes if the code is only compiled as it is linked. */
static buffer digest_of(pool *memory, const char *path)
{
    elf_sections all = elf_read(memory, path);
    text_builder builder;
    FILE *out = text_open(&builder);
    bool is_compiled = all.count && elf_top(path).e_type == ET_REL;
    EACH (section, all) {
        is_compiled &= !section->name || !text_starts(section->name, ".gnu.lto_");
        if ((section->head.sh_flags & SHF_ALLOC) && section->bytes)
            write_section(section, out);
    }
    size_t size = (size_t)ftell(out);
    char *bytes = text_close(memory, &builder);
    return (buffer){is_compiled ? bytes : NULL, size};
}

bool elf_same_object(const char *a, const char *b)
{
    pool *memory = pool_new();
    buffer first = digest_of(memory, a), second = digest_of(memory, b);
    bool is_same = first.bytes && second.bytes && first.size == second.size &&
                   memcmp(first.bytes, second.bytes, first.size) == 0;
    pool_free(memory);
    return is_same;
}
