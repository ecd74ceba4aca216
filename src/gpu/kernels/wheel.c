#include "gpu/kernels/wheel.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

#define DAMAGED "is cut short or damaged; build it again"

enum { MOST_GIB = 32, CHUNK = 1 << 16 };
/* The lengths of its records, without their names and extra fields. */
enum { END_BYTES = 22, LOCATOR_BYTES = 20, ENTRY_BYTES = 46, LOCAL_BYTES = 30 };

/* Little-endian, and 0 past the end. */
static uint64_t field(buffer from, uint64_t at, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size && at < from.size && i < from.size - at; i++)
        value |= (uint64_t)(unsigned char)from.bytes[at + i] << 8 * i;
    return value;
}

static bool has_mark(buffer from, uint64_t at, unsigned mark)
{
    return field(from, at, 4) == ('P' | 'K' << 8 | mark << 16);
}

static bool find_directory(buffer file, uint64_t *start, uint64_t *count)
{
    for (size_t back = END_BYTES; back <= file.size && back <= END_BYTES + UINT16_MAX; back++) {
        uint64_t at = file.size - back;
        if (!has_mark(file, at, 0x0605) || field(file, at + 20, 2) != back - END_BYTES)
            continue;
        bool is_large = has_mark(file, at - LOCATOR_BYTES, 0x0706);
        uint64_t large = field(file, at - LOCATOR_BYTES + 8, 8);
        *count = is_large ? field(file, large + 32, 8) : field(file, at + 10, 2);
        *start = is_large ? field(file, large + 48, 8) : field(file, at + 16, 4);
        return true;
    }
    return false;
}

/* Each that does not fit into 32 bits is in the extra field number 1, in this order. */
static void widen(buffer file, uint64_t extra, uint64_t end, uint64_t *const figures[3])
{
    while (extra < end && field(file, extra, 2) != 1)
        extra += 4 + field(file, extra + 2, 2);
    for (size_t i = 0; i < 3 && extra < end; i++)
        if (*figures[i] == UINT32_MAX) {
            *figures[i] = field(file, extra + 4, 8);
            extra += 8;
        }
}

static bool read_entry(pool *memory, buffer file, uint64_t *at, wheel_member *member, fault *error)
{
    uint64_t entry = *at, length = field(file, entry + 28, 2), extra = entry + ENTRY_BYTES + length,
             method = field(file, entry + 10, 2), packed = field(file, entry + 20, 4),
             size = field(file, entry + 24, 4), local = field(file, entry + 42, 4);
    if (!has_mark(file, entry, 0x0201) || extra > file.size)
        return FAIL(error, DAMAGED);
    *at = extra + field(file, entry + 30, 2);
    widen(file, extra, *at, (uint64_t *const[]){&size, &packed, &local});
    *at += field(file, entry + 32, 2);
    const char *name = pool_slice(memory, file.bytes + entry + ENTRY_BYTES, length);
    uint64_t data = local + LOCAL_BYTES + field(file, local + 26, 2) + field(file, local + 28, 2);
    if (!has_mark(file, local, 0x0403) || data > file.size || packed > file.size - data)
        return FAIL(error, DAMAGED);
    if ((method && method != Z_DEFLATED) || field(file, entry + 8, 2) & 1)
        return FAIL(error, "%s is encrypted, or is packed in another way than a wheel's", name);
    *member = (wheel_member){
        name, {file.bytes + data, packed}, size, (uint32_t)field(file, entry + 16, 4), method != 0};
    return true;
}

bool wheel_list(pool *memory, buffer file, wheel_members *members, fault *error)
{
    uint64_t at = 0, count = 0, left = (uint64_t)MOST_GIB << 30;
    if (!find_directory(file, &at, &count))
        return FAIL(error, DAMAGED);
    if (count > EXPANSION_LIMIT)
        return FAIL_LIMIT(error, (place){0}, "has more files than the limit of %d",
                          EXPANSION_LIMIT);
    for (wheel_member member; count--;) {
        if (!read_entry(memory, file, &at, &member, error))
            return false;
        if (member.size > left)
            return FAIL_LIMIT(error, (place){0}, "unpacks to more than the limit of %d GiB",
                              MOST_GIB);
        left -= member.size;
        PUSH(memory, *members, member);
    }
    return true;
}

typedef struct {
    const wheel_member *member;
    size_t taken;
    z_stream stream;
} unpacker;

/* Returns how many bytes it has given, which is 0 at the end and on a fault. */
static size_t unpack_more(unpacker *self, char *into, size_t size)
{
    buffer packed = self->member->packed;
    z_stream *stream = &self->stream;
    if (!self->member->is_deflated) {
        size = size < packed.size - self->taken ? size : packed.size - self->taken;
        memcpy(into, packed.bytes + self->taken, size);
        self->taken += size;
        return size;
    }
    if (!stream->state && inflateInit2(stream, -MAX_WBITS) != Z_OK)
        return 0;
    stream->next_out = (Bytef *)into;
    stream->avail_out = (uInt)size;
    for (int status = Z_OK; status == Z_OK && stream->avail_out;) {
        size_t offered = packed.size - self->taken < CHUNK ? packed.size - self->taken : CHUNK;
        stream->next_in = (Bytef *)packed.bytes + self->taken;
        stream->avail_in = (uInt)offered;
        status = inflate(stream, Z_NO_FLUSH);
        self->taken += offered - stream->avail_in;
    }
    return size - stream->avail_out;
}

void wheel_peek(const wheel_member *member, char *start, size_t size)
{
    unpacker self = {member, 0, {0}};
    memset(start, 0, size);
    unpack_more(&self, start, size);
    inflateEnd(&self.stream);
}

bool wheel_extract(const wheel_member *member, const char *path, fault *error)
{
    FILE *out = fopen(path, "wxe");
    unpacker self = {member, 0, {0}};
    char chunk[CHUNK];
    uint64_t size = 0;
    uLong checksum = 0;
    bool is_written = out != NULL;
    for (size_t got = 0; is_written && (got = unpack_more(&self, chunk, sizeof chunk)) &&
                         (size += got) <= member->size;) {
        checksum = crc32(checksum, (const Bytef *)chunk, (uInt)got);
        is_written = fwrite(chunk, 1, got, out) == got;
    }
    inflateEnd(&self.stream);
    if ((out && fclose(out) != 0) || !is_written)
        return FAIL(error, "%s can't be unpacked under TMPDIR, or is there twice", member->name);
    return (size == member->size && checksum == member->checksum) ||
           FAIL(error, "%s " DAMAGED, member->name);
}
