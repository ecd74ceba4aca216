#include "gpu/kernels/rows.h"

#include "gpu/kernels/review.h"
#include "gpu/kernels/title.h"
#include "util/json_shape.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void put_figures(cJSON *row, const gate *terms, const shipped_kernel *kernel)
{
    kernel_settings given = review_settings(terms, kernel);
    double size =
        given.block_size.given ? (double)given.block_size.whole : kernel_block_size(kernel);
    json_put_text(row, "name", kernel->title->name);
    json_put_number(row, "registers", kernel->registers);
    json_put_number(row, "stack_bytes", kernel->stack_bytes);
    json_put_number(row, "local_bytes", kernel->local_bytes);
    json_put_number(row, "shared_bytes", kernel->shared_bytes);
    json_put_number(row, "code_bytes", kernel->code_bytes);
    if (isnan(size))
        return;
    json_put_number(row, "block_size", size);
    json_put_number(row, "occupancy",
                    kernel_occupancy(kernel, size, given.dynamic_shared_bytes.number));
}

static cJSON *put_row(cJSON *list, const gate *terms, const shipped_kernel *kernel)
{
    cJSON *row = json_put_object(list, NULL);
    json_put_text(row, "symbol", kernel->symbol);
    json_put_text(row, "arch", kernel->arch);
    json_put_text(row, "file", kernel->file);
    if (kernel->is_ptx)
        json_put_bool(row, "ptx_only", true);
    put_figures(row, terms, kernel);
    return row;
}

static void put_hash(cJSON *row, const char *name, uint64_t hash)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRIx64, hash);
    json_put_text(row, name, text);
}

#define PUT_FACT(name)                                                                             \
    if (facts->name > 0)                                                                           \
        json_put_number(object, #name, facts->name);

static void put_facts(cJSON *object, const kernel_facts *facts)
{
    KERNEL_FACTS(PUT_FACT)
}

void rows_put(cJSON *details, const gate *terms, shipped_kernels old, shipped_kernels current,
              bool is_baseline)
{
    cJSON *rows = json_put_array(details, "kernels"), *gone = json_put_array(details, "gone");
    EACH (each, current) {
        const shipped_kernel *kernel = *each, *was = kernel->was;
        cJSON *row = put_row(rows, terms, kernel);
        bool is_same = was && kernel_is_same(was, kernel);
        if (old.count)
            json_put_text(row, "change",
                          !was               ? "new"
                          : is_same          ? "same"
                          : kernel->is_guess ? "guessed"
                                             : "changed");
        if (was && (!is_same || was->title != kernel->title))
            put_figures(json_put_object(row, "old"), terms, was);
        if (!is_baseline)
            continue;
        put_hash(row, "code", kernel->code);
        put_hash(row, "callees", kernel->callees);
        json_put_number(row, "capability", kernel->capability);
        put_facts(json_put_object(row, "facts"), kernel->facts);
    }
    EACH (each, old)
        if (!(*each)->lives_on)
            put_row(gone, terms, *each);
}

#define READ_FACT(name) facts->name = fmax(0, json_number(json_get(row, "facts"), #name));

bool rows_read(pool *memory, const cJSON *document, const char *path, shipped_kernels *found,
               fault *error)
{
    static const shape row_shape[] = {
        {"symbol", cJSON_String, true},       {"arch", cJSON_String, true},
        {"code", cJSON_String, true},         {"callees", cJSON_String, true},
        {"capability", cJSON_Number, true},   {"registers", cJSON_Number, true},
        {"shared_bytes", cJSON_Number, true}, {"code_bytes", cJSON_Number, true},
        {"facts", cJSON_Object, true},        {0}};
    if (!shape_check_each(document, "kernels", row_shape, path, error))
        return false;
    JSON_EACH (row, json_get(document, "kernels")) {
        kernel_facts *facts = pool_alloc(memory, 1, sizeof *facts);
        KERNEL_FACTS(READ_FACT)
        shipped_kernel *kernel = pool_alloc(memory, 1, sizeof *kernel);
        *kernel =
            (shipped_kernel){.symbol = json_text(row, "symbol"),
                             .arch = json_text(row, "arch"),
                             .file = path,
                             .capability = (int)fmin(fabs(json_number(row, "capability")), 1e4),
                             .is_ptx = json_true(row, "ptx_only"),
                             .registers = json_number(row, "registers"),
                             .stack_bytes = json_number(row, "stack_bytes"),
                             .shared_bytes = json_number(row, "shared_bytes"),
                             .local_bytes = json_number(row, "local_bytes"),
                             .code_bytes = json_number(row, "code_bytes"),
                             .code = strtoull(json_text(row, "code"), NULL, 16),
                             .callees = strtoull(json_text(row, "callees"), NULL, 16),
                             .facts = facts};
        PUSH(memory, *found, kernel);
    }
    return found->count || FAIL_IN(error, path, "holds no kernel; record it again");
}
