/* `myelin peak-memory FILE COMMAND...` runs the command and writes its peak to the file. A
 * process's peak includes what it had before its exec, so the runner, which may be large, can't
 * fork it. */
#include "cli/commands.h"

#include "os/child.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int command_peak_memory(pool *memory, const options *given, fault *error)
{
    char *const *command = (char *const *)given->operands.at + 1;
    pid_t pid = fork();
    if (pid == 0) {
        execvp(command[0], command);
        _exit(127);
    }
    int status = 0;
    struct rusage used;
    if (pid < 0 || wait4(pid, &status, 0, &used) < 0)
        return TROUBLE(error, "cannot run %s: %s", command[0], strerror(errno));
    if (!WIFEXITED(status))
        return TROUBLE(error, "it %s", child_ending(memory, status));
    const char *text = pool_format(memory, "peak: %ld\n", 1024 * used.ru_maxrss);
    if (!file_write(given->operands.at[0], text, error))
        return EXIT_TROUBLE;
    /* The runner knows which codes count as success. */
    fault_set(error, (place){0}, "it %s", child_ending(memory, status));
    return WEXITSTATUS(status);
}
