#include "results/mask.h"

#include "harness/common/number.h"
#include "util/files.h"
#include "util/names.h"
#include "util/text.h"
#include "util/utf8.h"

#include <ctype.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MASKED "[masked"

/* A shorter value is too likely to be an ordinary word of a message as well. */
enum { SHORTEST_VALUE = 6 };

/* They last as long as the process, as its environment does. */
static pool *noted_memory;
static strings noted_values;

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
                           user && *user ? pool_copy(memory, user) : NULL, noted_values};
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

static bool is_number(const char *text)
{
    double number = 0;
    return myelin_parse_real(text, &number);
}

/* What follows the name in --name=value, -nvalue or NAME=value, and otherwise all of it. */
static const char *value_in(const char *word)
{
    size_t name = word_length(word);
    if (name && word[name] == '=')
        return word + name + 1;
    return text_starts(word, "--") ? word + name : *word == '-' && word[1] ? word + 2 : word;
}

static bool is_private(const char *value)
{
    return *value && !is_number(value) && !file_exists(value);
}

void mask_note_values(strings words)
{
    noted_memory = noted_memory ? noted_memory : pool_new();
    EACH (word, words) {
        const char *value = value_in(*word);
        if (strlen(value) >= SHORTEST_VALUE && is_private(value) &&
            !strings_have(noted_values, value))
            PUSH(noted_memory, noted_values, pool_copy(noted_memory, value));
    }
}

const char *mask_word(pool *memory, const char *word)
{
    const char *value = value_in(word);
    return is_number(word) || !is_private(value)
               ? word
               : pool_format(memory, "%.*s" MASKED "]", (int)(value - word), word);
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

    return looks_secret(name, (size_t)(text - 1 - name)) &&
                   !is_number(pool_slice(memory, text, strcspn(text, " \t\r\n/:,")))
               ? strcspn(text, " \t\r\n")
               : 0;
}

/* The length of a URL's login or query, if that starts at `text`. */
static size_t url_secret_length(const char *start, const char *text)
{
    if (text - start > 3 && text_starts(text - 3, "://")) {
        const char *at = memrchr(text, '@', strcspn(text, " \t\r\n"));
        return at && (memchr(text, ':', strcspn(text, "/@")) ||
                      !memchr(text, '/', (size_t)(at - text)))
                   ? (size_t)(at - text)
                   : 0;
    }
    if (text == start || text[-1] != '?')
        return 0;
    const char *word = text;
    while (word > start && !isspace((unsigned char)word[-1]))
        word--;
    return memmem(word, (size_t)(text - word), "://", 3) ? strcspn(text, " \t\r\n\"'") : 0;
}

/* The length of the value at `text`, if "-DNAME=" comes just before it and it is no number. A value
 * may hold spaces, so it goes on to the next option that is outside its quotes. */
static size_t definition_length(pool *memory, const char *start, const char *text)
{
    if (text == start || text[-1] != '=')
        return 0;
    const char *name = text - 1;
    while (name > start && in_word(name[-1]))
        name--;
    size_t length = 0;
    for (bool is_quoted = false;
         text[length] && text[length] != '\n' && (is_quoted || !text_starts(text + length, " -"));
         length++)
        is_quoted ^= text[length] == '"';
    return text_starts(name, "-D") && !is_number(pool_slice(memory, text, length)) ? length : 0;
}

static size_t noted_length(strings values, const char *start, const char *text)
{
    size_t longest = 0;
    EACH (value, values)
        if (*text == **value && text_starts(text, *value) && strlen(*value) > longest &&
            !in_word(text[strlen(*value)]) && (text == start || !in_word(text[-1])))
            longest = strlen(*value);
    return longest;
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
    return digest ? pool_format(memory, MASKED ":%06x]", (hash >> 24 ^ hash) & 0xffffff)
                  : MASKED "]";
}

/* How the text under one key of a document is masked. */
typedef struct {
    mask_identity who;
    /* In a case's name a slash separates arguments, so only what starts like a path is taken for
     * one: "tree/root" must not depend on who ran it. */
    bool is_name;
    bool keeps_digests;
} masking;

