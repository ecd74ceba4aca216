#include "project/offer.h"

#include "os/child.h"
#include "results/flags.h"
#include "results/record.h"
#include "util/contents.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>

#define PREPROCESSING_TIMEOUT_US 3600e6

static const char *stem_of(pool *memory, const char *folder, strings command)
{
    return pool_format(memory, "%s/%016" PRIx64, folder,
                       contents_hash_text(text_join(memory, command, "\n")));
}

bool offer_exists(pool *memory, const char *folder, strings command)
{
    return file_exists(stem_of(memory, folder, command));
}

const char *offer_hash(pool *memory, const char *path)
{
    uint64_t hash = HASH_START;
    return contents_hash(path, &hash) ? pool_format(memory, "%016" PRIx64, hash) : NULL;
}

const char *offer_stamp(pool *memory, const char *path)
{
    return pool_format(memory, "@%" PRId64, contents_state(path).changed_ns);
}

static bool is_as_offered(pool *memory, const char *path, const char *hash)
{
    return *hash == '-' ||
           text_is(hash, *hash == '@' ? offer_stamp(memory, path) : offer_hash(memory, path));
}

strings offer_preprocessing(pool *memory, strings command, const char *output)
{
    strings words = {0};
    for (size_t i = 0; i < command.count; i++) {
        if (strings_have(STRINGS("-o", "-MT", "-MF"), command.at[i]))
            i++;
        else if (!strings_have(STRINGS("-c", "-MD", "-MMD"), command.at[i]))
            PUSH(memory, words, command.at[i]);
    }
    strings_append(memory, &words, STRINGS("-E", "-P", "-o", output));
    return words;
}

bool offer_write(pool *memory, const char *folder, const offer *self, buffer object, fault *error)
{
    const char *stem = stem_of(memory, folder, self->command);
    text_builder builder;
    FILE *out = text_open(&builder);
    fprintf(out, "preprocessed=%s\n", self->preprocessed ? self->preprocessed : "");
    for (size_t i = 0; i < self->inputs.count; i++)
        fprintf(out, "input=%s\nhash=%s\n", self->inputs.at[i], self->hashes.at[i]);
    char *text = text_close(memory, &builder);
    return file_write_bytes(pool_format(memory, "%s.o", stem), object, error) &&
           file_write_bytes(stem, (buffer){text, strlen(text)}, error);
}

static bool preprocesses_to(pool *memory, strings command, const char *stem, const char *hash)
{
    const char *output = pool_format(memory, "%s.i", stem);
    child_result result;
    fault failed; /* then the compiler says why */
    bool is_same =
        child_run(memory, &(child_plan){.command = offer_preprocessing(memory, command, output)},
                  PREPROCESSING_TIMEOUT_US, &result, &failed) &&
        !result.status && text_is(offer_hash(memory, output), hash);
    return file_remove(output, &failed) && is_same;
}

/* As a compiler writes it for Make and Ninja. */
static buffer dependency_rule(pool *memory, const char *object, strings inputs)
{
    strings words = {0};
    PUSH(memory, words, object);
    strings_append(memory, &words, inputs);
    EACH (word, words)
        *word = text_replace(
            memory, text_replace(memory, text_replace(memory, *word, "$", "$$"), "#", "\\#"), " ",
            "\\ ");
    words.at[0] = pool_format(memory, "%s:", words.at[0]);
    char *text = pool_format(memory, "%s\n", text_join(memory, words, " \\\n "));
    return (buffer){text, strlen(text)};
}

bool offer_take(pool *memory, const char *folder, strings command)
{
    const char *stem = stem_of(memory, folder, command), *object = flags_value_of(command, "-o"),
               *rules = flags_value_of(command, "-MF"), *target = flags_value_of(command, "-MT");
    cmake_record record;
    fault none; /* then the compiler makes it */
    if (!object || !rules || !target || !record_load(memory, stem, &record, &none))
        return false;
    strings inputs = record_all(&record, "input"), hashes = record_all(&record, "hash");
    bool holds = inputs.count == hashes.count;
    for (size_t i = 0; holds && i < inputs.count; i++)
        holds = is_as_offered(memory, inputs.at[i], hashes.at[i]);
    const char *preprocessed = record_get(&record, "preprocessed");
    return holds && (!preprocessed || preprocesses_to(memory, command, stem, preprocessed)) &&
           file_write_bytes(rules, dependency_rule(memory, target, inputs), &none) &&
           file_copy(pool_format(memory, "%s.o", stem), object, &none);
}
