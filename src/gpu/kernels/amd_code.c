#include "gpu/kernels/amd_code.h"

#include "gpu/ptx/toolkit.h"
#include "util/globs.h"
#include "util/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { WORD = 4 };

static bool is(const char *name, strings globs)
{
    return any_glob_matches(globs, name);
}

#define IS(name, ...) is(name, STRINGS(__VA_ARGS__))

/* Such as "dwordx4", "b64", "ushort" or "u8". A "2" after the verb makes two accesses of one. */
static double width_of(const char *name)
{
    const char *words = strstr(name, "dwordx"), *bits = strpbrk(strrchr(name, '_'), "0123456789");
    double width = words                   ? WORD * strtod(words + strlen("dwordx"), NULL)
                   : strstr(name, "short") ? 2
                   : strstr(name, "byte")  ? 1
                   : strstr(name, "_d16")  ? 2
                   : bits                  ? strtod(bits, NULL) / 8
                                           : WORD;
    return width * (IS(name, "ds_read2*", "ds_load_2*") ? 2 : 1);
}

/* Before gfx940, the stack is a buffer whose descriptor is in the first four scalar registers. */
static void count_memory(kernel_counts *counts, const char *name, const char *text, bool has_stack)
{
    bool is_stack = text_starts(name, "scratch_") ||
                    (has_stack && text_starts(name, "buffer_") && strstr(text, "s[0:3]")),
         is_global = !is_stack && IS(name, "global_*", "flat_*", "buffer_*"),
         is_load = strstr(name, "_load"), is_store = strstr(name, "_store"),
         is_shuffle = IS(name, "ds_*permute*", "ds_swizzle*", "v_permlane*", "*_dpp"),
         is_shared = text_starts(name, "ds_") && !is_shuffle,
         reads_shared = IS(name, "ds_read*", "ds_load*");
    counts->loads += is_global && is_load;
    counts->load_bytes += is_global && is_load ? width_of(name) : 0;
    counts->stores += is_global && is_store;
    counts->store_bytes += is_global && is_store ? width_of(name) : 0;
    counts->async_copies += is_global && is_load && strstr(text, "lds");
    counts->atomics += is_global && strstr(name, "_atomic");
    counts->effects += (is_global && (is_store || strstr(name, "_atomic"))) ||
                       (is_shared && !reads_shared) || text_starts(name, "image_store");
    counts->shared_uses += is_shared;
    counts->shared_load_bytes += reads_shared ? width_of(name) : 0;
    counts->shuffles += is_shuffle;
    counts->stack_reads += is_load && (is_stack || text_starts(name, "flat_"));
    counts->stack_writes += is_stack && is_store;
}

static void count_arithmetic(kernel_counts *counts, const char *name)
{
    bool is_matrix = IS(name, "v_mfma*", "v_smfmac*", "v_wmma*", "v_swmmac*"),
         is_float = IS(name, "v_*_f16*", "v_*_f32*", "v_*_f64*") && !text_starts(name, "v_cvt"),
         is_fused = is_float && !is_matrix && IS(name, "*_fma*", "*_mad*", "*_mac_*"),
         is_product = is_float && strstr(name, "_mul_"),
         is_sum = is_float && IS(name, "*_add_*", "*_sub*");
    counts->matrix += is_matrix;
    counts->fused += is_fused;
    counts->products += is_product;
    counts->sums += is_sum;
    counts->arithmetic += is_fused || is_product || is_sum || text_starts(name, "v_dot");
    counts->doubles += is_float && strstr(name, "_f64");
    counts->divisions += text_starts(name, "v_rcp_iflag");
}

static void count(pool *scratch, const flow_graph *graph, kernel_facts *peaks)
{
    (void)peaks;
    bool has_stack = false;
    EACH (step, graph->source->code)
        has_stack |= text_starts(step->text, "s_add_u32 s0, s0,") || strstr(step->text, ", s32");
    EACH (each, graph->in_order)
        for (size_t i = (*each)->first; i < (*each)->first + (*each)->count; i++) {
            const char *text = graph->source->code.at[i].text,
                       *name = pool_slice(scratch, text, strcspn(text, " "));
            (*each)->counts.instructions++;
            if (*name == 's' && name[1] == '_')
                continue;
            if (*name == 'v')
                count_arithmetic(&(*each)->counts, name);
            count_memory(&(*each)->counts, name, text, has_stack);
        }
}

static bool is_built_in(const char *name)
{
    (void)name;
    return false;
}

amd_listing amd_listing_start(pool *memory)
{
    static const instruction_set set = {count, is_built_in};
    return (amd_listing){memory, .functions = tally_new(memory, &set)};
}