static const char *mask(pool *memory, masking how, const char *start)
{
    text_builder builder;
    FILE *out = NULL; /* until there is something to hide, as in most strings there is not */
    const char *copied = start, *home = how.who.home, *user = how.who.user;
    bool in_path = !how.is_name;
    for (const char *text = start; *text;) {
        bool boundary = text == start || !isalnum((unsigned char)text[-1]);
        in_path |= *text == '/' && boundary;
        size_t length = 0;
        if (boundary && !text_starts(text, MASKED)) {
            length = secret_length(memory, start, text);
            length = length ? length : url_secret_length(start, text);
            length = length ? length : token_length(text);
            length = length ? length : noted_length(how.who.values, start, text);
        }
        const char *shown = NULL;
        if (length) {
            shown = hidden_form(memory, text, length, how.keeps_digests);
        } else if (in_path && *text == '/' && home && is_component(text, home)) {
            shown = "$HOME";
            length = strlen(home);
        } else if (in_path && *text == '/' && user && is_component(text + 1, user)) {
            shown = "/$USER";
            length = 1 + strlen(user);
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
    return mask(memory, (masking){.who = who}, text);
}

/* This comes after the rest, so that a digest is that of the value as release 0.2 stored it. */
static const char *mask_definitions(pool *memory, const char *start)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    for (const char *text = start; *text;) {
        size_t length = definition_length(memory, start, text);
        if (length && !(text_starts(text, MASKED) && strcspn(text, "]") + 1 == length))
            fputs(hidden_form(memory, text, length, true), out);
        else
            fwrite(text, 1, length = length ? length : 1, out);
        text += length;
    }
    return text_close(memory, &builder);
}

static bool holds_names(const char *key)
{
    return strings_have(STRINGS("name", "case", "case_name", "filtered_out"), key);
}

/* What a program or a tool has said, as opposed to the names and the words that readers go by. */
static bool holds_quotations(const char *key)
{
    return strings_have(STRINGS("output", "reason", "excuse", "detail", "message", "summary",
                                "label", "change", "warnings", "notes", "remark"),
                        key);
}

static void mask_string(masking how, cJSON *value, const char *key)
{
    pool *scratch = pool_new();
    const char *text = value->valuestring,
               *safe = looks_secret(key, strlen(key)) && !text_starts(text, MASKED)
                           ? hidden_form(scratch, text, strlen(text), how.keeps_digests)
                           : mask(scratch, how, text);
    if (text_ends(key, "flags") || strings_have(STRINGS("excuse", "detail", "message"), key))
        safe = mask_definitions(scratch, safe);
    if (safe != text)
        allocated(cJSON_SetValuestring(value, safe));
    pool_free(scratch);
}

static void mask_within(mask_identity who, cJSON *value, const char *key, bool is_parameter)
{
    is_parameter |= text_starts(key, "parameters");
    /* A difference names its field, whose values are masked as they are in a manifest. */
    const char *differing = json_text(value, "field");
    JSON_EACH (member, value) {
        if (cJSON_IsNumber(member))
            continue;
        const char *inner =
            !member->string ? key
            : differing && strings_have(STRINGS("baseline", "current"), member->string)
                ? differing
                : member->string;
        mask_within(who, member, inner, is_parameter);
    }
    if (!cJSON_IsString(value))
        return;
    if (!is_parameter && !holds_quotations(key))
        who.values = (strings){0};
    mask_string((masking){who, holds_names(key), is_parameter || holds_names(key)}, value, key);
}

void mask_json(mask_identity who, cJSON *document)
{
    mask_within(who, document, "", false);
}

cJSON *masked(cJSON *document)
{
    pool *scratch = pool_new();
    mask_json(mask_identity_now(scratch), document);
    pool_free(scratch);
    return document;
}

/* As release 0.1 wrote it. */
static const char *without_digests(pool *memory, const char *text)
{
    for (const char *at; (at = strstr(text, MASKED ":"));)
        text =
            pool_format(memory, "%.*s" MASKED "%s", (int)(at - text), text, at + strcspn(at, "]"));
    return text;
}

bool mask_alike(pool *memory, const char *path, const cJSON *old, const cJSON *current)
{
    const cJSON *values[] = {old, current};
    const char *texts[SIDES];
    for (int side = OLD; side < SIDES; side++) {
        cJSON *copy = json_own(memory, json_new_copy(values[side]));
        mask_within(mask_identity_now(memory), copy, path, false);
        texts[side] = json_print_line(memory, copy);
    }
    return text_is(texts[OLD], texts[NEW]) ||
           text_is(texts[OLD], without_digests(memory, texts[NEW]));
}

void mask_restore_names(pool *memory, run_result *stored, strings plain)
{
    masking how = {mask_identity_now(memory), .is_name = true, .keeps_digests = true};
    how.who.values = (strings){0};
    names *by_spelling = names_new(memory), *ambiguous = names_new(memory);
    EACH (name, plain) {
        const char *spelt = utf8_repair(memory, mask(memory, how, *name));
        if (text_is(spelt, *name))
            continue;
        strings spellings = STRINGS(spelt, without_digests(memory, spelt));
        EACH (each, spellings)
            if (!names_add(by_spelling, *each, *name) &&
                !text_is(names_get(by_spelling, *each), *name))
                names_add(ambiguous, *each, *each);
    }
    LIST(const char **) places = {0};
    EACH (each, stored->cases)
        PUSH(memory, places, &each->name);
    EACH (name, stored->filtered_out)
        PUSH(memory, places, name);
    EACH (name, places)
        if (names_get(by_spelling, **name) && !names_get(ambiguous, **name))
            **name = names_get(by_spelling, **name);
}
