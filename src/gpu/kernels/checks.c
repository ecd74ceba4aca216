#include "gpu/kernels/checks.h"

#include "gpu/kernels/resource_checks.h"

#include <math.h>

#define MOST_GROWTH 1.25
#define MOST_SHRINKING 0.6

enum { STUB_INSTRUCTIONS = 64 }; /* enough for a printf() and a trap */

#define BOTH(part) const kernel_counts *was = &pair->was->part, *is = &pair->is->part

/* A loop that was only rolled up, or put around all of the code, has no more of them. */
static kernel_change fp64(const kernel_pair *pair)
{
    BOTH(all);
    if (was->doubles == 0)
        return worse_if(is->doubles > 0, 0, is->doubles, " instructions");
    return worse_if(pair->was->looped.doubles == 0 && pair->was->looped.arithmetic > 0 &&
                        pair->is->looped.doubles > 0 && is->doubles > was->doubles &&
                        is->doubles * was->arithmetic > was->doubles * is->arithmetic,
                    0, pair->is->looped.doubles, " instructions in its loops");
}

static kernel_change tensor_cores(const kernel_pair *pair)
{
    BOTH(looped);
    kernel_change found =
        pair->is->all.matrix == 0
            ? worse_if(pair->was->all.matrix > 0, pair->was->all.matrix, 0, " matrix instructions")
            : worse_if(was->matrix > 0 && is->matrix == 0 && is->instructions > 0 &&
                           pair->is->all.matrix < pair->was->all.matrix,
                       was->matrix, 0, " matrix instructions in its loops");
    found.grade = found.grade && pair->is->all.unknown_calls > 0 ? PERHAPS_WORSE : found.grade;
    return found;
}

static bool is_stub(const kernel_counts *counts)
{
    return counts->effects == 0 && counts->unknown_calls == 0 && counts->instructions > 0 &&
           counts->instructions <= STUB_INSTRUCTIONS;
}

static kernel_change stub(const kernel_pair *pair)
{
    BOTH(all);
    return worse_if(was->effects > 0 && is_stub(is), was->instructions, is->instructions,
                    " instructions");
}

/* Taking wide accesses away is not narrowing them: as many are needed, or more for the same work.
 */
static kernel_change narrower(const kernel_pair *pair, const double counts[2],
                              const double bytes[2], const char *unit)
{
    double before = bytes[0] / counts[0], after = bytes[1] / counts[1];
    bool has_more = counts[1] >= counts[0] ||
                    counts[1] * pair->was->all.arithmetic > counts[0] * pair->is->all.arithmetic;
    return worse_if(after * 1.2 < before && has_more, before, after, unit);
}

static kernel_change narrower_loads(const kernel_pair *pair)
{
    BOTH(all);
    return narrower(pair, (double[]){was->loads, is->loads},
                    (double[]){was->load_bytes, is->load_bytes}, " bytes a load");
}

static kernel_change narrower_stores(const kernel_pair *pair)
{
    BOTH(all);
    return narrower(pair, (double[]){was->stores, is->stores},
                    (double[]){was->store_bytes, is->store_bytes}, " bytes a store");
}

static double moved_bytes(const kernel_counts *counts)
{
    return counts->load_bytes + counts->store_bytes;
}

static kernel_change slight(kernel_change change)
{
    change.is_slight = true;
    return change;
}

/* Code that is only unrolled further has as many for each byte. */
static bool has_more_for_its_bytes(double before, double after, const kernel_counts *was,
                                   const kernel_counts *is)
{
    return after > before && !(after * moved_bytes(was) < MOST_GROWTH * before * moved_bytes(is));
}

/* A loop whose step is not constant takes one division to count its iterations. */
static kernel_change integer_division(const kernel_pair *pair)
{
    BOTH(looped);
    if (pair->was->loops > 0 && is->quotients > was->quotients &&
        has_more_for_its_bytes(was->quotients, is->quotients, was, is))
        return slight(worse_if(true, was->quotients, is->quotients, " divisions in its loops"));
    double before = pair->was->all.divisions, after = pair->is->all.divisions,
           for_loops = pair->is->loops > 0 && is->quotients == 0;
    return slight(
        worse_if(has_more_for_its_bytes(before, after - for_loops, &pair->was->all, &pair->is->all),
                 before, after, " divisions"));
}

static kernel_change read_only_loads(const kernel_pair *pair)
{
    BOTH(all);
    return worse_if(is->read_only_loads < was->read_only_loads &&
                        is->loads - is->read_only_loads > was->loads - was->read_only_loads &&
                        is->read_only_loads / is->loads * MOST_GROWTH <
                            was->read_only_loads / was->loads,
                    was->read_only_loads, is->read_only_loads, " such loads");
}

