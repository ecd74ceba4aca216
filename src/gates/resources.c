#include "gates/resources.h"

#include "compare/classify.h"
#include "kernels/checks.h"
#include "kernels/pairing.h"
#include "kernels/title.h"
#include "ptx/kernel_name.h"
#include "ptx/occupancy.h"
#include "util/globs.h"
#include "util/json_shape.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

static const metric spilled = {.name = "spill_bytes", .unit = "B", .exact = true},
                    occupied = {
                        .name = "occupancy", .unit = "", .higher_is_better = true, .exact = true};

static place place_of(const cJSON *row)
{
    return (place){json_text(row, "file"), (size_t)json_number(row, "line"), 0};
}

/* Instantiations of a template share a name, so a C++ kernel gets its symbol too. */
static const char *title_of(pool *memory, const cJSON *row)
{
    const char *name = json_text(row, "name"), *symbol = json_text(row, "symbol");
    return text_is(name, symbol) ? name
                                 : pool_format(memory, "%s (%.60s%s)", name, symbol,
                                               symbol[strnlen(symbol, 60)] ? "..." : "");
}

static void check_row(gate_run *run, const cJSON *row)
{
    const kernel_limits *limits = &run->self->settings.limits;
    const char *title = title_of(run->memory, row);
    double registers = json_number(row, "registers"), spills = json_number(row, "spill_bytes"),
           shared = json_number(row, "shared_bytes");
    double occupancy = json_number(row, "occupancy"), threads = json_number(row, "block_size");
    if (limits->registers.given && registers > (double)limits->registers.whole)
        gate_error(run, place_of(row),
                   "%s uses %g registers, over the limit of %g; keep fewer values live, or give it "
                   "__launch_bounds__",
                   title, registers, (double)limits->registers.whole);
    if (limits->spill_bytes.given && spills > limits->spill_bytes.number)
        gate_error(run, place_of(row),
                   "%s spills %g bytes, over the limit of %g; keep fewer values live, or allow it "
                   "more registers",
                   title, spills, limits->spill_bytes.number);
    if (limits->local_bytes.given && json_number(row, "stack_bytes") > limits->local_bytes.number)
        gate_error(run, place_of(row), "%s uses %g bytes of local memory, over the limit of %g; %s",
                   title, json_number(row, "stack_bytes"), limits->local_bytes.number,
                   checks_words(CHECK_LOCAL_MEMORY).cure);
    if (limits->shared_bytes.given && shared > limits->shared_bytes.number)
        gate_error(run, place_of(row), "%s uses %g bytes of shared memory, over the limit of %g",
                   title, shared, limits->shared_bytes.number);
    if (occupancy == 0 && json_true(row, "block_size_declared"))
        gate_error(
            run, place_of(row),
            "%s has zero occupancy: a block of %g threads does not fit, so it can't be launched",
            title, threads);
    else if (limits->min_occupancy.given && occupancy < limits->min_occupancy.number)
        gate_error(run, place_of(row),
                   "%s reaches %.3g%% occupancy, under the minimum of %g%%, with %g registers, %g "
                   "bytes of shared memory and %g threads a block",
                   title, occupancy * 100, limits->min_occupancy.number * 100, registers, shared,
                   threads);
    if (json_true(row, "entry") && isnan(occupancy) && limits->min_occupancy.given) {
        run->result.status = GATE_SKIP;
        run->result.summary = "min_occupancy was not checked: this myelin does not know that "
                              "architecture's multiprocessor";
    }
}

void resources_check_limits(gate_run *run)
{
    const cJSON *rows = json_get(run->result.details, "kernels");
    JSON_EACH (row, rows)
        check_row(run, row);
    if (!json_first(rows) && (gate_has_limits(run->self) || run->self->settings.baseline.given))
        gate_error(run, run->self->at,
                   "no kernel is left for 'limits' or 'baseline' to check; is 'exclude' too wide?");
}

static void compare_rows(gate_run *run, const cJSON *old, const cJSON *now, ptx_target arch,
                         const char *advice)
{
    const char *title = title_of(run->memory, now);
    if (classify_is_worse(&spilled, json_number(old, "spill_bytes"),
                          json_number(now, "spill_bytes")))
        gate_error(run, place_of(now), "%s spills more than in the baseline: %g -> %g bytes; %s",
                   title, json_number(old, "spill_bytes"), json_number(now, "spill_bytes"), advice);
    else if (json_number(now, "stack_bytes") > json_number(old, "stack_bytes"))
        gate_error(run, place_of(now),
                   "%s uses more local memory than in the baseline: %g -> %g bytes; %s", title,
                   json_number(old, "stack_bytes"), json_number(now, "stack_bytes"), advice);
    /* A new block_size in the contract is no change in the kernel, nor is declaring the size that
     * the baseline had to guess. */
    kernel_demand before = {
        json_number(json_true(old, "block_size_declared") ? old : now, "block_size"),
        json_number(old, "registers"), json_number(old, "shared_bytes"),
        json_number(old, "barriers")};
    double occupancy = occupancy_share(arch.number, before);
    if (classify_is_worse(&occupied, occupancy, json_number(now, "occupancy")))
        gate_error(run, place_of(now),
                   "%s lost occupancy: %.3g%% -> %.3g%% (registers %g -> %g, shared memory %g -> "
                   "%g bytes); %s",
                   title, occupancy * 100, json_number(now, "occupancy") * 100, before.registers,
                   json_number(now, "registers"), before.shared_bytes,
                   json_number(now, "shared_bytes"), advice);
}

