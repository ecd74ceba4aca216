#include "gpu/ptx/ptxas.h"

#include "gpu/ptx/toolkit.h"
#include "os/cleaner.h"
#include "util/names.h"
#include "util/paths.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define VERSION_TIMEOUT_US 60e6
enum { MOST_FINDINGS = 20 };

const char *ptxas_version(pool *memory, const char *ptxas)
{
    const char *text = child_output(memory, STRINGS(ptxas, "--version"), VERSION_TIMEOUT_US);
    const char *version = text ? strstr(text, ", V") : NULL;
    return version ? pool_slice(memory, version + 3, strcspn(version + 3, " \n")) : NULL;
}

/* The number before `label`, as in "24 bytes smem". Fields come and go, so position says nothing.
 */
static double number_before(const char *line, const char *label, double fallback)
{
    const char *end = strstr(line, label), *start = end;
    while (start && start > line && start[-1] >= '0' && start[-1] <= '9')
        start--;
    return start == end ? fallback : strtod(start, NULL);
}

/* A device function is listed again for each kernel that calls it, and the worst counts. */
static void read_resources(const char *line, ptx_function *function)
{
    function->stack_bytes =
        fmax(function->stack_bytes, number_before(line, " bytes stack frame", NAN));
    function->spill_store_bytes =
        fmax(function->spill_store_bytes, number_before(line, " bytes spill stores", NAN));
    function->spill_load_bytes =
        fmax(function->spill_load_bytes, number_before(line, " bytes spill loads", NAN));
    if (!strstr(line, ": Used "))
        return;
    function->demand.registers = number_before(line, " registers", NAN);
    function->demand.shared_bytes = number_before(line, " bytes smem", 0);
    function->demand.barriers = number_before(line, " barriers", NAN);
}

static const char *quoted_after(pool *memory, const char *line, const char *label)
{
    const char *start = strstr(line, label);
    return start ? pool_slice(memory, start + strlen(label), strcspn(start + strlen(label), "' "))
                 : NULL;
}

/* "ptxas FILE, line N; error   : text" or "ptxas fatal   : text". */
static void read_diagnostic(pool *memory, const char *line, const char *path, ptxas_answer *said)
{
    static const char *const labels[] = {"error   : ", "fatal   : ", "warning : "};
    for (size_t i = 0; i < COUNT(labels); i++) {
        const char *label = strstr(line, labels[i]), *number = strstr(line, ", line ");
        if (!label || strstr(line, "aborted due to errors"))
            continue;
        const char *text = label + strlen(labels[i]);
        if (text_starts(text, "Unsupported .version") || strstr(text, "for option 'gpu-name'") ||
            text_starts(text, "Unsupported .target"))
            said->why_unable = pool_format(
                memory, "this ptxas does not know the file's version or the architecture (%s)",
                text);
        else if (said->found.count < MOST_FINDINGS || !diagnostics_errors(said->found))
            diagnostics_add(memory, &said->found, *label != 'w',
                            (place){path,
                                    number && number < label
                                        ? strtoul(number + strlen(", line "), NULL, 10)
                                        : 0,
                                    0},
                            "ptxas: %s", text);
        if (text_starts(text, "Unresolved extern"))
            said->unresolved = quoted_after(memory, text, " '");
    }
}

ptxas_answer ptxas_read_log(pool *memory, const char *log, bool succeeded, ptx_module *module)
{
    ptxas_answer said = {0};
    names *functions = names_new(memory);
    EACH (function, module->functions)
        names_add(functions, function->symbol, function);
    ptx_function *current = NULL, *kernel = NULL;
    strings lines = text_split(memory, log, "\r\n");
    EACH (line, lines) {
        const char *entry = quoted_after(memory, *line, "Compiling entry function '"),
                   *any = quoted_after(memory, *line, "Function properties for ");
        ptx_function *described = strstr(*line, ": Used ") ? kernel : current;
        if (entry)
            kernel = names_get(functions, entry);
        else if (any)
            current = names_get(functions, any);
        else if (described)
            read_resources(*line, described);
        read_diagnostic(memory, *line, module->path, &said);
    }
    if (!succeeded && !said.why_unable && !diagnostics_errors(said.found))
        said.why_unable = pool_format(memory, "ptxas failed and named no error: %.200s", log);
    said.verdict = succeeded ? PTXAS_ACCEPTED : said.why_unable ? PTXAS_UNABLE : PTXAS_REFUSED;
    return said;
}

