#include "results/mask.h"

#include "common/number.h"
#include "util/text.h"

#include <ctype.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

mask_identity mask_identity_now(pool *memory)
{
    const struct passwd *account = getpwuid(getuid());
    const char *home = getenv("HOME"), *user = getenv("USER");
    if (!home && account)
        home = account->pw_dir;
    if (!user && account)
        user = account->pw_name;
    size_t length = home && *home == '/' ? strlen(home) : 0;
    while (length && home[length - 1] == '/')
        length--;
    return (mask_identity){length ? pool_slice(memory, home, length) : NULL,
                           user && *user ? pool_copy(memory, user) : NULL};
}

static bool in_word(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '-';
}

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (in_word(text[length]))
        length++;
    return length;
}

/* True for api_key, githubToken and -DDB_PASSWORD, and false for tokenizer. */
static bool looks_secret(const char *name, size_t length)
{
    static const char *const words[] = {
        "_token_",  "_secret_",  "_password_",   "_passwd_",      "_credential_",   "_credentials_",
        "_apikey_", "_api_key_", "_access_key_", "_private_key_", "_authorization_"};
    if (length > 2 && text_starts(name, "-D")) {
        name += 2;
        length -= 2;
    }
    char spaced[256] = "_";
    size_t used = 1;
    for (size_t i = 0; i < length && used + 4 < sizeof spaced; i++) {
        if (i && isupper((unsigned char)name[i]) && islower((unsigned char)name[i - 1]))
            spaced[used++] = '_';
        spaced[used++] =
            (char)(isalnum((unsigned char)name[i]) ? tolower((unsigned char)name[i]) : '_');
    }
    spaced[used] = '_';
    for (size_t i = 0; i < COUNT(words); i++)
        if (strstr(spaced, words[i]))
            return true;
    return false;
}

static size_t token_length(const char *text)
{
    static const char *const prefixes[] = {"ghp_",  "gho_",        "ghs_",   "ghu_",
                                           "ghr_",  "github_pat_", "glpat-", "sk-",
                                           "xoxb-", "xoxp-",       "AKIA"};
    enum { SHORTEST_BODY = 8 };
    for (size_t i = 0; i < COUNT(prefixes); i++)
        if (*text == *prefixes[i] && text_starts(text, prefixes[i]) &&
            word_length(text + strlen(prefixes[i])) >= SHORTEST_BODY)
            return word_length(text);
    return 0;
}

/* The length of the value at `text`, if "SECRET=" comes just before it and it is no number. */
static size_t secret_length(pool *memory, const char *start, const char *text)
{
    if (text == start || text[-1] != '=')
        return 0;
    const char *name = text - 1;
    while (name > start && in_word(name[-1]))
        name--;

    double number = 0;
    return looks_secret(name, (size_t)(text - 1 - name)) &&
                   !myelin_parse_real(pool_slice(memory, text, strcspn(text, " \t\r\n/:,")),
                                      &number)
               ? strcspn(text, " \t\r\n")
               : 0;
}

static bool is_component(const char *text, const char *component)
{
    if (!text_starts(text, component))
        return false;
    const char *after = text + strlen(component);
    return !in_word(*after) && !(*after == '.' && in_word(after[1]));
}

/* 24 bits of FNV-1a: enough to keep the cases of a sweep apart, and too few to give a token away.
 */
static const char *hidden_form(pool *memory, const char *text, size_t length, bool digest)
{
    uint32_t hash = 0x811c9dc5;
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)text[i]) * 0x01000193;
    return digest ? pool_format(memory, "[masked:%06x]", (hash >> 24 ^ hash) & 0xffffff)
                  : "[masked]";
}

/* In a case's name a slash separates arguments, so only what starts like a path is taken for one:
 * "tree/root" must not depend on who ran it. */
static const char *mask(pool *memory, mask_identity who, const char *start, bool is_name,
                        bool digest)
{
    text_builder builder;
    FILE *out = NULL; /* until there is something to hide, as in most strings there is not */
    const char *copied = start;
    bool in_path = !is_name;
    for (const char *text = start; *text;) {
        bool boundary = text == start || !isalnum((unsigned char)text[-1]);
        in_path |= *text == '/' && boundary;
        size_t length = secret_length(memory, start, text);
        if (!length && boundary)
            length = token_length(text);
        const char *shown = NULL;
        if (length) {
            shown = hidden_form(memory, text, length, digest);
        } else if (in_path && *text == '/' && who.home && is_component(text, who.home)) {
            shown = "$HOME";
            length = strlen(who.home);
        } else if (in_path && *text == '/' && who.user && is_component(text + 1, who.user)) {
            shown = "/$USER";
            length = 1 + strlen(who.user);
        } else {
            text++;
            continue;
        }
        out = out ? out : text_open(&builder);
        fprintf(out, "%.*s%s", (int)(text - copied), copied, shown);
        copied = text += length;
    }
    if (!out)
        return start;
    fputs(copied, out);
    return text_close(memory, &builder);
}

const char *mask_text(pool *memory, mask_identity who, const char *text)
{
    return mask(memory, who, text, false, false);
}

const char *mask_name(pool *memory, mask_identity who, const char *name, bool digest)
{
    return mask(memory, who, name, true, digest);
}

static bool holds_names(const char *key)
{
    return strings_have(STRINGS("name", "case", "case_name", "filtered_out"), key);
}

static void mask_string(mask_identity who, cJSON *value, const char *key, bool digest)
{
    pool *scratch = pool_new();
    const char *text = value->valuestring,
               *safe = looks_secret(key, strlen(key))
                           ? hidden_form(scratch, text, strlen(text), digest)
                           : mask(scratch, who, text, holds_names(key), digest);
    if (safe != text)
        allocated(cJSON_SetValuestring(value, safe));
    pool_free(scratch);
}

static void mask_within(mask_identity who, cJSON *value, const char *key, bool digest,
                        bool is_document)
{
    /* A difference names its field, whose values are masked as they are in a manifest. */
    const char *field = json_text(value, "field");
    JSON_EACH (member, value) {
        if (cJSON_IsNumber(member))
            continue;
        const char *inner = !member->string ? key
                            : field && strings_have(STRINGS("baseline", "current"), member->string)
                                ? field
                                : member->string;
        bool tells_apart = is_document && !digest && (member->child || cJSON_IsString(member)) &&
                           (holds_names(inner) || text_starts(inner, "parameters"));
        mask_within(who, member, inner, digest || tells_apart, is_document);
    }
    if (cJSON_IsString(value))
        mask_string(who, value, key, digest);
}

void mask_value(mask_identity who, cJSON *value, const char *key, bool digest)
{
    mask_within(who, value, key, digest, false);
}

void mask_json(mask_identity who, cJSON *document)
{
    mask_within(who, document, "", false, true);
}

cJSON *masked(cJSON *document)
{
    pool *scratch = pool_new();
    mask_json(mask_identity_now(scratch), document);
    pool_free(scratch);
    return document;
}
