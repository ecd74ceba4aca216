#include "gpu/platform/profile.h"

#include "util/paths.h"
#include "util/text.h"
#include "util/toml.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

typedef struct {
    const char *table, *key;
    enum { TEXT, REAL, WHOLE } type;
    size_t offset;
    bool required;
} field;

#define AT(member) offsetof(profile, member)

static const field fields[] = {
    {"", "timestamp", TEXT, AT(timestamp), false},
    {"", "hostname", TEXT, AT(hostname), false},
    {"cpu", "vendor", TEXT, AT(vendor), false},
    {"cpu", "model", TEXT, AT(model), false},
    {"cpu", "cores", WHOLE, AT(cores), false},
    {"cpu", "threads", WHOLE, AT(threads), false},
    {"cpu", "simd", TEXT, AT(simd), true},
    {"cpu", "base_freq_ghz", REAL, AT(ghz), false},
    {"cpu", "peak_gflops", REAL, AT(gflops), true},
    {"cpu", "memory_bw_gbps", REAL, AT(gbps), true},
    {"cpu", "single_thread_gflops", REAL, AT(single_gflops), false},
    {"cpu", "single_thread_bw_gbps", REAL, AT(single_gbps), false},
    {"gpu", "vendor", TEXT, AT(gpu_vendor), false},
    {"gpu", "model", TEXT, AT(gpu_model), false},
    {"gpu", "backend", TEXT, AT(gpu_backend), false},
    {"gpu", "compute_capability", TEXT, AT(gpu_capability), false},
    {"gpu", "peak_tflops_fp32", REAL, AT(gpu_tflops), false},
    {"gpu", "memory_bw_gbps", REAL, AT(gpu_gbps), false},
    {"gpu", "vram_gb", REAL, AT(gpu_gigabytes), false},
    {"roofline", "cpu_arithmetic_intensity", REAL, AT(intensity), false},
    {"roofline", "gpu_arithmetic_intensity", REAL, AT(gpu_intensity), false},
    {"byte_budget", "gb_per_sec", REAL, AT(budget_gbps), false},
    {"byte_budget", "page_size", WHOLE, AT(page_size), false},
    {"byte_budget", "us_per_page", REAL, AT(us_per_page), false},
};

static const struct {
    const char *name;
    double speed_up;
} simd_kinds[] = {{"Scalar", 1},      {"Neon128", 4}, {"Sse2", 4},
                  {"WasmSimd128", 4}, {"Avx2", 10},   {"Avx512", 12}};

#define USUAL_GBPS 25.0
/* Within these, nothing that is worked out from a profile becomes zero or infinite. */
#define LEAST 1e-5
#define MOST 1e15

static const char **text_in(const profile *self, const field *which)
{
    return (const char **)((const char *)self + which->offset);
}

static double *number_in(const profile *self, const field *which)
{
    return (double *)((const char *)self + which->offset);
}

static bool is_known(const profile *self, const field *which)
{
    return which->type == TEXT ? *text_in(self, which) != NULL : !isnan(*number_in(self, which));
}

profile profile_blank(void)
{
    profile self = {0};
    for (size_t i = 0; i < COUNT(fields); i++)
        if (fields[i].type != TEXT)
            *number_in(&self, &fields[i]) = NAN;
    self.budget_gbps = USUAL_GBPS;
    self.page_size = 4096;
    self.us_per_page = self.page_size / (USUAL_GBPS * 1e3);
    return self;
}

static double speed_up(const char *simd)
{
    for (size_t i = 0; i < COUNT(simd_kinds); i++)
        if (strcasecmp(simd_kinds[i].name, simd) == 0)
            return simd_kinds[i].speed_up;
    return NAN;
}

double profile_scale(const profile *self)
{
    return sqrt(speed_up(self->simd) * self->gbps / USUAL_GBPS);
}

/* Other tools write 0 for what they don't know, and nothing may be divided by it. */
static bool take(profile *self, const field *which, const toml_entry *entry, fault *error)
{
    if (which->type == TEXT)
        *text_in(self, which) = entry->text;
    else if (entry->number >= LEAST && entry->number <= MOST)
        *number_in(self, which) = entry->number;
    else if (entry->number != 0 || which->required || which->offset == AT(budget_gbps))
        return FAIL_AT(error, entry->at,
                       "'%s' needs a number above 0 (%g to %g), with a point for decimals and no "
                       "quotes, not '%s'",
                       which->key, LEAST, MOST, entry->text);
    if (which->offset == AT(simd) && isnan(speed_up(entry->text)))
        return FAIL_AT(error, entry->at,
                       "'simd' needs Scalar, Neon128, Sse2, WasmSimd128, Avx2 or Avx512, not '%s'",
                       entry->text);
    return true;
}

const profile *profile_load(pool *memory, const char *path, fault *error)
{
    toml_entries entries = {0};
    profile *self = pool_alloc(memory, 1, sizeof *self);
    *self = profile_blank();
    if (!toml_load(memory, path, &entries, error))
        return NULL;
    for (const field *which = fields; which < fields + COUNT(fields); which++) {
        EACH (entry, entries)
            if (text_is(entry->table, which->table) && text_is(entry->key, which->key) &&
                !take(self, which, entry, error))
                return NULL;
        if (which->required && !is_known(self, which)) {
            fault_set(error, (place){path, 0, 0}, "has no '%s' under [%s]; run `myelin calibrate`",
                      which->key, which->table);
            return NULL;
        }
    }
    if (isnan(self->intensity))
        self->intensity = fmin(MOST, self->gflops / self->gbps);
    return self;
}

const char *profile_to_toml(pool *memory, const profile *self)
{
    text_builder builder;
    FILE *out = text_open(&builder);
    const char *table = "";
    for (const field *which = fields; which < fields + COUNT(fields); which++) {
        if (!is_known(self, which))
            continue;
        if (!text_is(table, which->table))
            fprintf(out, "\n[%s]\n", table = which->table);
        /* A JSON string is a TOML one too. */
        if (which->type == TEXT)
            fprintf(
                out, "%s = %s\n", which->key,
                json_print_line(memory, json_own(memory, json_new_text(*text_in(self, which)))));
        else
            fprintf(out, "%s = %.*f\n", which->key,
                    which->type == WHOLE          ? 0
                    : *number_in(self, which) < 1 ? 5
                                                  : 2,
                    *number_in(self, which));
    }
    return text_close(memory, &builder);
}

cJSON *profile_to_json(pool *memory, const profile *self)
{
    cJSON *document = json_own(memory, cJSON_CreateObject());
    for (const field *which = fields; which < fields + COUNT(fields); which++) {
        if (!is_known(self, which))
            continue;
        cJSON *table = *which->table ? json_get(document, which->table) : document;
        json_put(table ? table : json_put_object(document, which->table), which->key,
                 which->type == TEXT ? json_new_text(*text_in(self, which))
                                     : json_new_number(*number_in(self, which)));
    }
    return document;
}

static const char *under(pool *memory, const char *variable, const char *path)
{
    const char *folder = getenv(variable);
    return folder && *folder ? path_join(memory, folder, path) : NULL;
}

const char *profile_default_path(pool *memory)
{
    const char *path = under(memory, "XDG_CONFIG_HOME", "myelin/hardware.toml");
    return path ? path : under(memory, "HOME", ".config/myelin/hardware.toml");
}

const char *profile_find(pool *memory)
{
    const char *own = profile_default_path(memory),
               *pmat = under(memory, "HOME", ".pmat/hardware.toml");
    return own && file_exists(own) ? own : pmat && file_exists(pmat) ? pmat : NULL;
}
