#include "gpu/ptx/occupancy.h"

#include <math.h>
#include <stddef.h>

typedef struct {
    int capability;
    double warps, blocks, shared_kib, barriers;
} multiprocessor;

static const multiprocessor multiprocessors[] = {
    {50, 64, 32, 64, INFINITY},  {52, 64, 32, 96, INFINITY},  {61, 64, 32, 96, INFINITY},
    {70, 64, 32, 96, INFINITY},  {72, 64, 32, 96, INFINITY},  {75, 32, 16, 64, INFINITY},
    {80, 64, 32, 164, INFINITY}, {86, 48, 16, 100, INFINITY}, {87, 48, 16, 164, INFINITY},
    {88, 48, 16, 100, INFINITY}, {89, 48, 24, 100, INFINITY}, {90, 64, 32, 228, 64},
    {100, 64, 32, 228, 64},      {101, 48, 24, 228, 24},      {103, 64, 32, 228, 64},
    {110, 48, 24, 228, 24},      {120, 48, 24, 100, 24},      {121, 48, 24, 100, 24},
};

/* The register file is four banks, and a warp takes its registers from one. */
enum { WARP = 32, MOST_THREADS = 1024, BANKS = 4, BANK_REGISTERS = 16384, REGISTER_UNIT = 256 };

static const multiprocessor *multiprocessor_of(int capability)
{
    for (size_t i = 0; i < sizeof multiprocessors / sizeof *multiprocessors; i++)
        if (multiprocessors[i].capability == capability)
            return &multiprocessors[i];
    return NULL;
}

static double round_up(double value, double unit)
{
    return ceil(value / unit) * unit;
}

double occupancy_blocks(int capability, kernel_demand demand)
{
    const multiprocessor *sm = multiprocessor_of(capability);
    if (!sm || !(demand.block_size >= 1) || !(demand.registers >= 0))
        return NAN;
    if (demand.block_size > MOST_THREADS || (capability < 70 && demand.shared_bytes > 48 * 1024))
        return 0;
    double warps = ceil(demand.block_size / WARP), used = fmax(demand.shared_bytes, 0);
    double shared = capability >= 80 ? round_up(used + 1024, 128) : round_up(used, 256);
    /* A resource that is not used divides to infinity, and so sets no limit. */
    double blocks = fmin(sm->blocks, sm->warps / warps);
    blocks = fmin(blocks,
                  BANKS * floor(BANK_REGISTERS / round_up(WARP * demand.registers, REGISTER_UNIT)) /
                      warps);
    blocks = fmin(blocks, sm->shared_kib * 1024 / shared);
    return floor(fmin(blocks, sm->barriers / fmax(demand.barriers, 0)));
}

double occupancy_share(int capability, kernel_demand demand)
{
    const multiprocessor *sm = multiprocessor_of(capability);
    return sm ? occupancy_blocks(capability, demand) * ceil(demand.block_size / WARP) / sm->warps
              : NAN;
}
