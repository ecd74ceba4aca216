#include "gates/layers.h"

#include "base/json.h"
#include "base/names.h"
#include "base/text.h"
#include "common/number.h"
#include "contract/contract.h"
#include "results/shape.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static bool too_many(place at, fault *error)
{
    return FAIL_LIMIT(error, at, "this makes more layers than the limit of %d", EXPANSION_LIMIT);
}

static bool expand_braces(pool *memory, const char *inside, place at, strings *choices,
                          fault *error)
{
    const char *dots = strstr(inside, "..");
    if (!dots) {
        *choices = text_split(memory, inside, ", ");
        return choices->count || FAIL_AT(error, at, "'{%s}' is empty", inside);
    }
    const char *from = text_trim(memory, pool_slice(memory, inside, (size_t)(dots - inside)));
    uint64_t first = 0, last = 0;
    if (!myelin_parse_uint(from, &first) ||
        !myelin_parse_uint(text_trim(memory, dots + 2), &last) || last < first)
        return FAIL_AT(error, at, "'{%s}' needs a rising range of whole numbers, such as {0..27}",
                       inside);
    if (last - first >= EXPANSION_LIMIT)
        return too_many(at, error);
    for (uint64_t step = 0; step <= last - first; step++)
        PUSH(memory, *choices,
             pool_format(memory, "%0*llu", *from == '0' ? (int)strlen(from) : 0,
                         (unsigned long long)(first + step)));
    return true;
}

bool layers_expand(pool *memory, const char *pattern, place at, strings *expanded, fault *error)
{
    strings made = STRINGS("");
    for (const char *open; (open = strchr(pattern, '{'));) {
        const char *close = strchr(open, '}');
        strings choices = {0}, longer = {0};
        if (!close)
            return FAIL_AT(error, at, "'%s' has a '{' and no '}'", pattern);
        if (!expand_braces(memory, pool_slice(memory, open + 1, (size_t)(close - open - 1)), at,
                           &choices, error))
            return false;
        if (made.count * choices.count > EXPANSION_LIMIT)
            return too_many(at, error);
        EACH (start, made)
            EACH (choice, choices)
                PUSH(memory, longer,
                     pool_format(memory, "%s%.*s%s", *start, (int)(open - pattern), pattern,
                                 *choice));
        made = longer;
        pattern = close + 1;
    }
    EACH (start, made)
        PUSH(memory, *expanded, pool_format(memory, "%s%s", *start, pattern));
    return expanded->count <= EXPANSION_LIMIT || too_many(at, error);
}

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
    return found->count <= EXPANSION_LIMIT || too_many((place){path, 0, 0}, error);
}

bool layers_of_json(pool *memory, const char *source, buffer text, layers *found, fault *error)
{
    static const shape top[] = {{"layers", cJSON_Array, true}, {0}};
    static const shape row_shape[] = {
        {"name", cJSON_String, true}, {"kernels", cJSON_Array, false}, {0}};
    const cJSON *document = json_parse(memory, source, text, error);
    if (!document || !shape_check(document, top, source, "the mapping", error) ||
        !shape_check_each(document, "layers", row_shape, source, error))
        return false;
    names *seen = names_new(memory);
    JSON_EACH (row, json_get(document, "layers")) {
        layer read = {.name = json_text(row, "name")};
        if (!names_add(seen, read.name, row))
            return FAIL_IN(error, source, "lists the layer '%s' twice", read.name);
        JSON_EACH (kernel, json_get(row, "kernels")) {
            const char *name =
                cJSON_IsString(kernel) ? kernel->valuestring : json_text(kernel, "name");
            if (!name || !*name)
                return FAIL_IN(error, source, "a kernel of the layer '%s' has no name", read.name);
            PUSH(memory, read.kernels,
                 (layer_kernel){name, json_number(kernel, "occupancy"), {source, 0, 0}});
        }
        read.count = read.kernels.count;
        PUSH(memory, *found, read);
    }
    return found->count <= EXPANSION_LIMIT || too_many((place){source, 0, 0}, error);
}
