#include "gpu/kernels/pairing.h"

#include "gpu/kernels/title.h"
#include "util/paths.h"
#include "util/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_ARGUMENTS = 62, MOST_LINE_UPS = 1000 };

#define EVERY_PLACE UINT64_MAX

/* Shares of instructions in common. */
#define ALIKE 0.75
#define MOSTLY_KEPT 0.8
#define LEAST_INHERITED 0.25

enum { FEWEST_TELLING = 32, MOST_COMPARISONS = 1000000 };

typedef enum {
    BY_FILE,
    BY_PLAIN_NAME,
    BY_SYMBOL,
    BY_NAME,
    BY_FAMILY,
    BY_FAMILY_CODE,
    BY_CODE,
    BY_FORM,
    BY_ARCH
} way;

static const char *key_of(pool *memory, const shipped_kernel *kernel, way by)
{
    const kernel_title *title = kernel->title;
    uint64_t number = by == BY_CODE || by == BY_FAMILY_CODE ? kernel->code : 0;
    if (by == BY_FORM)
        EACH (argument, title->arguments)
            number = number * 31 + *argument;
    const char *text = by == BY_FILE || by == BY_SYMBOL ? title->stable
                       : by == BY_NAME                  ? title->name
                       : by == BY_FORM                  ? title->parameters
                       : by == BY_CODE || by == BY_ARCH ? ""
                                                        : title->family;
    return pool_format(memory, "%s %" PRIx64 " %s %s", kernel->arch, number, text,
                       by == BY_FILE ? path_name(kernel->file) : "");
}

static bool is_free(const shipped_kernel *kernel)
{
    return !kernel->was && !kernel->lives_on && !kernel->is_merged;
}

static kernel_groups grouped(pool *memory, shipped_kernels all, way by, bool only_free)
{
    kernel_groups groups = {0};
    EACH (each, all)
        if (!only_free || is_free(*each))
            kernel_groups_add(memory, &groups, key_of(memory, *each, by), *each);
    return groups;
}

/* More stack counts above all, so that a kernel is held to the candidate that is kindest to it. */
static double distance(const shipped_kernel *old, const shipped_kernel *current)
{
    return 1000 * fmax(0, current->local_bytes - old->local_bytes) +
           fabs(log((current->code_bytes + 1) / (old->code_bytes + 1))) +
           fabs(current->registers - old->registers) / 64;
}

static void join(shipped_kernel *old, shipped_kernel *current, bool is_guess)
{
    current->was = old;
    current->is_guess = is_guess;
    old->lives_on = true;
}

static shipped_kernel *nearest_old(shipped_kernels old, const shipped_kernel *current)
{
    shipped_kernel *best = old.at[0];
    EACH (each, old)
        if (distance(*each, current) < distance(best, current))
            best = *each;
    return best;
}

static shipped_kernel *nearest_new(const shipped_kernel *old, shipped_kernels current)
{
    shipped_kernel *best = current.at[0];
    EACH (each, current)
        if (distance(old, *each) < distance(old, best))
            best = *each;
    return best;
}

/* How many traits only one of the two has. */
static size_t difference(const shipped_kernel *a, const shipped_kernel *b)
{
    size_t shared = 0;
    for (size_t i = 0, k = 0; i < a->traits.count && k < b->traits.count;) {
        int order = strcmp(a->traits.at[i], b->traits.at[k]);
        shared += !order;
        i += order <= 0;
        k += order >= 0;
    }
    return a->traits.count + b->traits.count - 2 * shared;
}

/* Null if two are as near. */
static shipped_kernel *nearest_variant(const shipped_kernel *kernel, shipped_kernels others)
{
    shipped_kernel *best = NULL;
    size_t least = SIZE_MAX;
    EACH (each, others) {
        size_t own = difference(kernel, *each);
        best = own < least ? *each : own == least ? NULL : best;
        least = own < least ? own : least;
    }
    return best;
}

/* Triton's variants lie in folders whose names are hashes, so their order says nothing. Two are one
 * if each is the other's nearest. */
