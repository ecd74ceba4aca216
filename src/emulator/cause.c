/* Why kernels are predicted to be slower, and at which line. */
#include "emulator/profile.h"
#include "util/text.h"

#include <math.h>

/* A smaller change of a count explains nothing. */
#define NOTABLE 1.2
#define IDLE                                                                                       \
    "it leaves more of the GPU idle, with %.0f block%s of %.0f threads where it had %.0f of %.0f"

/* Lines move, so one is unchanged if the other side has one with the same counts. */
static bool is_unchanged(const line_counts *line, const usage *other, count_kind kind)
{
    EACH (each, other->lines) {
        bool is_same = each->counts[kind] == line->counts[kind];
        for (size_t shown = 0; shown < SHOWN_COUNTS; shown++)
            is_same &= each->counts[shown] == line->counts[shown];
        if (is_same)
            return true;
    }
    return false;
}

/* Of the changed lines if there are any, and with zeros if there are no lines at all. */
static line_counts heaviest(const usage used[SIDES], int side, count_kind kind)
{
    line_counts best[2] = {0};
    EACH (line, used[side].lines) {
        line_counts *rival = &best[is_unchanged(line, &used[!side], kind)];
        *rival = line->counts[kind] > rival->counts[kind] ? *line : *rival;
    }
    return best[best[0].counts[kind] == 0];
}

place cause_place(const usage used[SIDES], count_kind kind)
{
    return heaviest(used, NEW, kind).at;
}

static bool has_grown(double old, double now)
{
    return now > NOTABLE * old;
}

static const char *figure(pool *memory, double value)
{
    return pool_format(memory, value < 100 ? "%.3g" : "%.0f", value);
}

/* `words` has a %s for the new figure. */
static slow_cause said(pool *memory, place at, const char *words, double old, double now)
{
    return (slow_cause){at, pool_format(memory, "%s, and it was %s",
                                        text_replace(memory, words, "%s", figure(memory, now)),
                                        figure(memory, old))};
}

static slow_cause in_total(pool *memory, const usage used[SIDES], count_kind kind,
                           const char *words)
{
    double old = used[OLD].counts[kind], now = used[NEW].counts[kind];
    return has_grown(old, now) ? said(memory, cause_place(used, kind), words, old, now)
                               : (slow_cause){0};
}

static slow_cause of_memory(pool *memory, const usage used[SIDES], count_kind part)
{
    static const struct {
        count_kind kind;
        const char *each, *all;
    } symptoms[] = {
        {COUNT_LOAD_SECTORS, "each warp now loads %s sectors", "it now loads %s sectors in all"},
        {COUNT_STORE_SECTORS, "each warp now stores %s sectors", "it now stores %s sectors in all"},
        {COUNT_ATOMICS, NULL, "it now makes %s atomic operations"},
        {COUNT_WAVEFRONTS,
         "with bank conflicts, an access to shared memory now takes %s wavefronts",
         "shared memory now takes %s wavefronts in all"},
        {COUNT_LOCAL_ACCESSES, NULL, "its warps now go to local memory %s times"},
    };
    size_t worst = 0;
    double most = 0;
    for (size_t i = 0; i < COUNT(symptoms); i++) {
        count_kind kind = symptoms[i].kind;
        /* Four sectors take L1 about as long as one wavefront. */
        double weight = kind == COUNT_WAVEFRONTS       ? 4 * (part == USE_L1)
                        : kind == COUNT_LOCAL_ACCESSES ? 4
                                                       : 1;
        double growth = (used[NEW].counts[kind] - used[OLD].counts[kind]) * weight;
        if (growth > most && has_grown(used[OLD].counts[kind], used[NEW].counts[kind])) {
            most = growth;
            worst = i;
        }
    }
    count_kind kind = symptoms[worst].kind;
    line_counts old = heaviest(used, OLD, kind), now = heaviest(used, NEW, kind);
    if (most > 0 && symptoms[worst].each && old.widest[kind] > 0 &&
        has_grown(old.widest[kind], now.widest[kind]))
        return said(memory, now.at, symptoms[worst].each, old.widest[kind], now.widest[kind]);
    return most > 0 ? in_total(memory, used, kind, symptoms[worst].all)
                    : in_total(memory, used, part,
                               part == USE_L1 ? "its loads, stores and shuffles now take %s cycles"
                               : part == USE_L2 ? "it now moves %s sectors to and from L2"
                                                : "it now moves %s sectors to and from DRAM");
}

