#include "gpu/gates/tensors.h"

#include "util/json.h"
#include "util/names.h"
#include "util/text.h"

#include <math.h>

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
                  : whole ? "is not a safetensors or GGUF file"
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

bool safetensors_read(pool *memory, const char *path, FILE *in, int64_t size, strings *tensors,
                      fault *error)
{
    const cJSON *header = read_header(memory, path, in, error);
    if (!header)
        return false;
    double start = (double)ftell(in), needed = start;
    names *stored = names_new(memory);
    JSON_EACH (tensor, header) {
        if (text_is(tensor->string, "__metadata__"))
            continue;
        PUSH(memory, *tensors, tensor->string);
        names_add(stored, tensor->string, tensor);
        JSON_EACH (offset, json_get(tensor, "data_offsets"))
            needed = fmax(needed, start + offset->valuedouble);
    }
    /* save_model() stores tied weights once, and notes each other name with the one that it kept.
     */
    JSON_EACH (note, json_get(header, "__metadata__"))
        if (note->string && cJSON_IsString(note) && names_get(stored, note->valuestring))
            PUSH(memory, *tensors, note->string);
    return needed <= (double)size || FAIL_IN(error, path, CUT_SHORT, needed, (double)size);
}
