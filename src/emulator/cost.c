#include "emulator/cost.h"

#include <ctype.h>
#include <math.h>

#define LAUNCH_US 2.0

enum {
    SCHEDULERS = 4,
    SPECIAL_LANES = 16,
    SECTOR_BYTES = 32,
    SECTORS_A_CYCLE = 2,
    ATOMIC_CYCLES = 2,
    BLOCK_START_CYCLES = 100
};

/* From NVIDIA's specifications, but for the rate of L2, which is from published microbenchmarks.
 * The first of each architecture stands for it. */
/* clang-format off */
static const gpu_model models[] = {
    /*          sm   SMs  MHz  GiB   bus  L2  threads  blocks KiB  DRAM    L2  f32 f64 tensor */
    {"T4",      75,  40, 1590, 16,  256,  4,  1024,    16,     64,  320, 1280,  64,  2,  512, 2},
    {"A100",    80, 108, 1410, 40, 5120, 40,  2048,    32,    164, 1555, 4000,  64, 32, 1024, 1},
    {"A6000",   86,  84, 1800, 48,  384,  6,  1536,    16,    100,  768, 2300, 128,  2,  512, 2},
    {"RTX3090", 86,  82, 1695, 24,  384,  6,  1536,    16,    100,  936, 2300, 128,  2,  512, 2},
    {"RTX4090", 89, 128, 2520, 24,  384, 72,  1536,    24,    100, 1008, 5000, 128,  2,  512, 2},
    {"L4",      89,  58, 2040, 24,  192, 48,  1536,    24,    100,  300, 1800, 128,  2,  512, 2},
    {"H100",    90, 132, 1980, 80, 5120, 50,  2048,    32,    228, 3350, 5500, 128, 64, 1280, 1},
};
/* clang-format on */

const gpu_model *gpu_model_named(const char *name)
{
    char plain[sizeof models->name + 1] = "";
    for (size_t length = 0; *name && length < sizeof models->name; name++)
        if (!strchr(" -_", *name))
            plain[length++] = (char)toupper((unsigned char)*name);
    for (size_t i = 0; i < COUNT(models); i++)
        if (text_is(models[i].name, plain) ||
            (text_starts(plain, "RTX") && text_is(models[i].name, plain + 3)))
            return &models[i];
    return NULL;
}

strings gpu_model_names(pool *memory)
{
    strings all = {0};
    for (size_t i = 0; i < COUNT(models); i++)
        PUSH(memory, all, models[i].name);
    return all;
}

const gpu_model *gpu_model_for(int capability)
{
    const gpu_model *best = models;
    for (size_t i = 0; i < COUNT(models); i++)
        if (models[i].capability <= capability && models[i].capability > best->capability)
            best = &models[i];
    return best;
}

static void take_counts(usage *self, instruction *at)
{
    line_counts *line = &self->lines.at[at->line];
    double counts[COUNTS] = {0}, runs = (double)at->counts[COUNT_INSTRUCTIONS];
    for (size_t kind = 0; kind < RUNNING_COUNTS; kind++)
        counts[kind] = (double)at->counts[kind];
    memset(at->counts, 0, sizeof at->counts);
    counts[USE_ISSUE] = runs * at->cost;
    if (at->unit > USE_ISSUE)
        counts[at->unit] = runs * at->unit_cost;
    for (size_t kind = 0; kind < COUNTS; kind++) {
        line->counts[kind] += counts[kind];
        self->counts[kind] += counts[kind];
    }
    for (size_t kind = 0; kind < SHOWN_COUNTS; kind++)
        line->widest[kind] = fmax(line->widest[kind], counts[kind] / runs);
}

/* Parts that work side by side never overlap fully, so the time is a little more than the
 * slowest's. */