typedef struct {
    LIST(const cJSON *) rows;
    size_t taken;
} candidates;

/* The same kernel by ever looser signs: it may have moved to another file, or changed its
 * parameters. */
enum { BY_FILE, BY_SYMBOL, BY_NAME };

static const char *sign_of(pool *memory, const cJSON *row, int way)
{
    if (way == BY_NAME)
        return json_text(row, "name");
    return pool_format(memory, "%s %s", way == BY_FILE ? path_name(json_text(row, "file")) : "",
                       kernel_stable_symbol(memory, json_text(row, "symbol")));
}

typedef LIST(const cJSON *) rows;

/* Compares the pairs that `way` finds, and leaves the rest in both lists. */
static void pair_rows(gate_run *run, rows *old, rows *current, int way, ptx_target arch,
                      const char *advice)
{
    names *by_sign = names_new(run->memory);
    LIST(candidates *) groups = {0};
    EACH (row, *current) {
        const char *sign = sign_of(run->memory, *row, way);
        candidates *group = pool_alloc(run->memory, 1, sizeof *group);
        if (names_add(by_sign, sign, group))
            PUSH(run->memory, groups, group);
        group = names_get(by_sign, sign);
        PUSH(run->memory, group->rows, *row);
    }
    rows unmatched = {0};
    EACH (row, *old) {
        candidates *group = names_get(by_sign, sign_of(run->memory, *row, way));
        if (group && group->taken < group->rows.count)
            compare_rows(run, *row, group->rows.at[group->taken++], arch, advice);
        else
            PUSH(run->memory, unmatched, *row);
    }
    *old = unmatched;
    *current = (rows){0};
    EACH (group, groups)
        for (size_t i = (*group)->taken; i < (*group)->rows.count; i++)
            PUSH(run->memory, *current, (*group)->rows.at[i]);
}

/* The rows of kernels, each at its index. */
static shipped_kernels kernels_of(pool *memory, rows all)
{
    shipped_kernels found = {0};
    EACH (row, all) {
        shipped_kernel *kernel = pool_alloc(memory, 1, sizeof *kernel);
        *kernel = (shipped_kernel){.symbol = json_text(*row, "symbol"),
                                   .arch = "",
                                   .registers = json_number(*row, "registers"),
                                   .local_bytes = json_number(*row, "stack_bytes")};
        PUSH(memory, found, kernel);
        kernel->index = found.count - 1;
    }
    return found;
}

/* The same for instantiations whose template has gained or lost parameters. */
static void pair_instantiations(gate_run *run, rows *old, rows *current, ptx_target arch,
                                const char *advice)
{
    shipped_kernels sides[] = {kernels_of(run->memory, *old), kernels_of(run->memory, *current)};
    fault no_binutils;
    if (!old->count || !current->count || !title_all(run->memory, sides, &no_binutils))
        return;
    pairing_by_name(sides[0], sides[1]);
    rows unmatched[2] = {0};
    EACH (each, sides[1]) {
        const cJSON *row = current->at[(*each)->index];
        if (!(*each)->was)
            PUSH(run->memory, unmatched[1], row);
        else if (!(*each)->is_guess)
            compare_rows(run, old->at[(*each)->was->index], row, arch, advice);
    }
    EACH (each, sides[0])
        if (!(*each)->lives_on)
            PUSH(run->memory, unmatched[0], old->at[(*each)->index]);
    *old = unmatched[0];
    *current = unmatched[1];
}

bool resources_check_baseline(gate_run *run, ptx_target arch)
{
    static const shape row_shape[] = {{"name", cJSON_String, true},
                                      {"symbol", cJSON_String, true},
                                      {"file", cJSON_String, true},
                                      {"spill_bytes", cJSON_Number, true},
                                      {0}};
    const gate_settings *given = &run->self->settings;
    const char *path = given->baseline.text,
               *advice = "if that is meant, record a new baseline " HOW_TO_RECORD;
    bool is_missing = false;
    const cJSON *stored = gate_load_baseline(run, &is_missing);
    if (!stored || !shape_check_each(stored, "kernels", row_shape, path, run->error))
        return is_missing;
    if (!json_first(json_get(stored, "kernels")))
        return FAIL_IN(run->error, path, "holds no kernel resources; record it again");
    if (!text_is(json_text(stored, "arch"), arch.name)) {
        gate_error(run, given->baseline.at, "the baseline is for %s, not %s; record a new one %s",
                   json_show(run->memory, json_get(stored, "arch")), arch.name, HOW_TO_RECORD);
        return true;
    }
    rows old = {0}, current = {0};
    JSON_EACH (row, json_get(stored, "kernels"))
        if (!any_glob_matches(given->exclude.list, json_text(row, "name")) &&
            !any_glob_matches(given->exclude.list, json_text(row, "symbol")))
            PUSH(run->memory, old, row);
    JSON_EACH (row, json_get(run->result.details, "kernels"))
        PUSH(run->memory, current, row);
    pair_rows(run, &old, &current, BY_FILE, arch, advice);
    pair_rows(run, &old, &current, BY_SYMBOL, arch, advice);
    pair_instantiations(run, &old, &current, arch, advice);
    pair_rows(run, &old, &current, BY_NAME, arch, advice);
    EACH (row, old)
        if (json_true(*row, "entry"))
            gate_error(run, given->baseline.at, "%s is in the baseline and gone from the PTX; %s",
                       title_of(run->memory, *row), advice);
    return true;
}
