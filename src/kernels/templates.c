#include "kernels/templates.h"

#include "kernels/title.h"

#include <inttypes.h>

enum { MOST_ARGUMENTS = 62, MOST_LINE_UPS = 1000 };

#define EVERY_PLACE UINT64_MAX

/* `kept` has a bit for each argument that counts. */
static uint64_t projection(const shipped_kernel *kernel, uint64_t kept)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < kernel->title->arguments.count && i < MOST_ARGUMENTS; i++)
        if (kept >> i & 1)
            hash = (hash + kernel->title->arguments.at[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return hash;
}

static const char *key_of(pool *memory, const shipped_kernel *kernel, uint64_t kept)
{
    return pool_format(memory, "%" PRIx64, projection(kernel, kept));
}

static kernel_groups grouped(pool *memory, shipped_kernels all, uint64_t kept)
{
    kernel_groups groups = {0};
    EACH (each, all)
        kernel_groups_add(memory, &groups, key_of(memory, *each, kept), *each);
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
    kernel_groups groups = grouped(scratch, longer, kept);
    EACH (each, shorter) {
        shipped_kernels heirs = kernel_groups_get(&groups, key_of(scratch, *each, EVERY_PLACE));
        bool has_twin = false;
        EACH (heir, heirs) {
            has_twin |= kernel_is_same(*each, *heir);
            rated.pairs = rated.pairs * 31 + (uintptr_t)*heir;
        }
        rated.pairs *= 31;
        rated.score += (heirs.count ? shorter.count + 1 : 0) + has_twin;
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

static void match(pool *memory, shipped_kernels old, shipped_kernels current,
                  template_matches *found)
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
    kernel_groups few = grouped(memory, shorter, EVERY_PLACE),
                  many = grouped(memory, longer, best.kept);
    EACH (group, few.in_order) {
        shipped_kernels others =
            kernel_groups_get(&many, key_of(memory, (*group)->at[0], EVERY_PLACE));
        if (others.count)
            PUSH(memory, *found,
                 (template_match){has_grown ? **group : others, has_grown ? others : **group,
                                  is_guess});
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

template_matches templates_match(pool *memory, shipped_kernels old, shipped_kernels current)
{
    template_matches found = {0};
    kernel_groups before = by_arity(memory, old), now = by_arity(memory, current);
    EACH (one, before.in_order)
        EACH (other, now.in_order)
            match(memory, **one, **other, &found);
    /* A variadic template, or overloads: which length became which is not known. */
    EACH (each, found)
        each->is_guess |= before.in_order.count > 1 || now.in_order.count > 1;
    return found;
}