static double overlapped(const double us[COUNTS])
{
    double arithmetic = 0, memory = fmax(fmax(us[USE_L2], us[USE_DRAM]), us[USE_ATOMIC]);
    for (size_t kind = USE_ISSUE; kind < COUNTS; kind++)
        arithmetic = fmax(arithmetic, us[kind]);
    double parts[] = {arithmetic, us[USE_L1], memory, us[USE_WAIT]}, sum = 0;
    for (size_t i = 0; i < COUNT(parts); i++)
        sum += parts[i] * parts[i] * parts[i] * parts[i];
    return sqrt(sqrt(sum));
}

/* What a sample takes for new in each block may be the same for all. */
static double reachable_sectors(const machine *ran)
{
    double bytes = 0;
    EACH (each, ran->touched)
        bytes += (double)((*each)->size + SECTOR_BYTES) *
                 ((*each)->written_in == ran->gpu->launches ? 2 : 1);
    return bytes / SECTOR_BYTES;
}

/* `share` is the part of the launch that the busiest multiprocessor gets. */
static void time_parts(const machine *ran, const double counts[COUNTS], double share,
                       double us[COUNTS])
{
    const gpu_model *gpu = ran->gpu->model;
    double cycle_us = share / gpu->megahertz, l2_us = SECTOR_BYTES / (gpu->l2_gb_per_s * 1e3);
    us[USE_ISSUE] = counts[USE_ISSUE] / SCHEDULERS * cycle_us;
    us[USE_FLOAT] = counts[USE_FLOAT] * LANES / gpu->floats * cycle_us;
    us[USE_DOUBLE] = counts[USE_DOUBLE] * LANES / gpu->doubles * cycle_us;
    us[USE_SPECIAL] = counts[USE_SPECIAL] * LANES / SPECIAL_LANES * cycle_us;
    us[USE_TENSOR] = counts[USE_TENSOR] / gpu->halves * cycle_us;
    us[USE_L1] = counts[USE_L1] * cycle_us;
    us[USE_L2] = counts[USE_L2] * fmax(l2_us, cycle_us / SECTORS_A_CYCLE);
    us[USE_DRAM] =
        fmin(counts[USE_DRAM], reachable_sectors(ran)) * SECTOR_BYTES / (gpu->dram_gb_per_s * 1e3);
    us[USE_ATOMIC] =
        ATOMIC_CYCLES * fmax(counts[USE_ATOMIC] * l2_us, ran->hottest_turns / gpu->megahertz);
}

usage cost_of_launch(pool *memory, const machine *ran)
{
    const launch *asked = ran->asked;
    const gpu_model *gpu = ran->gpu->model;
    usage self = {.launches = 1,
                  .blocks = (double)(asked->blocks[0] * asked->blocks[1] * asked->blocks[2]),
                  .threads = (double)(asked->threads[0] * asked->threads[1] * asked->threads[2]),
                  .resident_warps = (double)(asked->resident * ran->warps)};
    EACH (at, asked->kernel->lines)
        PUSH(memory, self.lines, (line_counts){.at = *at});
    EACH (each, asked->kernel->routines)
        EACH (at, (*each)->code)
            if (at->counts[COUNT_INSTRUCTIONS])
                take_counts(&self, at);
    double filled[COUNTS] = {0}, busiest = ceil(self.blocks / gpu->multiprocessors),
           resident = (double)asked->resident * gpu->multiprocessors;
    time_parts(ran, self.counts, 1.0 / gpu->multiprocessors, filled);
    time_parts(ran, self.counts, busiest / self.blocks, self.use_us);
    filled[USE_WAIT] = fmax(ran->block_cycles / resident,
                            self.blocks / gpu->multiprocessors * BLOCK_START_CYCLES) /
                       gpu->megahertz;
    self.use_us[USE_WAIT] = fmax(filled[USE_WAIT], ran->longest_cycles / gpu->megahertz);
    self.filled_us = overlapped(filled);
    self.largest_us = self.predicted_us = LAUNCH_US + overlapped(self.use_us);
    return self;
}
