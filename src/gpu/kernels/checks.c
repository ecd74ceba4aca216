#include "gpu/kernels/checks.h"

#include <math.h>

#define USUAL_BLOCK 256
#define MOST_OCCUPANCY_LOSS 0.25
#define MOST_GROWTH 1.25
#define MOST_SHRINKING 0.6

enum {
    STUB_INSTRUCTIONS = 64, /* enough for a printf() and a trap */
    REDUCTION_STACK = 32,   /* what sinf() keeps there for huge arguments */
    TRIFLING_BYTES = 512,
};

typedef struct {
    pool *memory;
    const shipped_kernel *old, *current;
    const kernel_facts *was, *is;
    const kernel_settings *given;
} kernel_pair;

static kernel_change worse_if(bool holds, double before, double after, const char *unit)
{
    return (kernel_change){holds ? WORSE : NO_WORSE, before, after, unit};
}

static kernel_change local_memory(const kernel_pair *pair)
{
    if (pair->current->spill_bytes > pair->old->spill_bytes)
        return worse_if(true, pair->old->spill_bytes, pair->current->spill_bytes,
                        " bytes of spill stores and loads");
    double before = pair->old->local_bytes, after = pair->current->local_bytes;
    if (after > before && after - before <= REDUCTION_STACK &&
        pair->is->spills <= pair->was->spills && pair->is->range_reductions > 0 &&
        pair->was->range_reductions == 0)
        return (kernel_change){PERHAPS_WORSE, before, after,
                               " bytes, which sinf() and its kin use only for huge arguments"};
    if (isnan(after) && !isnan(before))
        return (kernel_change){PERHAPS_WORSE, before, INFINITY,
                               " bytes, as recursion has no bound"};
    /* The register allocator moves a few spills at every edit, and longer code has more of them. */
    double allowed = MOST_GROWTH * fmax(1, pair->is->instructions / pair->was->instructions);
    if (after == before && pair->is->spills > allowed * pair->was->spills)
        return worse_if(true, pair->was->spills, pair->is->spills, " spill instructions");
    return worse_if(after > before, before, after, " bytes of stack and spills");
}

static kernel_change fp64(const kernel_pair *pair)
{
    return worse_if(pair->was->doubles == 0 && pair->is->doubles > 0, 0, pair->is->doubles,
                    " instructions");
}

static kernel_change tensor_cores(const kernel_pair *pair)
{
    kernel_change found = worse_if(pair->was->matrix > 0 && pair->is->matrix == 0,
                                   pair->was->matrix, 0, " matrix instructions");
    found.grade = found.grade && pair->is->unknown_calls > 0 ? PERHAPS_WORSE : found.grade;
    return found;
}

static bool is_stub(const kernel_facts *facts)
{
    return facts->effects == 0 && facts->unknown_calls == 0 && facts->instructions > 0 &&
           facts->instructions <= STUB_INSTRUCTIONS;
}

static kernel_change stub(const kernel_pair *pair)
{
    return worse_if(pair->was->effects > 0 && is_stub(pair->is), pair->was->instructions,
                    pair->is->instructions, " instructions");
}

static bool has_dynamic_shared(const shipped_kernel *kernel)
{
    return kernel->facts->shared_uses > 0 && kernel_own_shared(kernel) == 0;
}

static kernel_change occupancy(const kernel_pair *pair)
{
    const setting *block = &pair->given->block_size, *dynamic = &pair->given->dynamic_shared_bytes;
    double old_size = block->given ? (double)block->whole : kernel_block_size(pair->old),
           new_size = block->given ? (double)block->whole : kernel_block_size(pair->current);
    bool is_known = old_size == new_size || pair->current->assumed_block_size > 0,
         is_shared_known = dynamic->given ||
                           !(has_dynamic_shared(pair->old) || has_dynamic_shared(pair->current));
    /* A size that is only assumed makes no kernel worse, so both sides get the same. */
    if (!is_known)
        old_size = new_size =
            isnan(fmin(old_size, new_size)) ? USUAL_BLOCK : fmin(old_size, new_size);
    else if (pair->was->block_size == 0)
        old_size = new_size;
    double before = 100 * kernel_occupancy(pair->old, old_size, dynamic->number),
           after = 100 * kernel_occupancy(pair->current, new_size, dynamic->number);
    if (!(after < before))
        return (kernel_change){0};
    return (kernel_change){!is_known || !is_shared_known                       ? PERHAPS_WORSE
                           : after < before * (1 - MOST_OCCUPANCY_LOSS) - 1e-9 ? WORSE
                                                                               : A_LITTLE_WORSE,
                           before, after,
                           pool_format(pair->memory, "%% %s %g threads a block%s",
                                       is_known ? "at" : "if it has", new_size,
                                       is_shared_known ? "" : ", dynamic shared memory aside")};
}

