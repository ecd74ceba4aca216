/* The files of Google Benchmark, as JSON or CSV, and of NVBench and hyperfine. */
#include "support.h"

bool fuzz(pool *memory, buffer input)
{
    float seconds[] = {1e-3F, 2e-3F};
    fuzz_file("samples.bin", (buffer){(char *)seconds, sizeof seconds});
    return check_measurements(memory, input);
}
