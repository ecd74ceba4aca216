#include "gpu/kernels/unpack.h"

#include "gpu/ptx/toolkit.h"
#include "object/elf.h"
#include "util/contents.h"
#include "util/folders.h"
#include "util/paths.h"
#include "util/text.h"

#include <ar.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DAMAGED "is cut short or damaged; build it again"
#define FATBIN_MAGIC "\x50\xed\x55\xba"

bool unpack_takes(const char *path)
{
    return contents_start_with(path, ELFMAG) || contents_start_with(path, ARMAG) ||
           contents_start_with(path, FATBIN_MAGIC);
}

/* The members must end with the file, and include the last one that its index names. */
static bool archive_is_whole(FILE *in, int64_t size)
{
    int64_t at = SARMAG, last = 0;
    struct ar_hdr head;
    while (fseek(in, at, SEEK_SET) == 0 && fread(&head, sizeof head, 1, in) == 1) {
        head.ar_fmag[0] = '\0';
        uint32_t count = 0, offset = 0;
        if (at == SARMAG && text_starts(head.ar_name, "/ ") && fread(&count, 4, 1, in) == 1)
            for (count = be32toh(count); count-- && fread(&offset, 4, 1, in) == 1;)
                last = be32toh(offset);
        at += (int64_t)sizeof head +
              (strtoll(head.ar_size, NULL, 10) + 1) / 2 * 2 * (*head.ar_size != '-');
    }
    return at == size && last < size;
}

/* cuobjdump says of a cut file that it has no device code, or lists the part that is left. */
static bool is_whole(const char *path)
{
    pool *scratch = pool_new();
    FILE *in = contents_start_with(path, ARMAG) ? fopen(path, "re") : NULL;
    bool whole = in ? archive_is_whole(in, contents_state(path).size)
                    : !contents_start_with(path, ELFMAG) || elf_read(scratch, path).count;
    if (in)
        fclose(in);
    pool_free(scratch);
    return whole;
}

typedef struct {
    workbench *bench;
    unpacked *found;
    const char *arch;
    bool is_ptx, has_failed;
    strings ptx_arches;
    FILE *text; /* the PTX that is being written out */
} listener;

static const char *after(const char *line, const char *label)
{
    return text_starts(line, label) ? line + strlen(label) : NULL;
}

/* "STACK:UNKNOWN" is a recursive function's. */
static double figure(const char *line, const char *label)
{
    const char *start = strstr(line, label);
    char *end = NULL;
    double value = start ? strtod(start + strlen(label), &end) : NAN;
    return start && end > start + strlen(label) ? value : NAN;
}

static void take_usage(void *context, const char *line)
{
    listener *self = context;
    pool *memory = self->bench->memory;
    unpacked *found = self->found;
    unpacked_cubin *last = found->cubins.count ? &found->cubins.at[found->cubins.count - 1] : NULL;
    const char *symbol = after(line, " Function "), *arch = after(line, "arch = ");
    if (after(line, "Fatbin ")) {
        self->is_ptx = after(line, "Fatbin ptx") != NULL;
    } else if (arch) {
        self->arch = pool_copy(memory, arch);
        if (self->is_ptx)
            PUSH(memory, self->ptx_arches, self->arch);
    } else if (after(line, "Resource usage:")) {
        PUSH(memory, found->cubins, (unpacked_cubin){.arch = self->arch});
    } else if (symbol && last) {
        PUSH(
            memory, last->functions,
            (function_usage){pool_slice(memory, symbol, strcspn(symbol, ":")), NAN, NAN, NAN, NAN});
    } else if (after(line, "  REG:") && last && last->functions.count) {
        function_usage *usage = &last->functions.at[last->functions.count - 1];
        *usage = (function_usage){usage->symbol, figure(line, " REG:"), figure(line, " STACK:"),
                                  figure(line, " SHARED:"), figure(line, " LOCAL:")};
    }
}

/* "Extracting ELF file    2: k.sm_86.cubin". */
static strings extracted_names(pool *memory, const char *output)
{
    strings lines = text_split(memory, output, "\n"), found = {0};
    EACH (line, lines)
        if (after(*line, "Extracting ELF file") && strstr(*line, ": "))
            PUSH(memory, found, strstr(*line, ": ") + 2);
    return found;
}

/* With line information, cuobjdump names a cubin after its source, so those of a/k.cu and b/k.cu
 * overwrite each other. Made links to its output, such names deliver every one in turn. */
static bool rescue_namesakes(workbench *bench, const child_plan *plan, unpacked *found,
                             fault *error)
{
    pool *scratch = pool_new();
    names *seen = names_new(scratch), *shared = names_new(scratch);
    bool any = false, done = true;
    EACH (each, found->cubins)
        if (!names_add(seen, each->path, each) && names_add(shared, each->path, each))
            done &= (any = true) && file_link("/dev/stdout", each->path, error);
    child_result result = {0};
    done = done && (!any || child_run(scratch, plan, TOOL_TIMEOUT_US, &result, error));
    buffer rest = result.output;
    EACH (each, found->cubins) {
        if (!done || !rest.bytes || !names_get(shared, each->path))
            continue;
        char *start = memmem(rest.bytes, rest.size, ELFMAG, SELFMAG), *end = rest.bytes + rest.size;
        size_t size = start ? elf_extent((buffer){start, (size_t)(end - start)}) : 0;
        each->path = workbench_path(bench, ".cubin");
        done = size ? file_write_bytes(each->path, (buffer){start, size}, error)
                    : FAIL(error, "cuobjdump did not deliver all of its cubins");
        if (done)
            rest = (buffer){start + size, (size_t)(end - start) - size};
    }
    pool_free(scratch);
    return done;
}

