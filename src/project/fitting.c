#include "project/fitting.h"

#include "os/child.h"
#include "os/cpu.h"
#include "project/code.h"
#include "project/compiled.h"
#include "project/embedded.h"
#include "project/offer.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/globs.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>
#include <string.h>

#define PREPROCESSING_TIMEOUT_US 3600e6

typedef struct {
    const char *own, *hash; /* as in an offer; the second is null if it forbids one */
    int64_t changed_ns;
} input_state;

typedef struct {
    offer made;
    const compiled_object *object;
    bool is_opaque;           /* its strings can't be found in it */
    child_plan preprocessing; /* has no command if the offer needs no such proof */
} candidate;

typedef LIST(candidate) candidates;

/* The assembler reads files of its own, which no compiler lists. */
static bool includes_unseen_files(const char *path)
{
    pool *scratch = pool_new();
    buffer content;
    fault unreadable;
    bool does = !file_read(scratch, path, 256 * MIB, &content, &unreadable) ||
                strcasestr(content.bytes, ".incbin") || strstr(content.bytes, ".include ") ||
                strstr(content.bytes, ".include\t") || strstr(content.bytes, ".include\"") ||
                strstr(content.bytes, ".include\\");
    pool_free(scratch);
    return does;
}

static const input_state *look_at(donor *self, const char *path)
{
    input_state *state = names_get(self->inputs, path);
    if (state)
        return state;
    state = pool_alloc(self->memory, 1, sizeof *state);
    names_add(self->inputs, path, state);
    *state = (input_state){donor_as_own(self, path), NULL, contents_state(path).changed_ns};
    if (includes_unseen_files(path))
        return state;
    mapped_path mapped;
    const char *real = path_real(self->memory, path);
    /* Any other file is read under the trace, which so sees a link into today's trees. */
    if (text_is(state->own, path) && real && !trees_map(self->commit, real, &mapped)) {
        state->hash = "-";
        PUSH(self->memory, self->outside, (file_use){.kind = USE_READ, .path = path, .real = path});
    } else if (!file_exists(state->own) || contents_equal(state->own, path)) {
        const char *own = path_real(self->memory, state->own);
        bool is_source =
            own && trees_map(self->commit, own, &mapped) && mapped.is_own && mapped.name;
        /* The commit may yet generate any other. */
        state->hash = is_source ? offer_stamp(self->memory, own) : offer_hash(self->memory, path);
    }
    return state;
}

/* CMake hands nvcc its include folders in such a file, with the Makefile generator. */
static bool has_same_folders(const donor *self, const char *path)
{
    const char *text = file_text(self->memory, path);
    return text && text_starts(path_name(path), "includes_") &&
           text_is(donor_as_own(self, text), file_text(self->memory, donor_as_own(self, path)));
}

/* False if a word may make the compiler read or write a file that it does not list. */
static bool is_plain(const donor *self, const compiled_object *object, bool *needs_proof)
{
    strings words = object->command;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.at[i], *value = strrchr(word, '=');
        bool names_a_tree = !text_is(donor_as_own(self, word), word);
        if (strings_have(STRINGS("-o", "-MT", "-MF", "-I", "-isystem", "-iquote", "-idirafter"),
                         word)) {
            i++;
        } else if (text_is(word, "--options-file") && i + 1 < words.count) {
            if (!has_same_folders(self, path_join(self->memory, object->folder, words.at[++i])))
                return false;
        } else if (text_starts(word, "-D")) {
            /* The object's bytes need not show a path that has gone into it. */
            *needs_proof |= names_a_tree;
        } else if (any_glob_matches(STRINGS("-I*", "-isystem*", "-f*-prefix-map=*"), word) ||
                   strings_have(object->inputs, word)) {
            continue;
        } else if (names_a_tree ||
                   any_glob_matches(STRINGS("@*", "-MM*", "-Wp,*", "-f*profile*", "-fbranch-prob*",
                                            "*coverage*", "-fmodule*", "-fplugin*",
                                            "-gsplit-dwarf*", "-Wa,*"),
                                    word) ||
                   (*(value = value ? value + 1 : word) && *value != '/' &&
                    file_exists(path_join(self->memory, object->folder, value)))) {
            return false;
        }
    }
    return true;
}

