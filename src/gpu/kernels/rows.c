#include "gpu/kernels/rows.h"

#include "gpu/kernels/review.h"
#include "gpu/kernels/title.h"
#include "gpu/kernels/vendor.h"
#include "util/json_shape.h"
#include "util/text.h"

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
    if (kernel->variant)
        json_put_text(row, "variant", kernel->variant);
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
    if (from->name > 0)                                                                            \
        json_put_number(object, #name, from->name);

static void put_counts(cJSON *object, const kernel_counts *from)
{
    KERNEL_COUNTS(PUT_FACT)
}

static void put_facts(cJSON *object, const kernel_facts *from)
{
    put_counts(object, &from->all);
    KERNEL_PEAKS(PUT_FACT)
    PUT_FACT(loops)
    PUT_FACT(cold_stack_uses)
    put_counts(json_put_object(object, "looped"), &from->looped);
    if (from->lack)
        json_put_text(object, "lack", from->lack);
}

static void put_launch(cJSON *object, const shipped_kernel *from)
{
    json_put(object, "ptx_targets", json_new_strings(from->ptx_targets));
    PUT_FACT(most_threads)
    PUT_FACT(wave_size)
    if (from->traits.count)
        json_put(object, "traits", json_new_strings(from->traits));
    if (from->lack)
        json_put_text(object, "lack", from->lack);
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
        put_launch(row, kernel);
        put_facts(json_put_object(row, "facts"), kernel->facts);
    }
    EACH (each, old)
        if (!(*each)->lives_on)
            put_row(gone, terms, *each);
}

#define READ_FACT(name) into->name = fmax(absent, json_number(object, #name));

static void read_counts(const cJSON *object, double absent, kernel_counts *into)
{
    KERNEL_COUNTS(READ_FACT)
}

/* A count of 0 is left out. Facts with no "looped" are of release 0.2, which took only some. */
static void read_facts(const cJSON *object, kernel_facts *into)
{
    const cJSON *looped = json_get(object, "looped");
    double absent = looped ? 0 : NAN;
    read_counts(object, absent, &into->all);
    read_counts(looped, absent, &into->looped);
    KERNEL_PEAKS(READ_FACT)
    READ_FACT(cold_stack_uses)
    absent = 0;
    READ_FACT(loops)
    READ_FACT(loop_work)
    READ_FACT(barriers)
    READ_FACT(block_size)
    double *const always[] = {&into->all.loads,           &into->all.load_bytes,
                              &into->all.read_only_loads, &into->all.effects,
                              &into->all.shared_uses,     &into->all.arithmetic,
                              &into->all.doubles,         &into->all.matrix,
                              &into->all.divisions,       &into->all.unknown_calls};
    for (size_t i = 0; i < COUNT(always); i++)
        *always[i] = fmax(0, *always[i]);
    into->lack = looped ? json_text(object, "lack")
                        : "its baseline lacks what the newer checks need; record that again";
}

static strings texts_in(pool *memory, const cJSON *list)
{
    strings texts = {0};
    JSON_EACH (item, list)
        if (cJSON_IsString(item))
            PUSH(memory, texts, item->valuestring);
    strings_sort_unique(&texts);
    return texts;
}

static void read_launch(pool *memory, const cJSON *object, shipped_kernel *into)
{
    const double absent = 0;
    READ_FACT(most_threads)
    READ_FACT(wave_size)
    into->ptx_targets = texts_in(memory, json_get(object, "ptx_targets"));
    into->traits = texts_in(memory, json_get(object, "traits"));
    into->variant = json_text(object, "variant");
    into->lack = json_text(object, "lack");
}

static double count_in(const code_excerpt *part, size_t count)
{
    return count ? *(const double *)((const char *)&part->counts + count) : 0;
}

/* The part that has the most of what a check counts, or else the most work. */
static code_excerpt excerpt_of(const kernel_facts *facts, size_t count, bool wants_loop)
{
    const code_excerpt *best = facts->excerpts.at;
    EACH (each, facts->excerpts)
        if (count_in(each, count) > count_in(best, count) && (each->is_loop || !wants_loop))
            best = each;
    return best ? *best : (code_excerpt){0};
}

/* If it is a loop that has the most on either side, both show a loop. */
static bool is_about_a_loop(const shipped_kernel *kernel, size_t count)
{
    code_excerpt old = excerpt_of(kernel->was->facts, count, false),
                 current = excerpt_of(kernel->facts, count, false);
    double gain = count_in(&current, count) - count_in(&old, count);
    return (gain >= 0 && current.is_loop) || (gain <= 0 && old.is_loop);
}

void rows_put_code(pool *memory, cJSON *details, kernel_notes notes)
{
    enum { MOST_SHOWN = 20 };
    cJSON *shown = json_put_array(details, "code");
    names *seen = names_new(memory);
    size_t count = 0;
    EACH (each, notes) {
        const shipped_kernel *kernel = (*each)->kernel;
        if (!kernel->was || !kernel->facts || !kernel->was->facts || (*each)->is_general ||
            kernel_is_same(kernel->was, kernel))
            continue;
        bool wants_loop = is_about_a_loop(kernel, (*each)->count);
        strings old = excerpt_of(kernel->was->facts, (*each)->count, wants_loop).lines,
                current = excerpt_of(kernel->facts, (*each)->count, wants_loop).lines;
        const char *both = pool_format(memory, "%p %p", (void *)old.at, (void *)current.at);
        if (!current.count || !names_add(seen, both, both) || count++ >= MOST_SHOWN)
            continue;
        cJSON *row = json_put_object(shown, NULL);
        json_put_text(row, "kernel", kernel->title->name);
        json_put_text(row, "arch", kernel->arch);
        json_put_text(row, "check", (*each)->check);
        json_put(row, "old", json_new_strings(old));
        json_put(row, "new", json_new_strings(current));
    }
}

bool rows_read(pool *memory, const cJSON *document, const char *path, shipped_kernels *found,
               fault *error)
{
    static const shape row_shape[] = {
        {"symbol", cJSON_String, true},     {"arch", cJSON_String, true},
        {"code", cJSON_String, true},       {"callees", cJSON_String, true},
        {"capability", cJSON_Number, true}, {"code_bytes", cJSON_Number, true},
        {"facts", cJSON_Object, true},      {0}};
    if (!shape_check_each(document, "kernels", row_shape, path, error))
        return false;
    JSON_EACH (row, json_get(document, "kernels")) {
        kernel_facts *facts = pool_alloc(memory, 1, sizeof *facts);
        read_facts(json_get(row, "facts"), facts);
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
        read_launch(memory, row, kernel);
        PUSH(memory, *found, kernel);
    }
    return found->count || FAIL_IN(error, path, "holds no kernel; record it again");
}
