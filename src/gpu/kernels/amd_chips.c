#include "gpu/kernels/amd_chips.h"

#include "util/globs.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Four SIMDs share their memory: a compute unit, or from gfx10 on a pair of them. */
enum { SIMDS = 4, MOST_THREADS = 1024 };

typedef struct {
    const char *names;                          /* a glob; the first that matches counts */
    double waves;                               /* of one SIMD */
    double wave_size, registers, register_unit; /* a lane's, in waves of that size */
    double shared_kib;
} chip;

static const chip chips[] = {
    {"gfx90a", 8, 64, 512, 8, 64},         {"gfx94?", 8, 64, 512, 8, 64},
    {"gfx950", 8, 64, 512, 8, 160},        {"gfx[89]0?", 10, 64, 256, 4, 64},
    {"gfx101?", 20, 32, 1024, 8, 128},     {"gfx103?", 16, 32, 1024, 16, 128},
    {"gfx110[01]", 16, 32, 1536, 24, 128}, {"gfx1151", 16, 32, 1536, 24, 128},
    {"gfx11[05]?", 16, 32, 1024, 16, 128}, {"gfx120[01]", 16, 32, 1536, 24, 128},
};

double amd_occupancy(const shipped_kernel *kernel, double block_size, double shared_bytes)
{
    char name[16];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(kernel->arch, ":"), kernel->arch);
    const chip *own = chips;
    while (own < chips + COUNT(chips) && !glob_matches(own->names, name))
        own++;
    if (own == chips + COUNT(chips) || !(block_size >= 1) || !(kernel->wave_size > 0) ||
        isnan(kernel->registers))
        return NAN;
    double scale = own->wave_size / kernel->wave_size, unit = own->register_unit * scale,
           taken = ceil(fmax(kernel->registers, 1) / unit) * unit,
           waves = fmin(own->waves, floor(own->registers * scale / taken)),
           in_a_block = ceil(block_size / kernel->wave_size),
           blocks = floor(fmin(SIMDS * waves / in_a_block, own->shared_kib * 1024 / shared_bytes));
    return block_size > MOST_THREADS ? 0 : blocks * in_a_block / (SIMDS * own->waves);
}