static slow_cause of_instructions(pool *memory, const usage used[SIDES])
{
    double lanes[SIDES];
    for (int side = OLD; side < SIDES; side++)
        lanes[side] = used[side].counts[COUNT_LANES] / used[side].counts[COUNT_INSTRUCTIONS];
    if (has_grown(lanes[NEW], lanes[OLD]) &&
        has_grown(used[OLD].counts[COUNT_INSTRUCTIONS], used[NEW].counts[COUNT_INSTRUCTIONS]))
        return said(memory, cause_place(used, USE_ISSUE), "its warps now run with %s of 32 lanes",
                    lanes[OLD], lanes[NEW]);
    slow_cause found =
        in_total(memory, used, COUNT_INSTRUCTIONS, "it now runs %s warp instructions");
    found = found.words ? found
                        : in_total(memory, used, USE_ISSUE,
                                   "its instructions now come to about %s of the machine's");
    found.at = cause_place(used, USE_ISSUE);
    return found;
}

static slow_cause of_part(pool *memory, const usage used[SIDES], count_kind part)
{
    slow_cause atomics = in_total(memory, used, COUNT_ATOMICS, "it now makes %s atomic operations");
    switch (part) {
    case USE_L1:
    case USE_L2:
    case USE_DRAM:
        return of_memory(memory, used, part);
    case USE_ATOMIC:
        return atomics.words ? atomics
                             : (slow_cause){cause_place(used, COUNT_ATOMICS),
                                            "its atomic operations now queue at fewer addresses"};
    case USE_DOUBLE:
        return in_total(memory, used, part, "it now runs %s warp instructions in double precision");
    case USE_SPECIAL:
        return in_total(memory, used, part,
                        "it now runs %s divisions, conversions and special functions");
    case USE_TENSOR:
        return in_total(memory, used, part, "its tensor cores now do the work of %s multiply-adds");
    default:
        return of_instructions(memory, used);
    }
}

slow_cause cause_of(pool *memory, const usage used[SIDES])
{
    const usage *old = &used[OLD], *now = &used[NEW];
    place waiting = cause_place(used, USE_WAIT);
    double loss_us = now->predicted_us - old->predicted_us, most = 0;
    if (has_grown(old->launches, now->launches) &&
        !has_grown(old->predicted_us / old->launches, now->predicted_us / now->launches))
        return said(memory, cause_place(used, USE_ISSUE), "it is now launched %s times",
                    old->launches, now->launches);
    if (!has_grown(old->filled_us * sqrt(now->predicted_us / old->predicted_us) / NOTABLE,
                   now->filled_us) &&
        (now->blocks < old->blocks || now->blocks * now->threads < old->blocks * old->threads))
        return (slow_cause){waiting,
                            pool_format(memory, IDLE, now->blocks, plural((size_t)now->blocks),
                                        now->threads, old->blocks, old->threads)};
    count_kind worst = USE_ISSUE;
    for (count_kind part = FIRST_USE; part < COUNTS; part++) {
        if (part != USE_WAIT && now->use_us[part] - old->use_us[part] > most) {
            most = now->use_us[part] - old->use_us[part];
            worst = part;
        }
    }
    slow_cause found = of_part(memory, used, worst);
    if (found.words &&
        (most > loss_us / 4 || !has_grown(old->use_us[USE_WAIT], now->use_us[USE_WAIT])))
        return found;
    if (has_grown(now->resident_warps, old->resident_warps))
        return said(memory, waiting, "a multiprocessor now holds %s of its warps",
                    old->resident_warps, now->resident_warps);
    return found.words
               ? found
               : (slow_cause){waiting, "its warps now wait longer for what they load and compute"};
}
