#include "gpu/kernels/resource_checks.h"

#include "gpu/kernels/vendor.h"

#include <math.h>

#define USUAL_BLOCK 256
#define MOST_OCCUPANCY_LOSS 0.25
#define MOST_GROWTH 1.25

enum { TRIFLING_BYTES = 512 };

kernel_change check_local_memory(const kernel_pair *pair)
{
    const kernel_counts *was = &pair->was->all, *is = &pair->is->all;
    if (pair->current->spill_bytes > pair->old->spill_bytes)
        return worse_if(true, pair->old->spill_bytes, pair->current->spill_bytes,
                        " bytes of spill stores and loads");
    double before = pair->old->local_bytes, after = pair->current->local_bytes;
    if (isnan(after) && !isnan(before) && !pair->current->lack)
        return (kernel_change){
            .grade = PERHAPS_WORSE, before, INFINITY, " bytes, as recursion has no bound"};
    bool is_for_cold_code = pair->is->cold_stack_uses > pair->was->cold_stack_uses &&
                            is->stack_reads <= was->stack_reads &&
                            is->stack_writes <= was->stack_writes;
    if (after > before)
        return worse_if(!is_for_cold_code, before, after, " bytes of stack and spills");
    /* The register allocator moves a few spills at every edit, and more work has more of them. */
    double allowed = MOST_GROWTH * fmax(1, counts_work(is) / counts_work(was));
    return worse_if(after == before && is->frame_uses > allowed * was->frame_uses, was->frame_uses,
                    is->frame_uses, " spill instructions");
}

static bool has_dynamic_shared(const shipped_kernel *kernel)
{
    return kernel->facts->all.shared_uses > 0 && kernel_own_shared(kernel) == 0;
}

static bool has_more_for_a_byte(const kernel_counts *was, const kernel_counts *is, double global)
{
    return (is->fused + is->matrix) / (global * is->load_bytes + is->shared_load_bytes) >
           MOST_GROWTH * (was->fused + was->matrix) /
               (global * was->load_bytes + was->shared_load_bytes);
}

/* As in register tiling: each thread takes on more, and does more with each byte that it loads. A
 * loop over shared memory shows that best, since it may be unrolled otherwise than the rest. */
static bool is_a_trade(const kernel_pair *pair)
{
    const kernel_counts *was = &pair->was->all, *is = &pair->is->all;
    bool takes_on_more = is->store_bytes > was->store_bytes || is->load_bytes > was->load_bytes ||
                         is->shared_load_bytes > was->shared_load_bytes;
    return takes_on_more && (has_more_for_a_byte(was, is, 1) ||
                             (pair->is->looped.shared_load_bytes > 0 &&
                              has_more_for_a_byte(&pair->was->looped, &pair->is->looped, 0)));
}

kernel_change check_occupancy(const kernel_pair *pair)
{
    const setting *block = &pair->given->block_size, *dynamic = &pair->given->dynamic_shared_bytes;
    double old_size = block->given ? (double)block->whole : kernel_block_size(pair->old),
           new_size = block->given ? (double)block->whole : kernel_block_size(pair->current);
    bool is_assumed = pair->current->assumed_block_size > 0,
         is_known =
             old_size == new_size || is_assumed || (pair->old->variant && pair->current->variant),
         is_shared_known = dynamic->given ||
                           !(has_dynamic_shared(pair->old) || has_dynamic_shared(pair->current));
    /* A size that is only assumed makes no kernel worse, so both sides get the same. */
    if (!is_known)
        old_size = new_size =
            isnan(fmin(old_size, new_size)) ? USUAL_BLOCK : fmin(old_size, new_size);
    else if (is_assumed && pair->was->block_size == 0)
        old_size = new_size;
    double before = 100 * kernel_occupancy(pair->old, old_size, dynamic->number),
           after = 100 * kernel_occupancy(pair->current, new_size, dynamic->number);
    if (!(after < before))
        return (kernel_change){0};
    bool is_large = after < before * (1 - MOST_OCCUPANCY_LOSS) - 1e-9;
    kernel_grade grade = is_a_trade(pair) && after > 0 ? HARDLY_WORSE
                         : is_known && is_shared_known ? (is_large ? WORSE : A_LITTLE_WORSE)
                         : is_large                    ? PERHAPS_WORSE
                                                       : HARDLY_WORSE;
    return (kernel_change){.grade = grade,
                           before,
                           after,
                           pool_format(pair->memory, "%% %s %g threads a block%s%s",
                                       is_known ? "at" : "if it has", new_size,
                                       is_shared_known ? "" : ", dynamic shared memory aside",
                                       is_a_trade(pair) ? ", for more work on each load" : "")};
}

kernel_change check_code_size(const kernel_pair *pair)
{
    double before = pair->old->code_bytes, after = pair->current->code_bytes;
    bool has_grown = after > MOST_GROWTH * before && after > before + TRIFLING_BYTES;
    return (kernel_change){.grade = has_grown ? ONLY_OTHER : NO_WORSE, before, after, " bytes"};
}
