/* A model's layers, from the names of its tensors. */
#include "gates/layers.h"

#include "util/json.h"
#include "util/text.h"

#include <errno.h>
#include <string.h>

/* A little-endian 64-bit length, then that much JSON. The weights after it are never read. */
static const cJSON *read_header(pool *memory, const char *path, FILE *in, fault *error)
{
    unsigned char prefix[9] = {0};
    uint64_t size = 0;
    bool whole = fread(prefix, 1, sizeof prefix, in) == sizeof prefix;
    for (int i = 7; i >= 0; i--)
        size = size << 8 | prefix[i];
    if (!whole || prefix[8] != '{' || size >> 40) {
        fault_set(error, (place){path, 0, 0}, "%s",
                  text_starts((const char *)prefix, "version ")
                      ? "is a Git LFS pointer; run `git lfs pull`"
                  : whole ? "is not a safetensors file"
                          : "is empty or cut short");
        return NULL;
    }
    if (size > JSON_LIMIT) {
        (void)FAIL_LIMIT(error, ((place){path, 0, 0}),
                         "has a header larger than the limit of %zu MiB", JSON_LIMIT / MIB);
        return NULL;
    }
    buffer text = {pool_alloc(memory, size + 1, 1), size};
    if (fseek(in, 8, SEEK_SET) == 0 && fread(text.bytes, 1, size, in) == size)
        return json_parse(memory, path, text, error);
    fault_set(error, (place){path, 0, 0}, "is cut short inside its header");
    return NULL;
}

bool layers_of_model(pool *memory, const char *path, strings *found, fault *error)
{
    FILE *in = fopen(path, "re");
    if (!in)
        return FAIL_IN(error, path, "cannot read: %s", strerror(errno));
    bool is_index = text_ends(path, ".json");
    const cJSON *document =
        is_index ? json_load(memory, path, error) : read_header(memory, path, in, error);
    fclose(in);
    if (!document)
        return false;
    const cJSON *tensors = is_index ? json_get(document, "weight_map") : document;
    if (!cJSON_IsObject(tensors))
        return FAIL_IN(error, path, "is not a safetensors index: it has no \"weight_map\"");
    JSON_EACH (tensor, tensors) {
        const char *name = tensor->string, *dot = strrchr(name, '.');
        if (!text_is(name, "__metadata__"))
            PUSH(memory, *found, dot ? pool_slice(memory, name, (size_t)(dot - name)) : name);
    }
    strings_sort_unique(found);
    return layers_within_limit(found->count, (place){path, 0, 0}, error);
}
