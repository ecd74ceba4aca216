#include "util/contents.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* Opening a pipe would wait for its writer. */
static FILE *open_regular(const char *path)
{
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode) ? fopen(path, "re") : NULL;
}

static bool finish(FILE *in)
{
    bool whole = in && !ferror(in);
    if (in)
        fclose(in);
    return whole;
}

uint64_t contents_hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

bool contents_hash(const char *path, uint64_t *hash)
{
    FILE *in = open_regular(path);
    unsigned char bytes[65536];
    for (size_t got; in && (got = fread(bytes, 1, sizeof bytes, in));)
        *hash = contents_hash_bytes(*hash, bytes, got);
    return finish(in);
}

bool contents_hash_quickly(const char *path, uint64_t *hash)
{
    const int64_t large = 16 << 20;
    int64_t size = contents_state(path).size;
    if (size < large || !contents_start_with(path, "\177ELF"))
        return contents_hash(path, hash);
    FILE *in = open_regular(path);
    unsigned char bytes[65536];
    if (in)
        *hash =
            contents_hash_bytes(*hash ^ (uint64_t)size, bytes, fread(bytes, 1, sizeof bytes, in));
    return finish(in);
}

uint64_t contents_hash_text(const char *text)
{
    return contents_hash_bytes(HASH_START, text, strlen(text));
}

bool contents_equal(const char *a, const char *b)
{
    if (contents_state(a).size != contents_state(b).size)
        return false;
    FILE *first = open_regular(a), *second = open_regular(b);
    bool equal = first && second;
    char left[32768], right[sizeof left];
    for (size_t got; equal && (got = fread(left, 1, sizeof left, first));)
        equal = fread(right, 1, sizeof right, second) == got && memcmp(left, right, got) == 0;
    equal &= finish(first);
    return finish(second) && equal;
}

bool contents_start_with(const char *path, const char *start)
{
    FILE *in = open_regular(path);
    char bytes[16];
    size_t got = in ? fread(bytes, 1, sizeof bytes, in) : 0;
    return finish(in) && got >= strlen(start) && memcmp(bytes, start, strlen(start)) == 0;
}

file_state contents_state(const char *path)
{
    struct stat info;
    if (stat(path, &info) != 0)
        return (file_state){-1, -1, -1};
    return (file_state){info.st_size, info.st_mtim.tv_sec * 1000000000 + info.st_mtim.tv_nsec,
                        info.st_ctim.tv_sec * 1000000000 + info.st_ctim.tv_nsec};
}
