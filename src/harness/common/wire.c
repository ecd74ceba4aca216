#include "harness/common/wire.h"

#include "harness/common/number.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

enum { NUMBER_ROOM = 24 };

static char *put_text(char *out, char *limit, const char *text)
{
    for (size_t i = 0; text[i] && i < MYELIN_WIRE_TEXT && out < limit; i++) {
        char c = text[i];
        if (c == '\t' || c == '\n' || c == '\\')
            *out++ = '\\';
        *out++ = (char)(c == '\t' ? 't' : c == '\n' ? 'n' : c);
    }
    return out;
}

static bool send_all(int socket, const char *bytes, size_t size)
{
    while (size) {
        ssize_t sent = send(socket, bytes, size, MSG_NOSIGNAL);
        if (sent < 0 && errno == EINTR)
            continue;
        if (sent < 0)
            return false;
        bytes += sent;
        size -= (size_t)sent;
    }
    return true;
}

bool myelin_wire_send(int socket, const char *verb, const char *types, ...)
{
    char line[MYELIN_WIRE_LINE];
    char *limit = line + sizeof line - (size_t)MYELIN_WIRE_WORDS * NUMBER_ROOM;
    char *out = put_text(line, limit, verb);
    va_list arguments;
    va_start(arguments, types);
    for (; *types; types++) {
        *out++ = '\t';
        if (*types == 's') {
            out = put_text(out, limit, va_arg(arguments, const char *));
        } else if (*types == 'i') {
            out += snprintf(out, NUMBER_ROOM, "%" PRId64, va_arg(arguments, int64_t));
        } else {
            union {
                uint64_t bits;
                double real;
            } value;
            if (*types == 'd')
                value.real = va_arg(arguments, double);
            else
                value.bits = va_arg(arguments, uint64_t);
            out += snprintf(out, NUMBER_ROOM, "%" PRIu64, value.bits);
        }
    }
    va_end(arguments);
    *out++ = '\n';
    return send_all(socket, line, (size_t)(out - line));
}

bool myelin_wire_take(myelin_wire_reader *reader, myelin_message *message)
{
    char *in = reader->bytes + reader->start;
    char *end = memchr(in, '\n', reader->end - reader->start);
    if (!end)
        return false;
    reader->start = (size_t)(end + 1 - reader->bytes);

    size_t count = 1;
    char *out = in;
    message->word[0] = out;
    for (; in < end; in++) {
        if (*in == '\t') {
            *out++ = '\0';
            if (count < MYELIN_WIRE_WORDS)
                message->word[count++] = out;
        } else if (*in == '\\' && in + 1 < end) {
            in++;
            *out++ = (char)(*in == 't' ? '\t' : *in == 'n' ? '\n' : *in);
        } else {
            *out++ = *in;
        }
    }
    *out = '\0';
    while (count < MYELIN_WIRE_WORDS)
        message->word[count++] = "";
    return true;
}

size_t myelin_wire_room(myelin_wire_reader *reader)
{
    memmove(reader->bytes, reader->bytes + reader->start, reader->end - reader->start);
    reader->end -= reader->start;
    reader->start = 0;
    return sizeof reader->bytes - reader->end;
}

bool myelin_wire_is(const myelin_message *message, const char *verb)
{
    return strcmp(message->word[0], verb) == 0;
}

bool myelin_wire_real(const char *word, double *value)
{
    uint64_t bits = 0;
    if (!myelin_parse_uint(word, &bits))
        return false;
    memcpy(value, &bits, sizeof *value);
    return true;
}
