/* The harness, reading what a runner sends. */
#include "support.h"

#include "harness/modes.h"
#include "os/thread.h"

#include <myelin.h>

#include <unistd.h>

static bool looped;

MYELIN_BENCHMARK(a, b)
{
    myelin_dim(b, "n", 1);
    myelin_real(b, "rate", 0.5);
    myelin_set_variant(b, myelin_param(b, "mode", NULL));
    myelin_seed(b);
    for (int count = 0; myelin_next(b); count++) {
        looped = true;
        if (count > 100)
            myelin_skip(b, "enough");
    }
}

bool fuzz(pool *memory, buffer input)
{
    int socket = fuzz_socket(memory, input);
    looped = false;
    REQUIRE(myelin_serve(socket, true) == 0);
    close(socket);
    myelin_unpin();
    return looped;
}