/* The same work in far fewer instructions: a loop has appeared, or its body has shrunk. */
static kernel_change unrolling(const kernel_pair *pair)
{
    BOTH(all);
    bool has_more_loops = pair->is->loops > pair->was->loops,
         is_rolled = has_more_loops || pair->is->loop_work <= MOST_SHRINKING * pair->was->loop_work;
    if (pair->is->loops > 0 && is_rolled && is->load_bytes <= MOST_SHRINKING * was->load_bytes &&
        is->arithmetic <= MOST_SHRINKING * was->arithmetic && was->loads + was->arithmetic > 0)
        return slight(worse_if(true, was->loads + was->arithmetic, is->loads + is->arithmetic,
                               " loads and operations written out"));
    return slight(worse_if(pair->is->looped.loads > 0 && is_rolled && 2 * is->loads <= was->loads &&
                               2 * pair->is->run_bytes <= pair->was->run_bytes,
                           pair->was->run_bytes, pair->is->run_bytes,
                           " bytes loaded in an iteration or a straight run"));
}

typedef struct {
    double accesses, known, cost, worst;
} access_costs;

/* An access that could not be worked out on the old side may have been as bad already. */
static kernel_change costlier(access_costs was, access_costs is, const char *unit)
{
    if (!(was.known > 0 && is.known > 0 && is.worst >= 2) ||
        (was.accesses - was.known > is.accesses - is.known &&
         was.known / was.accesses < is.known / is.accesses))
        return (kernel_change){0};
    kernel_change found =
        is.worst >= 2 * was.worst
            ? worse_if(true, was.worst, is.worst, unit)
            : worse_if(is.cost / is.known >= 1.5 * was.cost / was.known && is.cost > was.cost,
                       was.cost / was.known, is.cost / is.known, unit);
    return found.after <= 2 * found.before ? slight(found) : found;
}

static access_costs global_costs(const kernel_facts *facts)
{
    return (access_costs){facts->all.loads + facts->all.stores, facts->all.global_known,
                          facts->all.global_cost, facts->worst_global_cost};
}

static access_costs shared_costs(const kernel_facts *facts)
{
    return (access_costs){facts->all.shared_uses - facts->all.async_copies, facts->all.shared_known,
                          facts->all.shared_cost, facts->worst_shared_cost};
}

/* Narrower accesses to the same places have checks of their own. */
static kernel_change uncoalesced(const kernel_pair *pair)
{
    kernel_change found = costlier(global_costs(pair->was), global_costs(pair->is),
                                   " times the sectors that a warp's bytes would fill"),
                  narrowed[] = {narrower_loads(pair), narrower_stores(pair)};
    for (size_t i = 0; i < COUNT(narrowed); i++)
        if (narrowed[i].grade &&
            found.after * narrowed[i].after <= found.before * narrowed[i].before)
            found.grade = NO_WORSE;
    return found;
}

static kernel_change bank_conflict(const kernel_pair *pair)
{
    return costlier(shared_costs(pair->was), shared_costs(pair->is), " ways");
}

static kernel_change async_copies(const kernel_pair *pair)
{
    BOTH(all);
    return worse_if(was->async_copies > 0 && is->async_copies == 0, was->async_copies, 0,
                    " asynchronous copies");
}

static kernel_change shuffles(const kernel_pair *pair)
{
    BOTH(all);
    return worse_if(
        was->shuffles > 0 && 2 * is->shuffles <= was->shuffles &&
            (is->shuffles == 0 || is->shared_uses + is->atomics > was->shared_uses + was->atomics),
        was->shuffles, is->shuffles, " shuffles");
}

static kernel_change atomics(const kernel_pair *pair)
{
    BOTH(looped);
    if (was->atomics == 0 && is->atomics > 0 &&
        (was->instructions > 0 || pair->was->all.atomics == 0))
        return worse_if(true, 0, is->atomics, " in its loops");
    double before = pair->was->all.atomics, after = pair->is->all.atomics;
    return worse_if(before > 0 && after >= 2 * before &&
                        after * pair->was->all.load_bytes >= 2 * before * pair->is->all.load_bytes,
                    before, after, " instructions");
}

/* Those that are lost have each become a product and a sum. */
static kernel_change unfused(const kernel_counts *was, const kernel_counts *is, const char *unit)
{
    double lost = was->fused - is->fused;
    return worse_if(lost > 0 && 2 * is->fused <= was->fused &&
                        2 * fmin(is->products - was->products, is->sums - was->sums) >= lost,
                    was->fused, is->fused, unit);
}

static kernel_change fused_arithmetic(const kernel_pair *pair)
{
    kernel_change found = unfused(&pair->was->looped, &pair->is->looped, " in its loops");
    return found.grade ? found : unfused(&pair->was->all, &pair->is->all, " instructions");
}

#define AT(count) offsetof(kernel_counts, count)