static void join_variants(shipped_kernels old, shipped_kernels current)
{
    EACH (each, current) {
        if ((*each)->was)
            continue;
        shipped_kernel *nearest = nearest_variant(*each, old);
        if (nearest && !nearest->lives_on && nearest_variant(nearest, current) == *each)
            join(nearest, *each, false);
    }
    EACH (each, current) {
        shipped_kernel *nearest = (*each)->was ? NULL : nearest_variant(*each, old);
        for (size_t i = 0; !(*each)->was && i < old.count && (!nearest || nearest->lives_on); i++)
            nearest = !old.at[i]->lives_on || !nearest ? old.at[i] : nearest;
        if (nearest)
            join(nearest, *each, true);
    }
}

/* Any of `current` may be any of `old`. Of several heirs to one kernel, the nearest is that kernel,
 * and the others are new variants, for which it is only a guide. */
static void join_group(pool *memory, shipped_kernels old, shipped_kernels current, way by,
                       bool is_guess)
{
    shipped_kernels changed = {0}, heirs = {0};
    if (!old.count)
        return;
    EACH (each, current)
        EACH (candidate, old)
            if (kernel_is_same(*candidate, *each) && (!(*each)->was || !(*candidate)->lives_on)) {
                bool is_spare = !(*candidate)->lives_on;
                join(*candidate, *each, false);
                if (is_spare)
                    break;
            }
    if (old.at[0]->variant && current.at[0]->variant) {
        join_variants(old, current);
        return;
    }
    EACH (each, old)
        if (!(*each)->lives_on)
            PUSH(memory, changed, *each);
    EACH (each, current)
        if (!(*each)->was)
            PUSH(memory, heirs, *each);
    /* Static kernels of one name, in as many files as before, keep their order. */
    for (size_t i = 0; by == BY_SYMBOL && changed.count == heirs.count && i < heirs.count; i++)
        join(changed.at[i], heirs.at[i], false);
    if (changed.count == 1 && heirs.count)
        join(changed.at[0], nearest_new(changed.at[0], heirs), is_guess);
    else if (heirs.count == 1 && changed.count)
        join(nearest_old(changed, heirs.at[0]), heirs.at[0], is_guess);
    EACH (each, heirs)
        if (!(*each)->was)
            join(nearest_old(old, *each), *each, true);
    /* One symbol can be in any number of files, but fewer instantiations are a loss. */
    size_t lost = by == BY_SYMBOL || old.count < current.count ? 0 : old.count - current.count;
    EACH (each, old) {
        (*each)->is_merged = !(*each)->lives_on && lost;
        lost -= (*each)->is_merged;
        (*each)->lives_on = !(*each)->is_merged;
    }
}