static ptxas_answer run(pool *memory, const char *ptxas, ptx_module *module, const char *arch,
                        const char *output, bool relocatable)
{
    const char *input = pool_format(memory, "%s%s", *module->path == '-' ? "./" : "", module->path);
    child_plan plan = {.reads = READ_BOTH};
    PUSH(memory, plan.command, ptxas);
    strings_append(memory, &plan.command, module->flags);
    strings_append(memory, &plan.command,
                   STRINGS("-v", "-arch", arch, "-o", output, input, relocatable ? "-c" : NULL));
    child_result result;
    fault error;
    return child_run(memory, &plan, TOOL_TIMEOUT_US, &result, &error)
               ? ptxas_read_log(memory, result.output.bytes, !result.status, module)
               : (ptxas_answer){PTXAS_UNABLE, .why_unable = pool_copy(memory, error.text)};
}

ptxas_answer ptxas_build(pool *memory, const char *ptxas, ptx_module *module, const char *arch,
                         const char *output, bool relocatable)
{
    /* -c changes the resources, so it is only for files that need it. */
    ptxas_answer said = run(memory, ptxas, module, arch, output, relocatable);
    const char *unresolved = said.unresolved;
    if (unresolved) {
        said = run(memory, ptxas, module, arch, output, true);
        said.unresolved = unresolved;
    }
    return said;
}

ptxas_answer ptxas_assemble(pool *memory, const char *ptxas, ptx_module *module, ptx_target arch,
                            double block_size)
{
    /* Not /dev/null: a tool may remove its output when it fails. */
    fault error;
    const char *folder = cleaner_scratch(&error);
    if (!folder)
        return (ptxas_answer){PTXAS_UNABLE, .why_unable = pool_copy(memory, error.text)};
    ptxas_answer said = ptxas_build(memory, ptxas, module, arch.name,
                                    path_join(memory, folder, "out.cubin"), false);
    EACH (function, module->functions) {
        if (!function->is_kernel || said.verdict != PTXAS_ACCEPTED)
            continue;
        function->is_unlinked = said.unresolved != NULL;
        function->demand.block_size =
            isnan(function->declared_block_size) ? block_size : function->declared_block_size;
        function->occupancy = occupancy_share(arch.number, function->demand);
    }
    return said;
}

/* "Function properties for 'k':", and then "used 254 registers, used 0 barriers, 16 stack, ...". */
static void read_link_log(pool *memory, const char *log, const names *kernels, ptx_target arch)
{
    ptx_function *kernel = NULL;
    strings lines = text_split(memory, log, "\r\n");
    EACH (line, lines) {
        const char *symbol = quoted_after(memory, *line, "Function properties for '");
        if (symbol)
            kernel = names_get(kernels, symbol);
        if (!kernel || !strstr(*line, ": used "))
            continue;
        kernel->demand.registers = number_before(*line, " registers", NAN);
        kernel->demand.barriers = number_before(*line, " barriers", NAN);
        kernel->stack_bytes = number_before(*line, " stack", NAN);
        /* From sm_90 on, this figure includes the KiB that the driver reserves. */
        kernel->demand.shared_bytes =
            fmax(kernel->demand.shared_bytes,
                 number_before(*line, " bytes smem", 0) - (arch.number >= 90 ? 1024 : 0));
        kernel->occupancy = occupancy_share(arch.number, kernel->demand);
        kernel->is_unlinked = false;
    }
}

bool ptxas_link(pool *memory, const char *ptxas, ptx_modules modules, ptx_target arch, fault *error)
{
    const char *folder = cleaner_scratch(error);
    strings cubins = {0};
    names *kernels = names_new(memory);
    if (!folder)
        return false;
    EACH (module, modules) {
        /* A copy without functions, so that their figures stay as they are. */
        ptx_module bare = {.path = module->path, .flags = module->flags};
        const char *cubin = pool_format(memory, "%s/%zu.cubin", folder, cubins.count);
        if (ptxas_build(memory, ptxas, &bare, arch.name, cubin, true).verdict != PTXAS_ACCEPTED)
            return FAIL(error, "ptxas does not take %s as relocatable code",
                        path_name(module->path));
        PUSH(memory, cubins, cubin);
        EACH (function, module->functions)
            if (function->is_unlinked)
                names_add(kernels, function->symbol, function);
    }
    const char *log =
        toolkit_link(memory, arch.name, cubins, path_join(memory, folder, "all.cubin"), error);
    if (log)
        read_link_log(memory, log, kernels, arch);
    return log != NULL;
}
