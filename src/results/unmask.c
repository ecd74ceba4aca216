#include "results/unmask.h"

#include "results/mask.h"
#include "util/names.h"
#include "util/text.h"
#include "util/utf8.h"

#include <string.h>

/* Release 0.1 wrote no digests. */
static const bool with_digests[] = {true, false};

static const char *plain_name(const names *by_stored, const char *stored)
{
    const strings *plain = names_get(by_stored, stored);
    return plain && plain->count == 1 ? plain->at[0] : stored;
}

void unmask_names(pool *memory, run_result *stored, strings plain)
{
    mask_identity who = mask_identity_now(memory);
    names *by_stored = names_new(memory);
    EACH (name, plain) {
        for (size_t i = 0; i < COUNT(with_digests); i++) {
            const char *spelt = utf8_repair(memory, mask_name(memory, who, *name, with_digests[i]));
            if (text_is(spelt, *name))
                break;
            names_add(by_stored, spelt, pool_alloc(memory, 1, sizeof(strings)));
            strings *known = names_get(by_stored, spelt);
            if (!strings_have(*known, *name))
                PUSH(memory, *known, *name);
        }
    }
    EACH (each, stored->cases)
        each->name = plain_name(by_stored, each->name);
    EACH (name, stored->filtered_out)
        *name = plain_name(by_stored, *name);
}

static bool is_stored_as(pool *memory, const char *key, const cJSON *plain, const cJSON *stored)
{
    for (size_t i = 0; i < COUNT(with_digests); i++) {
        cJSON *copy = json_own(memory, json_new_copy(plain));
        mask_value(mask_identity_now(memory), copy, key, with_digests[i]);
        char *text = json_print_line(memory, copy);
        fault ignored;
        if (json_equal(stored, json_parse(memory, key, (buffer){text, strlen(text)}, &ignored)))
            return true;
    }
    return false;
}

static const cJSON *unmasked(pool *memory, const char *key, const cJSON *stored, const cJSON *plain)
{
    if (!stored || !plain || json_equal(stored, plain))
        return stored;
    if (is_stored_as(memory, key, plain, stored))
        return plain;
    if (!cJSON_IsObject(stored))
        return stored;
    cJSON *mixed = json_own(memory, cJSON_CreateObject());
    JSON_EACH (member, stored)
        json_put(mixed, member->string,
                 json_new_copy(
                     unmasked(memory, member->string, member, json_get(plain, member->string))));
    return mixed;
}

static void unmask_work(pool *memory, workload *stored, const workload *plain)
{
    stored->dimensions = unmasked(memory, "", stored->dimensions, plain->dimensions);
    stored->parameters = unmasked(memory, "", stored->parameters, plain->parameters);
    if (stored->variant && plain->variant && !text_is(stored->variant, plain->variant) &&
        text_is(stored->variant,
                utf8_repair(memory, mask_text(memory, mask_identity_now(memory), plain->variant))))
        stored->variant = plain->variant;
}

void unmask_like(pool *memory, run_result *stored, const run_result *plain)
{
    unmask_names(memory, stored, run_names(memory, plain));
    stored->provenance = unmasked(memory, "", stored->provenance, plain->provenance);
    names *by_name = names_new(memory);
    EACH (each, plain->cases)
        names_add(by_name, each->name, each);
    EACH (each, stored->cases) {
        const case_result *twin = names_get(by_name, each->name);
        if (twin)
            unmask_work(memory, &each->work, &twin->work);
    }
}
