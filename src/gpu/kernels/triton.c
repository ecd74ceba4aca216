#include "gpu/kernels/triton.h"

#include "util/files.h"
#include "util/text.h"

#include <math.h>
#include <string.h>

/* Without the places in the source, which any edit moves. */
static const char *signature_in(pool *memory, const char *code)
{
    const char *start = strstr(code, "tt.func public");
    char *line = start ? pool_slice(memory, start, strcspn(start, "\r\n")) : pool_copy(memory, "");
    char *kept = line;
    for (const char *at = line; *at;) {
        if (!text_starts(at, " loc(")) {
            *kept++ = *at++;
            continue;
        }
        at += strlen(" loc(");
        for (int depth = 1; *at && depth; at++)
            depth += (*at == '(') - (*at == ')');
    }
    *kept = '\0';
    return line;
}

/* The cache does not keep a variant's constant arguments, but its code shows them: as the shapes of
 * tensors, as constants, and as operations that others lack. */
static void add_code_traits(pool *memory, const char *code, strings *traits)
{
    static const char *const starts[][2] = {
        {"tensor<", " )\r\n"}, {"arith.constant ", ":\r\n"}, {" = ", " (\r\n"}};
    pool *scratch = pool_new();
    strings found = {0};
    PUSH(scratch, found, signature_in(scratch, code));
    for (size_t i = 0; i < COUNT(starts); i++)
        for (const char *at = code; (at = strstr(at, starts[i][0]));) {
            size_t length = strlen(starts[i][0]);
            length += strcspn(at + length, starts[i][1]);
            PUSH(scratch, found, pool_slice(scratch, at, length));
            at += length;
        }
    strings_sort_unique(&found);
    EACH (each, found)
        PUSH(memory, *traits, pool_copy(memory, *each));
    pool_free(scratch);
}

static bool describe(pool *memory, pool *scratch, const char *stem, shipped_kernel *kernel,
                     fault *error)
{
    const char *path = pool_format(scratch, "%s.json", stem),
               *code = file_text(scratch, pool_format(scratch, "%s.ttir", stem));
    const cJSON *launch = file_exists(path) ? json_load(scratch, path, error) : NULL;
    double warps = json_number(launch, "num_warps"), stages = json_number(launch, "num_stages"),
           shared = json_number(launch, "shared");
    if (!(warps > 0 && shared >= 0))
        return !code || !file_exists(path) ||
               (launch && FAIL_IN(error, path, "lacks \"num_warps\" or \"shared\""));
    kernel->shared_bytes = kernel_own_shared(kernel) + shared + RESERVED_SHARED(kernel->capability);
    kernel->most_threads = warps * (kernel->wave_size > 0 ? kernel->wave_size : 32);
    kernel->variant = pool_format(memory, "%g warp%s, %g stage%s", warps, warps == 1 ? "" : "s",
                                  fmax(stages, 1), stages > 1 ? "s" : "");
    strings settings = STRINGS("num_warps", "num_stages", "num_ctas", "maxnreg", "waves_per_eu");
    EACH (name, settings)
        PUSH(memory, kernel->traits,
             pool_format(memory, "%s=%g", *name, json_number(launch, *name)));
    add_code_traits(memory, code ? code : "", &kernel->traits);
    strings_sort_unique(&kernel->traits);
    return true;
}

bool triton_describe(pool *memory, const char *path, shipped_kernel *kernel, fault *error)
{
    if (!text_ends(path, ".cubin") && !text_ends(path, ".hsaco") && !text_ends(path, ".ptx"))
        return true;
    pool *scratch = pool_new();
    bool is_read =
        describe(memory, scratch, pool_slice(scratch, path, (size_t)(strrchr(path, '.') - path)),
                 kernel, error);
    pool_free(scratch);
    return is_read;
}
