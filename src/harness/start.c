#include "harness/modes.h"

#include "harness/common/number.h"
#include "harness/common/wire.h"

#include <myelin.h>

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

int myelin_main(int argc, char **argv)
{
    const char *channel = getenv(MYELIN_WIRE_VARIABLE);
    if (!channel)
        return myelin_by_hand(argc, argv);

    /* Programs that a body starts must see neither the socket nor the variables. */
    uint64_t socket = 0;
    if (!myelin_parse_uint(channel, &socket) || socket > INT_MAX ||
        fcntl((int)socket, F_SETFD, FD_CLOEXEC) != 0) {
        fprintf(stderr, "myelin: the runner's file descriptor (%s) did not reach the benchmark\n",
                channel);
        return 2;
    }
    const char *listed = getenv(MYELIN_WIRE_LISTED);
    bool lists_cases = !listed || *listed != '1';
    unsetenv(MYELIN_WIRE_VARIABLE);
    unsetenv(MYELIN_WIRE_LISTED);
    return myelin_serve((int)socket, lists_cases);
}
