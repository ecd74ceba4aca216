#include "emulator/counts.h"

#include <math.h>

const char *const count_names[] = {"warp_instructions",
                                   "load_sectors",
                                   "store_sectors",
                                   "shared_wavefronts",
                                   "atomics",
                                   "divergent_branches",
                                   NULL};

void usage_add(pool *memory, usage *sum, const usage *more)
{
    sum->launches += more->launches;
    sum->predicted_us += more->predicted_us;
    sum->filled_us += more->filled_us;
    for (size_t kind = 0; kind < COUNTS; kind++) {
        sum->counts[kind] += more->counts[kind];
        sum->use_us[kind] += more->use_us[kind];
    }
    if (more->largest_us > sum->largest_us) {
        sum->largest_us = more->largest_us;
        sum->blocks = more->blocks;
        sum->threads = more->threads;
        sum->resident_warps = more->resident_warps;
    }
    for (size_t i = 0; i < more->lines.count; i++) {
        const line_counts *line = &more->lines.at[i];
        if (i == sum->lines.count)
            PUSH(memory, sum->lines, (line_counts){.at = line->at});
        for (size_t kind = 0; kind < COUNTS; kind++)
            sum->lines.at[i].counts[kind] += line->counts[kind];
        for (size_t kind = 0; kind < SHOWN_COUNTS; kind++)
            sum->lines.at[i].widest[kind] = fmax(sum->lines.at[i].widest[kind], line->widest[kind]);
    }
}