/* Labels, and the names by which functions call each other, are addresses. */
static const char *name_of(pool *memory, uint64_t address)
{
    return pool_format(memory, "%" PRIx64, address);
}

/* A call, and a jump that is too far for a branch, add an offset to the program counter. */
static void follow_counter(amd_listing *self, const char *text, uint64_t address)
{
    if (self->counter && IS(text, "s_add_u32 *", "s_add_co_u32 *")) {
        int32_t offset = (int32_t)strtoll(strrchr(text, ' '), NULL, 0);
        self->callee = name_of(self->memory, self->counter + (uint64_t)(int64_t)offset);
        self->counter = 0;
    }
    if (text_starts(text, "s_getpc"))
        self->counter = address + WORD;
}

static void take_instruction(amd_listing *self, const char *text, uint64_t address)
{
    pool *memory = self->memory;
    routine_add_label(memory, self->current, name_of(memory, address));
    if (IS(text, "s_nop*", "s_code_end*", "s_delay_alu*"))
        return;
    self->is_garbled |= !strchr(text, '_') || *text == '.' || *text == '<';
    follow_counter(self, text, address);
    instruction made = {text, .is_conditional = text_starts(text, "s_cbranch")};
    bool is_far_jump = text_starts(text, "s_setpc") && !strstr(text, "s[30:31]") && self->callee;
    if (IS(text, "s_branch *", "s_cbranch* *")) {
        int16_t words = (int16_t)strtol(strrchr(text, ' '), NULL, 0);
        made.flow = FLOW_JUMP;
        PUSH(memory, made.targets, name_of(memory, address + (uint64_t)(WORD * (words + 1L))));
    } else if (is_far_jump || text_starts(text, "s_swappc")) {
        made.flow = is_far_jump ? FLOW_JUMP : FLOW_CALL;
        if (self->callee)
            PUSH(memory, made.targets, self->callee);
    } else if (IS(text, "s_endpgm*", "s_setpc*", "s_trap 2")) {
        made.flow = text_starts(text, "s_trap") ? FLOW_TRAP : FLOW_END;
    }
    if (!self->is_garbled)
        PUSH(memory, self->current->code, made);
}

/* "0000000000001600 <k>:", or a tab and "s_endpgm  // 000000001764: BF810000". */
void amd_listing_take_line(void *listing, const char *line)
{
    amd_listing *self = listing;
    pool *memory = self->memory;
    const char *comment = strstr(line, "// "), *name = strstr(line, " <");
    if (*line == '\t' && comment && self->current) {
        take_instruction(self,
                         text_trim(memory, pool_slice(memory, line, (size_t)(comment - line))),
                         strtoull(comment + strlen("// "), NULL, 16));
    } else if (*line != '\t' && name && text_ends(name, ">:")) {
        self->current = tally_add_routine(
            self->functions, pool_slice(memory, name + 2, strlen(name) - strlen(" <>:")));
        tally_add_alias(self->functions, name_of(memory, strtoull(line, NULL, 16)), self->current);
        self->callee = NULL;
    }
}

static bool study_file(workbench *bench, shipped_kernels kernels, fault *error)
{
    pool *scratch = pool_new();
    const shipped_kernel *first = kernels.at[0];
    amd_listing read = amd_listing_start(scratch);
    bool done = toolkit_read(STRINGS(bench->objdump, "-d", first->home->path),
                             amd_listing_take_line, &read, error);
    /* One that is too old for a chip crashes, or prints words as data. */
    const char *lack =
        done && !read.is_garbled
            ? NULL
            : pool_format(bench->memory,
                          "this llvm-objdump can't read %s; use that of the compiler "
                          "that built it",
                          first->arch);
    done = true;
    EACH (each, kernels) {
        kernel_facts *facts = pool_alloc(bench->memory, 1, sizeof *facts);
        done = done &&
               (lack ||
                tally_facts(read.functions, bench->memory, (*each)->symbol, &bench->room, facts) ||
                FAIL_IN(error, first->file, "llvm-objdump shows no code for %s", (*each)->symbol));
        facts->lack = lack;
        facts->all.frame_uses = (*each)->spilled_registers;
        (*each)->facts = facts;
    }
    pool_free(scratch);
    return done;
}

bool amd_study(workbench *bench, shipped_kernels wanted, fault *error)
{
    kernel_groups by_file = {0};
    EACH (each, wanted)
        kernel_groups_add(bench->memory, &by_file, (*each)->home->path, *each);
    EACH (group, by_file.in_order)
        if (!study_file(bench, **group, error))
            return false;
    return true;
}
