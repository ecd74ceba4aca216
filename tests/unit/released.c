/* Each stored file in tests/released opens whole: written again, it has lost nothing. */
#include "support.h"

#include "gpu/gates/resources.h"
#include "results/comparison.h"
#include "results/document.h"
#include "util/toml.h"

#include <glob.h>
#include <unistd.h>

SUITE(released);

static strings stored(const char *suffix)
{
    strings paths = {0};
    glob_t found;
    cr_assert_eq(chdir(SOURCE_DIR "/tests/released"), 0);
    cr_assert_eq(glob(pool_format(mem, "*/files/{,*/,*/*/}*%s", suffix), GLOB_BRACE, NULL, &found),
                 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        PUSH(mem, paths, pool_copy(mem, found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

/* A later release may add keys. */
static void assert_within(const cJSON *old, const cJSON *now, const char *where)
{
    if (!old->child) {
        cr_assert(json_equal(old, now), "%s: %s became %s", where, json_show(mem, old),
                  json_show(mem, now));
        return;
    }
    int index = 0;
    JSON_EACH (member, old)
        assert_within(member,
                      member->string ? json_get(now, member->string)
                                     : cJSON_GetArrayItem(now, index++),
                      pool_format(mem, "%s/%s", where, member->string ? member->string : "[]"));
}

static cJSON *loaded(const char *path)
{
    cJSON *document = document_load(mem, path, &err);
    assert_ok(document);
    return document;
}

Test(released, manifests)
{
    strings paths = stored(MANIFEST_SUFFIX);
    EACH (path, paths) {
        const run_result *read = manifest_load(mem, *path, &err);
        assert_ok(read);
        cr_assert_eq(read->warnings.count, 0);
        assert_within(loaded(*path), manifest_to_json(mem, read), *path);
    }
}

Test(released, comparisons)
{
    strings paths = stored(COMPARISON_SUFFIX);
    EACH (path, paths) {
        const comparison *read = comparison_from_json(mem, loaded(*path), *path, &err);
        assert_ok(read);
        assert_within(loaded(*path), comparison_to_json(mem, read), *path);
    }
}

Test(released, gate_results)
{
    strings paths = stored(GATE_SUFFIX);
    EACH (path, paths) {
        gate_result read;
        assert_ok(gate_result_from_json(mem, loaded(*path), *path, &read, &err));
        assert_within(loaded(*path), gate_result_to_json(mem, &read), *path);
    }
}

Test(released, a_resource_baseline_still_catches_a_spill)
{
    strings paths = stored("sm_90" GATE_SUFFIX);
    EACH (path, paths) {
        gate self = {.settings.baseline = {.given = true, .text = *path}};
        gate_run run = {.memory = mem,
                        .self = &self,
                        .around = &(gate_context){0},
                        .error = &err,
                        .result.details = loaded(*path)};
        cJSON *kernel = json_first(json_get(run.result.details, "kernels"));
        json_put_number(kernel, "line", 1);
        json_put_number(kernel, "spill_bytes", 8);
        assert_ok(resources_check_baseline(&run, (ptx_target){90, 0, "sm_90"}));
        cr_assert_eq(run.result.found.count, 1);
        assert_has(run.result.found.at[0].message, "0 -> 8 bytes");
    }
}

Test(released, profiles)
{
    strings paths = stored(".toml");
    EACH (path, paths) {
        toml_entries entries = {0};
        const profile *read = profile_load(mem, *path, &err);
        assert_ok(read && toml_load(mem, *path, &entries, &err));
        const cJSON *kept = profile_to_json(mem, read);
        EACH (entry, entries) {
            const cJSON *table = *entry->table ? json_get(kept, entry->table) : kept;
            cr_assert(text_is(json_text(table, entry->key), entry->text) ||
                          json_number(table, entry->key) == entry->number,
                      "%s", entry->key);
        }
    }
}
