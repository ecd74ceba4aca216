#include "gpu/gates/resources.h"

#include "gpu/kernels/pairing.h"
#include "gpu/kernels/review.h"
#include "gpu/kernels/title.h"
#include "util/globs.h"
#include "util/json_shape.h"
#include "util/text.h"

static shipped_kernel *kernel_of(pool *memory, const cJSON *row, ptx_target arch)
{
    uint64_t line = 0;
    json_as_uint(json_get(row, "line"), &line);
    double size = json_number(row, "block_size");
    kernel_facts *facts = pool_alloc(memory, 1, sizeof *facts);
    *facts = (kernel_facts){.barriers = json_number(row, "barriers"),
                            .block_size = json_true(row, "block_size_declared") ? size : 0,
                            .source = {json_text(row, "file"), line, 0}};
    shipped_kernel *kernel = pool_alloc(memory, 1, sizeof *kernel);
    *kernel = (shipped_kernel){.symbol = json_text(row, "symbol"),
                               .arch = pool_copy(memory, arch.name),
                               .file = facts->source.file,
                               .capability = arch.number,
                               .registers = json_number(row, "registers"),
                               .shared_bytes =
                                   json_number(row, "shared_bytes") + RESERVED_SHARED(arch.number),
                               .local_bytes = json_number(row, "stack_bytes"),
                               .spill_bytes = json_number(row, "spill_bytes"),
                               .assumed_block_size = size,
                               .is_device_function = !json_true(row, "entry"),
                               .facts = facts};
    return kernel;
}

static shipped_kernels kernels_in(const gate_run *run, const cJSON *result, ptx_target arch)
{
    strings excluded = run->self->settings.exclude.list;
    shipped_kernels all = {0};
    JSON_EACH (row, json_get(result, "kernels"))
        if (!any_glob_matches(excluded, json_text(row, "name")) &&
            !any_glob_matches(excluded, json_text(row, "symbol")))
            PUSH(run->memory, all, kernel_of(run->memory, row, arch));
    return all;
}

/* Leaves `old` empty when there is no baseline to compare with, which is a finding. */
static bool read_baseline(gate_run *run, ptx_target arch, shipped_kernels *old)
{
    static const shape row_shape[] = {{"name", cJSON_String, true},
                                      {"symbol", cJSON_String, true},
                                      {"file", cJSON_String, true},
                                      {"spill_bytes", cJSON_Number, true},
                                      {0}};
    const setting *given = &run->self->settings.baseline;
    bool is_missing = false;
    const cJSON *stored = gate_load_baseline(run, &is_missing);
    if (!stored || !shape_check_each(stored, "kernels", row_shape, given->text, run->error))
        return is_missing;
    if (!json_first(json_get(stored, "kernels")))
        return FAIL_IN(run->error, given->text, "holds no kernel resources; record it again");
    if (text_is(json_text(stored, "arch"), arch.name))
        *old = kernels_in(run, stored, arch);
    else
        gate_error(run, given->at, "the baseline is for %s, not %s; record a new one %s",
                   json_show(run->memory, json_get(stored, "arch")), arch.name, HOW_TO_RECORD);
    return true;
}

bool resources_check_baseline(gate_run *run, ptx_target arch)
{
    pool *memory = run->memory;
    bool has_baseline = run->self->settings.baseline.given;
    shipped_kernels old = {0}, current = kernels_in(run, run->result.details, arch);
    if (has_baseline && !read_baseline(run, arch, &old))
        return false;
    if (!current.count) {
        if (has_baseline || gate_has_limits(run->self))
            gate_error(
                run, run->self->at,
                "no kernel is left for 'limits' or 'baseline' to check; is 'exclude' too wide?");
        return true;
    }
    if (!title_all(memory, (shipped_kernels[]){old, current}, run->error) && has_baseline)
        diagnostics_add(memory, &run->result.found, false, run->self->at, WITHOUT_TITLES,
                        run->error->text);
    pairing_without_code(old, current);
    gate terms = *run->self;
    terms.settings.fail_on.whole = 1 << CHECK_OCCUPANCY | 1 << CHECK_GONE;
    kernel_review review = {memory, &terms, .if_meant = "or record a new baseline " HOW_TO_RECORD};
    EACH (each, current) {
        review_change(&review, *each);
        review_limits(&review, *each);
    }
    review_losses(&review, old, current);
    diagnostics found = digest_diagnostics(memory, &review.worse);
    EACH (each, found)
        gate_add(run, *each);
    gate_doubt(run, digest_diagnostics(memory, &review.unchecked));
    return true;
}
