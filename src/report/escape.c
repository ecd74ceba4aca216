#include "report/escape.h"

#include "util/text.h"
#include "util/utf8.h"

#include <ctype.h>
#include <string.h>

const char *escape_plain(pool *memory, const char *text)
{
    text = utf8_repair(memory, text);
    bool clean = !strstr(text, "##[");
    for (const char *c = text; *c && clean; c++)
        clean = isprint((unsigned char)*c);
    if (clean)
        return text;
    text_builder builder;
    FILE *out = text_open(&builder);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (*c == '\n' || *c == '\t')
            fputs(*c == '\n' ? "\\n" : "\\t", out);
        else if (iscntrl(*c))
            fprintf(out, "\\x%02x", *c);
        else if (*c == 0xC2 && c[1] < 0xA0) /* C1 controls */
            fprintf(out, "\\x%02x", *++c);
        else if (*c == 0xEF && c[1] == 0xBF &&
                 c[2] >= 0xBE) /* not characters, and XML refuses them */
            fprintf(out, "\\uff%02x", (c += 2, *c + 0x40));
        else
            fputc(*c, out);
    }
    /* GitHub's runner takes "##[name]" anywhere in a line of a log for a command. */
    return text_replace(memory, text_close(memory, &builder), "##[", "##\\[");
}

static bool follows(const char *start, const char *at, const char *word)
{
    return (size_t)(at - start) >= strlen(word) &&
           strncasecmp(at - strlen(word), word, strlen(word)) == 0;
}

const char *escape_markdown(pool *memory, const char *text)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    const char *start = escape_plain(memory, text);
    for (text = start; *text; text++) {
        /* Inside a word an underscore is no markup, and names are full of them. */
        bool in_word = *text == '_' && text > start && isalnum((unsigned char)text[-1]) &&
                       isalnum((unsigned char)text[1]);
        /* GitHub looks for mentions, references and addresses in the text that it has decoded, so
         * only a space of no width keeps it from finding them. */
        bool refers =
            *text == '@' || (isdigit((unsigned char)text[1]) &&
                             (*text == '#' || (*text == '-' && follows(start, text, "gh"))));
        if (refers || (*text == '.' && follows(start, text, "www")))
            fprintf(out, "&#%d;&#8203;", *text);
        else if (strchr("<>&", *text))
            fprintf(out, "&#%d;", *text);
        else if (!in_word && (strchr("\\`*_[]|~#$!", *text) || text_starts(text, "://")))
            fprintf(out, "\\%c", *text);
        else
            fputc(*text, out);
    }
    return text_close(memory, &builder);
}

const char *escape_xml(pool *memory, const char *text)
{
    text = escape_plain(memory, text);
    if (!strpbrk(text, "<>&\"'"))
        return text;
    text_builder builder;
    FILE *out = text_open(&builder);
    for (; *text; text++) {
        if (strchr("<>&\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    }
    return text_close(memory, &builder);
}

/* A spreadsheet runs a cell that starts with one of these, quoted or not. */
const char *escape_csv(pool *memory, const char *text)
{
    text = escape_plain(memory, text);
    const char *first = text + strspn(text, " ");
    return pool_format(memory, "\"%s%s\"", *first && strchr("=+-@", *first) ? "'" : "",
                       text_replace(memory, text, "\"", "\"\""));
}

const char *escape_url(pool *memory, const char *url)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    for (const unsigned char *c = (const unsigned char *)url; *c; c++)
        fprintf(out, isalnum(*c) || strchr(":/.-_~?=+%", *c) ? "%c" : "%%%02X", *c);
    return text_close(memory, &builder);
}

const char *escape_lines(pool *memory, const char *text, const char *escape(pool *, const char *),
                         const char *between)
{
    if (!strpbrk(text, "\r\n"))
        return escape(memory, text);
    strings lines = text_split(memory, text, "\r\n");
    EACH (line, lines)
        *line = escape(memory, *line);
    return text_join(memory, lines, between);
}

/* Double quotes, since masking may put $HOME in later. */
const char *escape_shell(pool *memory, const char *word)
{
    bool is_plain = *word;
    for (const char *c = word; *c; c++)
        is_plain &= isalnum((unsigned char)*c) || strchr("_-+=%/.,:@", *c);
    if (is_plain)
        return word;
    text_builder builder;
    FILE *out = text_open(&builder);
    fputc('"', out);
    for (const char *c = word; *c; c++) {
        if (*c == '!')
            fputs("\"'!'\"", out);
        else if (text_starts(c, "#[")) /* which escape_plain() would otherwise change */
            fputs("#\"\"", out);
        else if (iscntrl((unsigned char)*c))
            fprintf(out, "\"$'\\x%02x'\"", *c);
        else
            fprintf(out, strchr("\"$`\\", *c) ? "\\%c" : "%c", *c);
    }
    fputc('"', out);
    return text_close(memory, &builder);
}
