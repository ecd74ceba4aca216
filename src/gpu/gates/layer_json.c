/* The mapping that a program writes. */
#include "gpu/gates/layers.h"

#include "util/json_shape.h"
#include "util/json_skim.h"
#include "util/names.h"
#include "util/text.h"

bool layers_of_json(pool *memory, const char *source, buffer text, layers *found, fault *error)
{
    static const shape top[] = {{"layers", cJSON_Array, true}, {0}};
    static const shape row_shape[] = {
        {"name", cJSON_String, true}, {"kernels", cJSON_Array, false}, {0}};
    if (!layers_within_limit(json_count_rows(text.bytes, STRINGS("layers"), NULL),
                             (place){source, 0, 0}, error))
        return false;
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
    return true;
}
