/* A model's layers, from the names of the tensors in all of its files. */
#include "gpu/gates/layers.h"

#include "gpu/gates/tensors.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/globs.h"
#include "util/json.h"
#include "util/paths.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool read_file(pool *memory, const char *path, strings *tensors, fault *error)
{
    FILE *in = fopen(path, "re");
    if (!in)
        return FAIL_IN(error, path, "cannot read: %s", strerror(errno));
    bool is_read = (contents_start_with(path, "GGUF") ? gguf_read : safetensors_read)(
        memory, path, in, contents_state(path).size, tensors, error);
    fclose(in);
    return is_read;
}

/* An index is enough by itself. The shards that are there too know the tied names. */
static bool read_index(pool *memory, const char *path, strings *tensors, fault *error)
{
    const cJSON *document = json_load(memory, path, error);
    if (!document)
        return false;
    const cJSON *listed = json_get(document, "weight_map");
    if (!cJSON_IsObject(listed))
        return FAIL_IN(error, path, "is not a safetensors index: it has no \"weight_map\"");
    JSON_EACH (tensor, listed)
        PUSH(memory, *tensors, tensor->string);
    strings shards = json_strings(memory, listed);
    strings_sort_unique(&shards);
    EACH (name, shards) {
        const char *shard = path_join(memory, path_folder(memory, path), *name);
        if (text_ends(shard, ".safetensors") && file_exists(shard) &&
            !contents_start_with(shard, "version ") && !read_file(memory, shard, tensors, error))
            return false;
    }
    return true;
}

#define NUMBER "[0-9][0-9][0-9][0-9][0-9]"

/* Where the first number is in "model-00002-of-00003.safetensors", or null. */
static const char *shard_number(const char *path)
{
    const char *dot = strrchr(path, '.');
    size_t length = strlen("00002-of-00003");
    return dot && (size_t)(dot - path) > length &&
                   glob_matches("-" NUMBER "-of-" NUMBER ".*", dot - length - 1)
               ? dot - length
               : NULL;
}

static bool read_shards(pool *memory, const char *path, strings *tensors, fault *error)
{
    const char *number = shard_number(path), *rest = number + strlen("00002");
    long count = strtol(rest + strlen("-of-"), NULL, 10);
    for (long i = 1; i <= count; i++) {
        const char *shard = pool_format(memory, "%.*s%05ld%s", (int)(number - path), path, i, rest);
        if (!file_exists(shard) && file_exists(path))
            return FAIL_IN(error, path,
                           "is one of %ld shards, and %s is not beside it; fetch them all, or name "
                           "the model's index",
                           count, path_name(shard));
        if (!read_file(memory, shard, tensors, error))
            return false;
    }
    return true;
}

/* The folder's index, or else its only model. */
static const char *model_in(pool *memory, const char *folder, fault *error)
{
    strings found = folder_list(memory, folder, ".safetensors.index.json"), files = {0};
    strings_append(memory, &files, folder_list(memory, folder, ".safetensors"));
    strings_append(memory, &files, folder_list(memory, folder, ".gguf"));
    bool has_index = found.count > 0;
    names *seen = names_new(memory);
    EACH (file, files) {
        const char *number = shard_number(*file);
        if (!has_index &&
            names_add(seen, number ? pool_slice(memory, *file, (size_t)(number - *file)) : *file,
                      *file))
            PUSH(memory, found, *file);
    }
    if (found.count == 1)
        return found.at[0];
    EACH (file, found)
        *file = path_name(*file);
    if (found.count)
        fault_set(error, (place){folder, 0, 0}, "holds several models, so name one: %s",
                  text_some(memory, found, 5));
    else
        fault_set(error, (place){folder, 0, 0},
                  "holds no .safetensors or .gguf file, and no index");
    return NULL;
}

bool layers_of_model(pool *memory, const char *path, layers *found, fault *error)
{
    strings tensors = {0};
    if (folder_exists(path) && !(path = model_in(memory, path, error)))
        return false;
    if (!(text_ends(path, ".json") ? read_index
          : shard_number(path)     ? read_shards
                                   : read_file)(memory, path, &tensors, error))
        return false;
    strings_sort_unique(&tensors);
    names *seen = names_new(memory);
    EACH (tensor, tensors) {
        const char *dot = strrchr(*tensor, '.'),
                   *name = dot ? pool_slice(memory, *tensor, (size_t)(dot - *tensor)) : *tensor;
        if (names_add(seen, name, name))
            PUSH(memory, *found, (layer){.name = name, .tensor = *tensor});
    }
    return layers_within_limit(found->count, (place){path, 0, 0}, error);
}
