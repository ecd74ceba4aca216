#include "gpu/kernels/bundle.h"

#include <elf.h>
#include <string.h>

#define PLAIN_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_MAGIC "CCOB"

enum { MOST_ENTRIES = 1000 };

static bool take(buffer *rest, void *into, size_t size)
{
    if (rest->size < size)
        return false;
    memcpy(into, rest->bytes, size);
    *rest = (buffer){rest->bytes + size, rest->size - size};
    return true;
}

/* A count, and for each entry its offset, its size and its name. The magic also starts the names of
 * sections, where text follows it. */
static bool take_plain(pool *memory, buffer bundle, size_t *length, bundled_codes *found)
{
    buffer rest = {bundle.bytes + strlen(PLAIN_MAGIC), bundle.size - strlen(PLAIN_MAGIC)};
    uint64_t count = 0;
    for (take(&rest, &count, sizeof count); count && count <= MOST_ENTRIES; count--) {
        struct {
            uint64_t offset, size, name_length;
        } entry;
        if (!take(&rest, &entry, sizeof entry) || entry.name_length > rest.size ||
            entry.offset > bundle.size || entry.size > bundle.size - entry.offset)
            return false;
        rest = (buffer){rest.bytes + entry.name_length, rest.size - entry.name_length};
        buffer code = {bundle.bytes + entry.offset, entry.size};
        if (code.size >= SELFMAG && memcmp(code.bytes, ELFMAG, SELFMAG) == 0)
            PUSH(memory, *found, (bundled_code){code, false});
        *length = entry.offset + entry.size > *length ? entry.offset + entry.size : *length;
    }
    return true;
}

/* A version and a method, and from version 2 on its whole size, of 64 bits from version 3 on. */
static bool take_compressed(pool *memory, buffer bundle, size_t *length, bundled_codes *found)
{
    enum { LATEST = 3, METHODS = 2 };
    buffer rest = {bundle.bytes + strlen(COMPRESSED_MAGIC), bundle.size - strlen(COMPRESSED_MAGIC)};
    uint16_t head[2];
    uint64_t size = 0;
    if (!take(&rest, head, sizeof head) || !head[0] || head[0] > LATEST || head[1] >= METHODS)
        return true;
    if (head[0] == 1)
        size = bundle.size;
    else if (!take(&rest, &size, head[0] == 2 ? sizeof(uint32_t) : sizeof size) ||
             size > bundle.size)
        return false;
    PUSH(memory, *found, (bundled_code){{bundle.bytes, size}, true});
    *length = size > *length && head[0] > 1 ? size : *length;
    return true;
}

bool bundles_find(pool *memory, buffer file, bundled_codes *found)
{
    static const struct {
        const char *magic;
        bool (*take)(pool *, buffer, size_t *, bundled_codes *);
    } kinds[] = {{PLAIN_MAGIC, take_plain}, {COMPRESSED_MAGIC, take_compressed}};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        char *at = file.bytes, *end = file.bytes + file.size;
        while (at &&
               (at = memmem(at, (size_t)(end - at), kinds[i].magic, strlen(kinds[i].magic)))) {
            size_t length = 1;
            if (!kinds[i].take(memory, (buffer){at, (size_t)(end - at)}, &length, found))
                return false;
            at += length;
        }
    }
    return true;
}
