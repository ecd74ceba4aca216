#include "util/utf8.h"

#include "util/text.h"

size_t utf8_length(const char *text)
{
    const unsigned char *byte = (const unsigned char *)text;
    if (byte[0] < 0x80)
        return 1;
    if (byte[0] < 0xC2 || byte[0] > 0xF4)
        return 0;
    /* The second byte's range rules out overlong forms, surrogates and values past U+10FFFF. */
    int low = byte[0] == 0xE0 ? 0xA0 : byte[0] == 0xF0 ? 0x90 : 0x80;
    int high = byte[0] == 0xED ? 0x9F : byte[0] == 0xF4 ? 0x8F : 0xBF;
    if (byte[1] < low || byte[1] > high)
        return 0;
    size_t length = byte[0] < 0xE0 ? 2 : byte[0] < 0xF0 ? 3 : 4;
    for (size_t i = 2; i < length; i++)
        if ((byte[i] & 0xC0) != 0x80)
            return 0;
    return length;
}

const char *utf8_repair(pool *memory, const char *text)
{
    const char *scan = text;
    for (size_t length; *scan && (length = utf8_length(scan));)
        scan += length;
    if (!*scan)
        return text;
    text_builder builder;
    FILE *out = text_open(&builder);
    while (*text) {
        size_t length = utf8_length(text);
        if (length)
            fwrite(text, 1, length, out);
        else
            fprintf(out, "\\x%02x", (unsigned char)*text);
        text += length ? length : 1;
    }
    return text_close(memory, &builder);
}

size_t utf8_mark(const char *text)
{
    return text_starts(text, "\xEF\xBB\xBF") ? 3 : 0;
}
