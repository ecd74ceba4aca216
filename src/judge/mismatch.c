#include "judge/mismatch.h"

#include "results/mask.h"
#include "util/globs.h"
#include "util/text.h"

#include <string.h>

#define OUR_FLAG "-falign-functions=64"
#define MAY_DIFFER RULE_WITHIN_BUDGET

/* The first glob that matches a field gives its rejection. */
static const struct {
    const char *field;
    rule_id reason;
} reasons[] = {
    {"toolchain.project_version", MAY_DIFFER},
    {"toolchain.crate_version", MAY_DIFFER},
    {"toolchain.host_arch", RULE_HOST_IDENTITY_MISMATCH},
    {"toolchain.host_os", RULE_HOST_IDENTITY_MISMATCH},
    {"toolchain.cpu_model", RULE_HOST_IDENTITY_MISMATCH},
    {"cpu_id", RULE_HOST_IDENTITY_MISMATCH},
    {"toolchain.*", RULE_BUILD_PROFILE_MISMATCH},
    {"device.name", RULE_HARDWARE_IDENTITY_MISMATCH},
    {"device.uuid", RULE_HARDWARE_IDENTITY_MISMATCH},
    {"device.compute_capability", RULE_HARDWARE_IDENTITY_MISMATCH},
    {"device.sm_arch", RULE_HARDWARE_IDENTITY_MISMATCH},
    {"device.vram_total_mb", RULE_HARDWARE_IDENTITY_MISMATCH},
    {"device.driver_version", RULE_CUDA_ENVIRONMENT_MISMATCH},
    {"device.runtime_version", RULE_CUDA_ENVIRONMENT_MISMATCH},
    {"device.toolchain_version", RULE_CUDA_ENVIRONMENT_MISMATCH},
    {"device.*", MAY_DIFFER},
    {"power_clock.persistence_mode", RULE_POWER_CLOCK_MISMATCH},
    {"power_clock.power_limit_w", RULE_POWER_CLOCK_MISMATCH},
    {"power_clock.graphics_clock_mhz", RULE_POWER_CLOCK_MISMATCH},
    {"power_clock.memory_clock_mhz", RULE_POWER_CLOCK_MISMATCH},
    {"power_clock.locked_clock_mhz", RULE_POWER_CLOCK_MISMATCH},
    {"power_clock.*", MAY_DIFFER},
    {"features", RULE_FEATURE_SET_MISMATCH},
    {"warmup", RULE_WARMUP_MISMATCH},
    {"*", RULE_WORKLOAD_METADATA_MISMATCH},
};

/* Unknown is not different. myelin-accelerator records neither timer nor cache mode, release 0.1
 * no CPU's id, and a clock's lock can go unseen. */
static const char *const only_if_known[] = {"timer", "cache", "cpu_id",
                                            "power_clock.locked_clock_mhz", NULL};

typedef struct {
    pool *memory;
    strings ignored;
    const char *case_name;
    mismatches found;
} finder;

static bool is_ignored(const finder *self, const char *path)
{
    EACH (each, self->ignored) {
        const char *name = *each;
        /* A case's fields may be named with the section that they are stored in. */
        if (self->case_name &&
            (text_is(name, "cases") ||
             (text_is(name, "run") && strings_have(STRINGS("warmup", "seed"), path))))
            return true;
        if (self->case_name && (text_starts(name, "cases.") || text_starts(name, "run.")))
            name = strchr(name, '.') + 1;
        if (glob_matches(name, path) || (text_starts(path, name) && path[strlen(name)] == '.'))
            return true;
    }
    return false;
}

static void check(finder *self, const char *path, const cJSON *old, const cJSON *fresh)
{
    if (json_equal(old, fresh) || is_ignored(self, path) ||
        mask_alike(self->memory, path, old, fresh) ||
        (!(old && fresh) && strings_have(strings_of(only_if_known), path)))
        return;
    size_t row = 0;
    while (!glob_matches(reasons[row].field, path))
        row++;
    if (reasons[row].reason == MAY_DIFFER)
        return;
    size_t index = 0;
    while (index < self->found.count && self->found.at[index].reason != reasons[row].reason)
        index++;
    if (index == self->found.count)
        PUSH(self->memory, self->found,
             (rejection){.reason = reasons[row].reason, .case_name = self->case_name});
    PUSH(self->memory, self->found.at[index].fields, (difference){path, {old, fresh}});
}

