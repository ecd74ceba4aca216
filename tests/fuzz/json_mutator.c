/* cJSON is not instrumented, so changing bytes seldom gets past it. Half of the mutations of an
 * input that is JSON change one value instead. */
#include "support.h"

#include <stdlib.h>

__attribute__((weak)) size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);

typedef struct {
    cJSON *parent, *value;
} node;

typedef LIST(node) nodes;

static void collect(pool *memory, cJSON *parent, nodes *all)
{
    JSON_EACH (value, parent) {
        PUSH(memory, *all, (node){parent, value});
        collect(memory, value, all);
    }
}

static void mutate(nodes all, unsigned *seed)
{
    static const char *const values[] = {"null",
                                         "true",
                                         "false",
                                         "[]",
                                         "{}",
                                         "[[]]",
                                         "[null]",
                                         "0",
                                         "-0",
                                         "-1",
                                         "1",
                                         "0.5",
                                         "1e-320",
                                         "1e308",
                                         "-1e308",
                                         "1e999",
                                         "4294967296",
                                         "18446744073709551615",
                                         "018446744073709551616",
                                         "\"\"",
                                         "\"a\"",
                                         "\"\xFF\"",
                                         "\"<script>\"",
                                         "\"\\n::x::\\u001b\"",
                                         "\"token=a/b\""};
    node at = all.at[(size_t)rand_r(seed) % all.count],
         other = all.at[(size_t)rand_r(seed) % all.count];
    int choice = rand_r(seed) % 8;
    cJSON *fresh = choice < 4 ? cJSON_CreateRaw(values[(size_t)rand_r(seed) % COUNT(values)])
                              : json_new_copy(choice < 6 ? other.value : at.value);
    const char *key = !at.value->string                    ? NULL
                      : choice == 6 && other.value->string ? other.value->string
                                                           : at.value->string;
    if (key)
        cJSON_AddItemToObject(at.parent, key, fresh);
    else
        cJSON_AddItemToArray(at.parent, fresh);
    if (choice != 6)
        cJSON_Delete(cJSON_DetachItemViaPointer(at.parent, at.value));
    if (choice == 7)
        cJSON_Delete(cJSON_DetachItemViaPointer(at.parent, fresh));
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
    pool *memory = pool_new();
    cJSON *root = seed % 2 ? cJSON_ParseWithLength((const char *)bytes, size) : NULL;
    nodes all = {0};
    collect(memory, root, &all);
    if (all.count)
        mutate(all, &seed);
    char *text = all.count ? cJSON_PrintUnformatted(root) : NULL;
    if (text && strlen(text) < most)
        size = (size_t)snprintf((char *)bytes, most, "%s", text);
    else
        size = LLVMFuzzerMutate(bytes, size, most);
    cJSON_free(text);
    cJSON_Delete(root);
    pool_free(memory);
    return size;
}
