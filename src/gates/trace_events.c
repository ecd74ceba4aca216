#include "gates/trace_events.h"

#include "util/text.h"
#include "util/utf8.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

/* Unpacking to the limit can take over a second. A gzip file ends with its unpacked size, but a cut
 * one ends with anything, so the ratio of the part that has been read has to agree. */
static bool is_heading_past_limit(gzFile in, int file, size_t unpacked)
{
    struct stat info;
    uint32_t trailer = 0;
    if (fstat(file, &info) != 0 || pread(file, &trailer, sizeof trailer, info.st_size - 4) < 0)
        return false;
    double projected = (double)unpacked * (double)info.st_size / (double)gzoffset(in);
    return (gzdirect(in) ? (size_t)info.st_size : le32toh(trailer)) > JSON_LIMIT &&
           2 * projected > (double)JSON_LIMIT;
}

/* zlib reads a plain file as it is. */
static bool inflate_file(pool *memory, const char *path, buffer *text, fault *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return FAIL_IN(error, path, "cannot read: %s", strerror(errno));
    gzFile in = allocated(gzdopen(file, "rb"));
    bool too_big = false;
    char *bytes = NULL;
    size_t size = 0;
    for (int got = 1; got > 0 && !too_big;) {
        size_t step = size < 4 * MIB ? size + 16384 : 4 * MIB;
        bytes = allocated(realloc(bytes, size + step + 1));
        got = gzread(in, bytes + size, (unsigned)step);
        size += got > 0 ? (size_t)got : 0;
        too_big = size > JSON_LIMIT || (size > 8 * MIB && is_heading_past_limit(in, file, size));
    }
    bytes[size] = '\0';
    pool_adopt(memory, free, bytes);
    int code = Z_OK;
    gzerror(in, &code);
    gzclose(in);
    *text = (buffer){bytes, size};
    if (too_big)
        return FAIL_LIMIT(error, ((place){path, 0, 0}),
                          "holds more JSON than the limit of %zu MiB; profile fewer steps",
                          JSON_LIMIT / MIB);
    return code == Z_OK || FAIL_IN(error, path,
                                   code == Z_BUF_ERROR ? "is cut short: the gzip stream has no end"
                                   : code == Z_ERRNO   ? "cannot be read"
                                                       : "is a damaged gzip file");
}

typedef struct {
    const char *at, *end;
    bool dismissed; /* by the visitor */
} cursor;

static bool take(cursor *self, char mark)
{
    self->at += strspn(self->at, " \t\r\n");
    bool present = *self->at == mark;
    self->at += present;
    return present;
}

static cJSON *take_value(cursor *self)
{
    return cJSON_ParseWithLengthOpts(self->at, (size_t)(self->end - self->at) + 1, &self->at,
                                     false);
}

/* From past the opening bracket. */
static bool take_events(cursor *self, trace_visitor *visit, void *context)
{
    if (take(self, ']'))
        return true;
    do {
        cJSON *event = take_value(self);
        if (!event)
            return false;
        self->dismissed = !visit(event, context);
        cJSON_Delete(event);
    } while (!self->dismissed && take(self, ','));
    return !self->dismissed && take(self, ']');
}

static bool take_members(pool *memory, cursor *self, trace_visitor *visit, void *context,
                         const cJSON **devices)
{
    do {
        cJSON *name = take_value(self), *value = NULL;
        if (!name || !cJSON_IsString(json_own(memory, name)) || !take(self, ':'))
            return false;
        if (text_is(name->valuestring, "traceEvents") && take(self, '[')) {
            if (!take_events(self, visit, context))
                return false;
        } else if (!(value = take_value(self))) {
            return false;
        } else if (text_is(name->valuestring, "deviceProperties")) {
            *devices = json_own(memory, value);
        } else {
            cJSON_Delete(value);
        }
    } while (take(self, ','));
    return take(self, '}');
}

bool trace_visit(pool *memory, const char *path, trace_visitor *visit, void *context,
                 const cJSON **devices, fault *error)
{
    pool *scratch = pool_new();
    buffer text;
    bool valid = inflate_file(scratch, path, &text, error);
    *devices = NULL;
    if (valid) {
        cursor self = {text.bytes + utf8_mark(text.bytes), text.bytes + text.size, false};
        valid = take(&self, '[')
                    ? take_events(&self, visit, context)
                    : take(&self, '{') && take_members(memory, &self, visit, context, devices);
        valid = self.dismissed || (valid && self.at + strspn(self.at, " \t\r\n") == self.end);
        if (!valid)
            json_explain(path, text, self.at, error);
    }
    pool_free(scratch);
    return valid;
}
