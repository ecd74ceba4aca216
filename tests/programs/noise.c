/* noise SECONDS: thrashes the caches in random bursts of up to 0.2 s, about half of the time. */
#include "chain.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum { BYTES = 128 << 20 };

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    static volatile char bytes[BYTES];
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    uint64_t state = (uint64_t)getpid();
    for (double end = now() + (argc > 1 ? strtod(argv[1], NULL) : 1); now() < end;) {
        for (double stop = now() + 0.2 * drand48(); now() < stop;)
            for (int i = 0; i < 10000; i++)
                bytes[((state = chain(state, 1)) >> 20) % BYTES]++;
        usleep((useconds_t)(200000 * drand48()));
    }
    return 0;
}