static bool consider(donor *self, const compiled_object *object, candidate *found)
{
    pool *memory = self->memory;
    *found = (candidate){.object = object, .is_opaque = !code_is_binary(object->path)};
    EACH (word, object->command)
        PUSH(memory, found->made.command, donor_as_own(self, *word));
    bool needs_proof = self->has_other_files || object->follows_custom_commands;
    if (offer_exists(memory, offers_folder(self->commit), found->made.command) ||
        file_exists(donor_as_own(self, object->path)) || !is_plain(self, object, &needs_proof))
        return false;
    int64_t made_ns = contents_state(object->path).written_ns;
    EACH (input, object->inputs) {
        const input_state *state = look_at(self, *input);
        /* No tool can set this time back, so the object was made from what the file holds now. */
        if (!state->hash || state->changed_ns > made_ns)
            return false;
        PUSH(memory, found->made.inputs, state->own);
        PUSH(memory, found->made.hashes, state->hash);
    }
    EACH (word, object->command)
        found->is_opaque |= text_starts(*word, "-flto");
    needs_proof |= found->is_opaque;
    if (needs_proof)
        found->preprocessing = (child_plan){.command = object->command, .folder = object->folder};
    /* A GPU's compiler preprocesses once for each architecture, and shows only one of those. */
    return !needs_proof || !any_glob_matches(STRINGS("cu", "cuda", "hip"),
                                             object->language ? object->language : "");
}

static const char *hash_of_preprocessed(const donor *self, const candidate *each, const char *path)
{
    pool *scratch = pool_new();
    buffer content;
    fault unreadable;
    const char *hash = NULL;
    if (file_read(scratch, path, 1024 * MIB, &content, &unreadable))
        hash = pool_format(
            self->memory, "%016" PRIx64,
            contents_hash_text(
                each->is_opaque
                    ? content.bytes
                    : embedded_move_text(scratch, self, each->object->inputs, content.bytes)));
    pool_free(scratch);
    return hash;
}

/* Counts it in `lacking` if it turns out to be unfit. */
static bool make_offer(const donor *self, const candidate *each, size_t *lacking, fault *error)
{
    pool *scratch = pool_new();
    buffer content;
    fault unreadable;
    bool is_fit = (each->made.preprocessed || !each->preprocessing.command.count) &&
                  file_read(scratch, each->object->path, 1024 * MIB, &content, &unreadable) &&
                  embedded_move(self, each->object->path, each->object->inputs, &content),
         is_done = !is_fit ||
                   offer_write(scratch, offers_folder(self->commit), &each->made, content, error);
    *lacking += !is_fit;
    pool_free(scratch);
    return is_done;
}

/* Preprocesses the donor's side of each that needs it, all at once. */
static void preprocess(const donor *self, candidates some)
{
    pool *memory = self->memory;
    const char *folder = offers_folder(self->commit);
    child *children = pool_alloc(memory, some.count, sizeof *children);
    fault failed; /* then the commit compiles it */
    for (size_t i = 0; i < some.count; i++) {
        child_plan *plan = &some.at[i].preprocessing;
        if (!plan->command.count)
            continue;
        plan->command =
            offer_preprocessing(memory, plan->command, pool_format(memory, "%s/%zu.i", folder, i));
        child_start(&children[i], plan, &failed);
    }
    for (size_t i = 0; i < some.count; i++) {
        candidate *each = &some.at[i];
        child_result result;
        if (children[i].pid &&
            child_collect(memory, &children[i], &each->preprocessing, PREPROCESSING_TIMEOUT_US,
                          &result, &failed) &&
            !result.status)
            each->made.preprocessed =
                hash_of_preprocessed(self, each, pool_format(memory, "%s/%zu.i", folder, i));
    }
}

bool fitting_offer(donor *self, const char *file, size_t *lacking, fault *error)
{
    pool *memory = self->memory;
    compiled_objects objects =
        self->has_other_presets ? (compiled_objects){0} : compiled_load(&self->build, file);
    candidates found = {0};
    EACH (object, objects) {
        candidate next;
        if (consider(self, object, &next))
            PUSH(memory, found, next);
        else if (!file_exists(donor_as_own(self, object->path)) &&
                 !offer_exists(memory, offers_folder(self->commit), next.made.command))
            ++*lacking;
    }
    *lacking += !objects.count;
    size_t at_once = (size_t)cpu_usable(memory).cores + 1;
    for (size_t first = 0; first < found.count; first += at_once) {
        size_t left = found.count - first;
        preprocess(self, (candidates){found.at + first, left < at_once ? left : at_once, 0});
    }
    EACH (each, found)
        if (!make_offer(self, each, lacking, error))
            return false;
    return true;
}