static void check_members(finder *self, const char *section, const cJSON *old, const cJSON *fresh)
{
    if (json_equal(old, fresh))
        return;
    strings keys = {0};
    JSON_EACH (member, old)
        PUSH(self->memory, keys, member->string);
    JSON_EACH (member, fresh)
        PUSH(self->memory, keys, member->string);
    strings_sort_unique(&keys);
    EACH (key, keys)
        check(self, pool_format(self->memory, "%s.%s", section, *key), json_get(old, *key),
              json_get(fresh, *key));
}

static const cJSON *feature_set(pool *memory, const run_result *run)
{
    strings features = json_strings(memory, json_get(run->provenance, "features"));
    strings_sort_unique(&features);
    return json_own(memory, json_new_strings(features));
}

/* Without the flag that myelin adds, which must never get a baseline rejected. */
static const cJSON *users_flags(pool *memory, const cJSON *flags)
{
    strings lines = json_strings(memory, flags);
    if (!lines.count)
        return flags;
    EACH (line, lines)
        *line = text_replace(memory, text_replace(memory, *line, " -Xcompiler=" OUR_FLAG, ""),
                             " " OUR_FLAG, "");
    strings_sort_unique(&lines);
    return json_own(memory, json_new_strings(lines));
}

bool mismatch_in_alignment(pool *memory, const run_result *const runs[SIDES])
{
    const cJSON *old = json_get(json_get(runs[OLD]->provenance, "toolchain"), "flags"),
                *current = json_get(json_get(runs[NEW]->provenance, "toolchain"), "flags");
    return !mask_alike(memory, "flags", old, current) &&
           mask_alike(memory, "flags", users_flags(memory, old), users_flags(memory, current));
}

mismatches mismatch_runs(pool *memory, const run_result *const runs[SIDES], strings ignored)
{
    finder self = {.memory = memory};
    strings_append(memory, &self.ignored, ignored);
    if (mismatch_in_alignment(memory, runs))
        PUSH(memory, self.ignored, "toolchain.flags");
    strings sections = STRINGS("toolchain", "device", "power_clock");
    EACH (section, sections)
        check_members(&self, *section, json_get(runs[OLD]->provenance, *section),
                      json_get(runs[NEW]->provenance, *section));
    if (!is_ignored(&self, "toolchain.cpu_model"))
        check(&self, "cpu_id", json_get(runs[OLD]->provenance, "cpu_id"),
              json_get(runs[NEW]->provenance, "cpu_id"));
    check(&self, "features", feature_set(memory, runs[OLD]), feature_set(memory, runs[NEW]));
    return self.found;
}

difference mismatch_of_texts(pool *memory, const char *name, const char *old, const char *current)
{
    return (difference){name,
                        {old ? json_own(memory, json_new_text(old)) : NULL,
                         current ? json_own(memory, json_new_text(current)) : NULL}};
}

static void check_texts(finder *self, const char *name, const char *old, const char *current)
{
    if (text_is(old, current))
        return;
    difference found = mismatch_of_texts(self->memory, name, old, current);
    check(self, name, found.value[OLD], found.value[NEW]);
}

static void check_wholes(finder *self, const char *name, whole old, whole current)
{
    if (old.known != current.known || (old.known && old.value != current.value))
        check(self, name, old.known ? json_own(self->memory, json_new_uint(old.value)) : NULL,
              current.known ? json_own(self->memory, json_new_uint(current.value)) : NULL);
}

mismatches mismatch_cases(pool *memory, const case_result *const cases[SIDES], strings ignored,
                          mismatch_scope scope)
{
    finder self = {.memory = memory, .ignored = ignored, .case_name = cases[NEW]->name};
    const workload *old = &cases[OLD]->work, *fresh = &cases[NEW]->work;
    if (scope != WARMUP_ONLY || (old->warmup.known && fresh->warmup.known))
        check_wholes(&self, "warmup", old->warmup, fresh->warmup);
    if (scope == WARMUP_ONLY)
        return self.found;
    if (scope == WHOLE_WORKLOAD)
        check_texts(&self, "kernel_variant", old->variant, fresh->variant);
    check_wholes(&self, "seed", old->seed, fresh->seed);
    check_texts(&self, "timer", old->timer, fresh->timer);
    check_texts(&self, "cache", old->cache, fresh->cache);
    check_members(&self, "input_dimensions", old->dimensions, fresh->dimensions);
    check_members(&self, "parameters", old->parameters, fresh->parameters);
    return self.found;
}