static const struct {
    kernel_change (*compare)(const kernel_pair *);
    check_words words;
} checks[KERNEL_CHECKS] = {
    [CHECK_LOCAL_MEMORY] =
        {check_local_memory,
         {"uses more local memory", "uses less local memory",
          "index arrays by constants, keep fewer values live, or allow it more registers",
          AT(stack_reads)}},
    [CHECK_FP64] = {fp64,
                    {"now computes in double precision", "no longer computes in double precision",
                     "write 0.1f for 0.1 and sqrtf() for sqrt()", AT(doubles)}},
    [CHECK_TENSOR_CORES] = {tensor_cores,
                            {"no longer uses the tensor cores", "now uses the tensor cores",
                             "see which path its #if and its types now choose", AT(matrix)}},
    [CHECK_STUB] = {stub,
                    {"is reduced to a trap or a return", "is no longer a stub",
                     "check its #if on __CUDA_ARCH__ and its early returns", 0}},
    [CHECK_ARCHITECTURE] = {NULL,
                            {"is no longer built", NULL, "check CUDA_ARCHITECTURES and -gencode",
                             0}},
    [CHECK_OCCUPANCY] = {check_occupancy,
                         {"loses occupancy", "gains occupancy",
                          "use fewer registers or less shared memory, or ask for more blocks in "
                          "__launch_bounds__",
                          0}},
    [CHECK_NARROWER_LOADS] = {narrower_loads,
                              {"has narrower loads", "has wider loads",
                               "load aligned vector types, such as float4 or half2", AT(loads)}},
    [CHECK_INTEGER_DIVISION] = {integer_division,
                                {"has more integer division", "has less integer division",
                                 "divide by a constant, or by a multiplier that the host works out",
                                 AT(quotients)}},
    [CHECK_READ_ONLY_LOADS] = {read_only_loads,
                               {"has fewer read-only loads", "has more read-only loads",
                                "mark its pointers const and __restrict__", AT(loads)}},
    [CHECK_UNROLLING] = {unrolling,
                         {"seems less unrolled", "seems more unrolled",
                          "give its loops constant bounds, or #pragma unroll", AT(load_bytes)}},
    [CHECK_UNCOALESCED] = {uncoalesced,
                           {"spreads its global accesses wider", "keeps its global accesses closer",
                            "let threadIdx.x choose neighbouring addresses", AT(global_cost)}},
    [CHECK_BANK_CONFLICT] = {bank_conflict,
                             {"has more bank conflicts in shared memory",
                              "has fewer bank conflicts in shared memory",
                              "pad the array's rows, or swizzle its columns", AT(shared_cost)}},
    [CHECK_ASYNC_COPIES] = {async_copies,
                            {"no longer copies to shared memory asynchronously",
                             "now copies to shared memory asynchronously",
                             "see which path its #if now chooses, or its num_stages", AT(loads)}},
    [CHECK_SHUFFLES] = {shuffles,
                        {"exchanges less within a warp", "exchanges more within a warp",
                         "see whether a warp still shares its work, with __shfl_sync() and its kin",
                         AT(loads)}},
    [CHECK_ATOMICS] = {atomics,
                       {"has more global atomics", "has fewer global atomics",
                        "combine the values in a thread or a warp first", AT(atomics)}},
    [CHECK_NARROWER_STORES] = {narrower_stores,
                               {"has narrower stores", "has wider stores",
                                "store aligned vector types, such as float4 or half2", AT(stores)}},
    [CHECK_FMA] = {fused_arithmetic,
                   {"has fewer fused multiply-adds", "has more fused multiply-adds",
                    "look for -fmad=false, __fmul_rn() or a changed formula", AT(products)}},
    [CHECK_CODE_SIZE] = {check_code_size,
                         {"has more code", "has less code", "look for new inlining or unrolling",
                          0}},
    [CHECK_GONE] = {NULL,
                    {"is gone", NULL, "if that is not meant, check that it is still instantiated",
                     0}},
};

kernel_change checks_compare(pool *memory, kernel_check which, const shipped_kernel *old,
                             const shipped_kernel *current, const kernel_settings *given)
{
    kernel_pair pair = {memory, old, current, old->facts, current->facts, given};
    kernel_facts bare[] = {{.block_size = pair.was->block_size},
                           {.block_size = pair.is->block_size}};
    if (pair.was->all.instructions == 0 || pair.is->all.instructions == 0) {
        pair.was = &bare[0];
        pair.is = &bare[1];
    }
    /* Beside a stub, every other difference is beside the point. */
    bool has_stub = is_stub(&pair.was->all) || is_stub(&pair.is->all);
    return checks[which].compare && (which == CHECK_STUB || !has_stub)
               ? checks[which].compare(&pair)
               : (kernel_change){0};
}

check_words checks_words(kernel_check which)
{
    return checks[which].words;
}