static void end_text(listener *self)
{
    if (self->text)
        self->has_failed |= ferror(self->text) | fclose(self->text);
    self->text = NULL;
}

static void take_text(void *context, const char *line)
{
    listener *self = context;
    pool *memory = self->bench->memory;
    unpacked *found = self->found;
    if (text_starts(line, "Fatbin ") || text_starts(line, "member ")) {
        end_text(self);
        if ((self->is_ptx = after(line, "Fatbin ptx") != NULL))
            PUSH(memory, found->texts,
                 (unpacked_ptx){.path = workbench_path(self->bench, ".ptx"), .arch = ""});
        return;
    }
    if (!self->is_ptx || !found->texts.count)
        return;
    unpacked_ptx *last = &found->texts.at[found->texts.count - 1];
    const char *entry = strstr(line, ".entry ");
    if (!self->text && after(line, "arch = "))
        last->arch = text_trim(memory, after(line, "arch = "));
    else if (!self->text && after(line, "ptxasOptions = "))
        last->flags = text_split(memory, after(line, "ptxasOptions = "), " ");
    else if (!self->text && after(line, ".version"))
        self->has_failed |= !(self->text = fopen(last->path, "we"));
    if (self->text && entry) {
        entry += strlen(".entry ");
        PUSH(memory, last->kernels, pool_slice(memory, entry, strcspn(entry, "( ")));
    }
    if (self->text)
        fprintf(self->text, "%s\n", line);
}

/* False if each architecture with any code has as many cubins as there is PTX for each target, so
 * that every source has had the same targets. The linker puts an empty cubin of its own first. */
static bool has_uneven_ptx(const listener *self)
{
    pool *memory = self->bench->memory;
    strings entries = {0};
    EACH (each, self->found->cubins)
        if (each->functions.count || each != self->found->cubins.at)
            PUSH(memory, entries, each->arch);
    bool has_lone_ptx = false;
    EACH (arch, self->ptx_arches)
        has_lone_ptx |= !strings_have(entries, *arch);
    EACH (arch, self->ptx_arches)
        PUSH(memory, entries, pool_format(memory, "ptx %s", *arch));
    strings_sort(entries);
    strings kinds = {0};
    strings_append(memory, &kinds, entries);
    strings_sort_unique(&kinds);
    for (size_t i = 0; self->ptx_arches.count && i < entries.count; i++)
        if (!text_is(entries.at[i], kinds.at[i * kinds.count / entries.count]))
            return true;
    return has_lone_ptx || (self->ptx_arches.count && entries.count % kinds.count);
}

/* A lone cubin has its architecture only in the name that cuobjdump gives it. */
static const char *arch_in(pool *memory, const char *name)
{
    strings parts = text_split(memory, name, ".");
    return parts.count > 1 ? parts.at[parts.count - 2] : "";
}

static bool unpack_anew(workbench *bench, const char *path, unpacked *self, fault *error)
{
    pool *memory = bench->memory;
    *self = (unpacked){.path = path};
    const char *file = path_real(memory, path);
    if (!file || !is_whole(file))
        return FAIL(error, DAMAGED);
    child_plan plan = {.command = STRINGS(bench->cuobjdump, "-xelf", "all", file),
                       .folder = workbench_path(bench, "")};
    child extractor;
    if (!folder_make(plan.folder, error) || !child_start(&extractor, &plan, error))
        return false;
    listener heard = {.bench = bench, .found = self};
    bool listed =
        toolkit_read(STRINGS(bench->cuobjdump, "-res-usage", file), take_usage, &heard, error);
    child_result result;
    if (!child_collect(memory, &extractor, &plan, TOOL_TIMEOUT_US, &result, error))
        return false;
    bool has_none = !listed && strstr(error->text, "does not contain device code");
    if (!listed && (strstr(error->text, "Invalid fatbin header") ||
                    (has_none && contents_start_with(file, FATBIN_MAGIC))))
        return FAIL(error, DAMAGED);
    if (!listed)
        return has_none;
    strings extracted = extracted_names(memory, result.output.bytes);
    if (extracted.count != self->cubins.count || (extracted.count && result.status))
        return FAIL(error, "cuobjdump lists %zu cubins, and extracted %zu: %s", self->cubins.count,
                    extracted.count, result.log);
    for (size_t i = 0; i < extracted.count; i++) {
        unpacked_cubin *each = &self->cubins.at[i];
        each->path = path_join(memory, plan.folder, path_name(extracted.at[i]));
        each->arch = each->arch ? each->arch : arch_in(memory, extracted.at[i]);
    }
    if (!rescue_namesakes(bench, &plan, self, error))
        return false;
    if (!has_uneven_ptx(&heard)) {
        self->ptx_targets = heard.ptx_arches;
        strings_sort_unique(&self->ptx_targets);
        return true;
    }
    listed = toolkit_read(STRINGS(bench->cuobjdump, "-ptx", file), take_text, &heard, error);
    end_text(&heard);
    return listed && (!heard.has_failed || FAIL(error, "its PTX can't be written to TMPDIR"));
}

/* Most files are the same on both sides. */
bool unpack(workbench *bench, const char *path, unpacked *self, fault *error)
{
    int64_t size = contents_state(path).size;
    EACH (each, bench->seen) {
        if ((*each)->size == size && contents_equal((*each)->path, path)) {
            *self = **each;
            return true;
        }
    }
    if (!unpack_anew(bench, path, self, error))
        return false;
    self->size = size;
    PUSH(bench->memory, bench->seen,
         memcpy(pool_alloc(bench->memory, 1, sizeof *self), self, sizeof *self));
    return true;
}
