#include "cli/commands.h"

#include "project/offer.h"
#include "util/text.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

int command_compile(pool *memory, const options *given, fault *error)
{
    const char *folder = given->operands.at[0], *language = given->operands.at[1];
    strings command = {given->operands.at + 2, given->operands.count - 2, 0};
    /* Other compilers write more than the object, such as Fortran's modules. */
    if (strings_have(STRINGS("C", "CXX", "CUDA", "HIP"), language) &&
        offer_take(memory, folder, command))
        return EXIT_PASSED;
    execvp(command.at[0], (char *const *)command.at);
    return TROUBLE(error, "%s: cannot run: %s", command.at[0], strerror(errno));
}
