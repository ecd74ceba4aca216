/* An OpenMP team that packs blocks side by side. */
#include "work.h"

#include <lz4.h>
#include <myelin.h>

enum { BLOCKS = 16, BYTES = 4096 };

MYELIN_BENCHMARK(team_packs, b)
{
    static char plain[BLOCKS][BYTES], packed[BLOCKS][LZ4_COMPRESSBOUND(BYTES)];
    for (size_t i = 0; i < (size_t)BLOCKS * BYTES; i++)
        plain[i / BYTES][i % BYTES] = (char)('a' + i * i / 7 % 13);
    while (myelin_next(b)) {
#pragma omp parallel for
        for (int block = 0; block < BLOCKS; block++)
            for (int call = 0; call < calls; call++)
                LZ4_compress_default(plain[block], packed[block], BYTES, sizeof packed[block]);
        myelin_keep(packed);
    }
}