/* Taking wide loads away is not narrowing them: as many are needed, or more for the same work. */
static kernel_change narrower_loads(const kernel_pair *pair)
{
    const kernel_facts *was = pair->was, *is = pair->is;
    double before = was->load_bytes / was->loads, after = is->load_bytes / is->loads;
    bool has_more =
        is->loads >= was->loads || is->loads * was->arithmetic > was->loads * is->arithmetic;
    return worse_if(after * 1.2 < before && has_more, before, after, " bytes a load");
}

static kernel_change integer_division(const kernel_pair *pair)
{
    return worse_if(pair->is->divisions > pair->was->divisions, pair->was->divisions,
                    pair->is->divisions, " divisions");
}

static kernel_change read_only_loads(const kernel_pair *pair)
{
    const kernel_facts *was = pair->was, *is = pair->is;
    return worse_if(is->read_only_loads < was->read_only_loads &&
                        is->loads - is->read_only_loads > was->loads - was->read_only_loads &&
                        is->read_only_loads / is->loads * MOST_GROWTH <
                            was->read_only_loads / was->loads,
                    was->read_only_loads, is->read_only_loads, " such loads");
}

/* The same work in far fewer instructions: a loop has appeared, or its body has shrunk. */
static kernel_change unrolling(const kernel_pair *pair)
{
    const kernel_facts *was = pair->was, *is = pair->is;
    return worse_if(
        is->loops > 0 && is->load_bytes <= MOST_SHRINKING * was->load_bytes &&
            is->arithmetic <= MOST_SHRINKING * was->arithmetic &&
            was->loads + was->arithmetic > 0 &&
            (is->loops > was->loops || is->loop_work <= MOST_SHRINKING * was->loop_work),
        was->loads + was->arithmetic, is->loads + is->arithmetic,
        " loads and operations written out");
}

static kernel_change code_size(const kernel_pair *pair)
{
    double before = pair->old->code_bytes, after = pair->current->code_bytes;
    return worse_if(after > MOST_GROWTH * before && after > before + TRIFLING_BYTES, before, after,
                    " bytes");
}

static const struct {
    kernel_change (*compare)(const kernel_pair *);
    check_words words;
} checks[KERNEL_CHECKS] = {
    [CHECK_LOCAL_MEMORY] =
        {local_memory,
         {"uses more local memory", "uses less local memory",
          "index arrays by constants, keep fewer values live, or allow it more registers"}},
    [CHECK_FP64] = {fp64,
                    {"now computes in double precision", "no longer computes in double precision",
                     "write 0.1f for 0.1 and sqrtf() for sqrt()"}},
    [CHECK_TENSOR_CORES] = {tensor_cores,
                            {"no longer uses the tensor cores", "now uses the tensor cores",
                             "see which path its #if and its types now choose"}},
    [CHECK_STUB] = {stub,
                    {"is reduced to a trap or a return", "is no longer a stub",
                     "check its #if on __CUDA_ARCH__ and its early returns"}},
    [CHECK_ARCHITECTURE] = {NULL,
                            {"is no longer built", NULL, "check CUDA_ARCHITECTURES and -gencode"}},
    [CHECK_OCCUPANCY] = {occupancy,
                         {"loses occupancy", "gains occupancy",
                          "use fewer registers or less shared memory, or ask for more blocks in "
                          "__launch_bounds__"}},
    [CHECK_NARROWER_LOADS] = {narrower_loads,
                              {"has narrower loads", "has wider loads",
                               "load aligned vector types, such as float4 or half2"}},
    [CHECK_INTEGER_DIVISION] =
        {integer_division,
         {"has more integer division", "has less integer division",
          "divide by a constant, or by a multiplier that the host works out"}},
    [CHECK_READ_ONLY_LOADS] = {read_only_loads,
                               {"has fewer read-only loads", "has more read-only loads",
                                "mark its pointers const and __restrict__"}},
    [CHECK_UNROLLING] = {unrolling,
                         {"seems less unrolled", "seems more unrolled",
                          "give its loops constant bounds, or #pragma unroll"}},
    [CHECK_CODE_SIZE] = {code_size,
                         {"has more code", "has less code", "look for new inlining or unrolling"}},
    [CHECK_GONE] = {NULL,
                    {"is gone", NULL, "if that is not meant, check that it is still instantiated"}},
};

kernel_change checks_compare(pool *memory, kernel_check which, const shipped_kernel *old,
                             const shipped_kernel *current, const kernel_settings *given)
{
    kernel_pair pair = {memory, old, current, old->facts, current->facts, given};
    /* Beside a stub, every other difference is beside the point. */
    bool has_stub = is_stub(pair.was) || is_stub(pair.is);
    return checks[which].compare && (which == CHECK_STUB || !has_stub)
               ? checks[which].compare(&pair)
               : (kernel_change){0};
}

check_words checks_words(kernel_check which)
{
    return checks[which].words;
}