/* `kept` has a bit for each argument that counts. */
static uint64_t projection(const shipped_kernel *kernel, uint64_t kept)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < kernel->title->arguments.count && i < MOST_ARGUMENTS; i++)
        if (kept >> i & 1)
            hash = (hash + kernel->title->arguments.at[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return hash;
}

static const char *arguments_key(pool *memory, const shipped_kernel *kernel, uint64_t kept)
{
    return pool_format(memory, "%" PRIx64, projection(kernel, kept));
}

static kernel_groups by_arguments(pool *memory, shipped_kernels all, uint64_t kept)
{
    kernel_groups groups = {0};
    EACH (each, all)
        kernel_groups_add(memory, &groups, arguments_key(memory, *each, kept), *each);
    return groups;
}

typedef struct {
    uint64_t kept;
    size_t score;
    uint64_t pairs; /* a hash, since two line-ups may come to the same */
} line_up;

/* How many kernels it explains, and then how many of them with the same code. */
static line_up rate(shipped_kernels shorter, shipped_kernels longer, uint64_t kept)
{
    pool *scratch = pool_new();
    line_up rated = {.kept = kept};
    kernel_groups groups = by_arguments(scratch, longer, kept);
    EACH (each, shorter) {
        shipped_kernels heirs =
            kernel_groups_get(&groups, arguments_key(scratch, *each, EVERY_PLACE));
        bool has_same_code = false;
        EACH (heir, heirs) {
            has_same_code |= kernel_is_same(*each, *heir);
            rated.pairs = rated.pairs * 31 + (uintptr_t)*heir;
        }
        rated.pairs *= 31;
        rated.score += (heirs.count ? shorter.count + 1 : 0) + has_same_code;
    }
    pool_free(scratch);
    return rated;
}

/* The next larger number with as many bits set. Parameters that were added last come first. */
static uint64_t next_choice(uint64_t bits)
{
    uint64_t lowest = bits & -bits, raised = bits + lowest;
    return bits ? raised | ((bits ^ raised) / lowest >> 2) : UINT64_MAX;
}

static size_t arity(shipped_kernels group)
{
    size_t count = group.at[0]->title->arguments.count;
    return count < MOST_ARGUMENTS ? count : MOST_ARGUMENTS;
}

static void join_lined_up(pool *memory, shipped_kernels old, shipped_kernels current,
                          bool is_doubtful)
{
    bool has_grown = arity(old) <= arity(current), is_guess = false;
    shipped_kernels shorter = has_grown ? old : current, longer = has_grown ? current : old;
    line_up best = {0};
    uint64_t kept = (UINT64_C(1) << arity(shorter)) - 1;
    for (size_t tried = 0; tried < MOST_LINE_UPS && !(kept >> arity(longer));
         tried++, kept = next_choice(kept)) {
        line_up rated = rate(shorter, longer, kept);
        is_guess = rated.score == best.score ? is_guess || rated.pairs != best.pairs
                                             : is_guess && rated.score < best.score;
        best = rated.score > best.score ? rated : best;
    }
    if (!best.score)
        return;
    kernel_groups few = by_arguments(memory, shorter, EVERY_PLACE),
                  many = by_arguments(memory, longer, best.kept);
    EACH (group, few.in_order) {
        shipped_kernels others =
            kernel_groups_get(&many, arguments_key(memory, (*group)->at[0], EVERY_PLACE));
        if (others.count)
            join_group(memory, has_grown ? **group : others, has_grown ? others : **group,
                       BY_FAMILY, is_guess || is_doubtful);
    }
}

static kernel_groups by_arity(pool *memory, shipped_kernels all)
{
    kernel_groups groups = {0};
    EACH (each, all)
        kernel_groups_add(memory, &groups,
                          pool_format(memory, "%zu", (*each)->title->arguments.count), *each);
    return groups;
}

/* Instantiations of one template, which may have gained or lost parameters. */
static void join_templates(pool *memory, shipped_kernels old, shipped_kernels current)
{
    kernel_groups before = by_arity(memory, old), now = by_arity(memory, current);
    /* A variadic template, or overloads: which length became which is not known. */
    bool is_doubtful = before.in_order.count > 1 || now.in_order.count > 1;
    EACH (one, before.in_order)
        EACH (other, now.in_order)
            join_lined_up(memory, **one, **other, is_doubtful);
}

static double in_common(const shipped_kernel *a, const shipped_kernel *b)
{
    uint32_t count = 0;
    for (size_t i = 0; i < OPCODE_BINS; i++)
        count += a->facts->opcodes[i] < b->facts->opcodes[i] ? a->facts->opcodes[i]
                                                             : b->facts->opcodes[i];
    return count;
}

static double likeness(const shipped_kernel *a, const shipped_kernel *b)
{
    return 2 * in_common(a, b) / (a->facts->all.instructions + b->facts->all.instructions);
}

static shipped_kernel *most_like(const shipped_kernel *kernel, shipped_kernels others)
{
    shipped_kernel *best = NULL;
    double most = -1;
    EACH (each, others) {
        double share = likeness(kernel, *each);
        if (share > most) {
            most = share;
            best = *each;
        }
    }
    return best;
}

/* A kernel is surely a renamed one only if it takes the same arguments, and keeps so much of the
 * code that chance can't explain it. Short kernels all look alike. */
static void join_alike(shipped_kernels old, shipped_kernels current, way by)
{
    if (old.count * current.count > MOST_COMPARISONS)
        return;
    EACH (each, old) {
        shipped_kernel *heir = most_like(*each, current);
        if (!heir || heir->was || most_like(heir, old) != *each)
            continue;
        double kept = in_common(*each, heir),
               had = fmin((*each)->facts->all.instructions, heir->facts->all.instructions),
               longer = fmax((*each)->facts->all.instructions, heir->facts->all.instructions);
        bool is_alike = likeness(*each, heir) >= ALIKE,
             has_grown = kept >= MOSTLY_KEPT * had && kept >= LEAST_INHERITED * longer;
        if (is_alike || (has_grown && by == BY_FORM))
            join(*each, heir, by != BY_FORM || had < FEWEST_TELLING);
    }
}

static void join_all(shipped_kernels old, shipped_kernels current, way by)
{
    pool *scratch = pool_new();
    kernel_groups before = grouped(scratch, old, by, true),
                  now = grouped(scratch, current, by, true);
    EACH (group, now.in_order) {
        shipped_kernels candidates =
            kernel_groups_get(&before, key_of(scratch, (*group)->at[0], by));
        if (by == BY_FILE || by == BY_PLAIN_NAME)
            for (size_t i = 0; i < candidates.count && i < (*group)->count; i++)
                join(candidates.at[i], (*group)->at[i], false);
        else if (by == BY_FAMILY)
            join_templates(scratch, candidates, **group);
        else if (by >= BY_FORM)
            join_alike(candidates, **group, by);
        else if (by != BY_CODE || (*group)->at[0]->code)
            join_group(scratch, candidates, **group, by, false);
    }
    pool_free(scratch);
}

/* When a template's parameters swap places, a symbol stays and means another kernel. Each of the
 * two then has the other's code, which tells it from a kernel that merely became like a sibling. */
static void follow_swaps(shipped_kernels old, shipped_kernels current)
{
    pool *scratch = pool_new();
    shipped_kernels changed = {0};
    EACH (each, current)
        if ((*each)->code && !((*each)->was && kernel_is_same((*each)->was, *each)))
            PUSH(scratch, changed, *each);
    kernel_groups before = grouped(scratch, changed.count ? old : changed, BY_FAMILY_CODE, false),
                  now = grouped(scratch, changed, BY_FAMILY_CODE, false);
    EACH (each, changed) {
        shipped_kernels same_code =
            kernel_groups_get(&before, key_of(scratch, *each, BY_FAMILY_CODE));
        if (same_code.count && (*each)->was && !kernel_is_same((*each)->was, *each) &&
            (*each)->was->code != (*each)->code &&
            kernel_groups_get(&now, key_of(scratch, (*each)->was, BY_FAMILY_CODE)).count)
            join(same_code.at[0], *each, false);
    }
    pool_free(scratch);
}

void pairing_by_name(shipped_kernels old, shipped_kernels current)
{
    join_all(old, current, BY_SYMBOL);
    join_all(old, current, BY_NAME);
    join_all(old, current, BY_FAMILY);
    join_all(old, current, BY_CODE);
    follow_swaps(old, current);
}

void pairing_without_code(shipped_kernels old, shipped_kernels current)
{
    join_all(old, current, BY_FILE);
    pairing_by_name(old, current);
    join_all(old, current, BY_PLAIN_NAME);
}

shipped_kernels pairing_leftovers(pool *memory, shipped_kernels old, shipped_kernels current)
{
    kernel_groups before = grouped(memory, old, BY_ARCH, true),
                  now = grouped(memory, current, BY_ARCH, true);
    shipped_kernels left = {0};
    EACH (group, now.in_order) {
        shipped_kernels orphans =
            kernel_groups_get(&before, key_of(memory, (*group)->at[0], BY_ARCH));
        if (!orphans.count)
            continue;
        EACH (each, orphans)
            PUSH(memory, left, *each);
        EACH (each, **group)
            PUSH(memory, left, *each);
    }
    return left;
}

void pairing_by_likeness(shipped_kernels old, shipped_kernels current)
{
    join_all(old, current, BY_FORM);
    join_all(old, current, BY_ARCH);
}
