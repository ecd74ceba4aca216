#include "base/warden.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* More than the runner ever has alive at once. */
enum { SLOTS = 64 };

static volatile pid_t *groups; /* shared with the warden */
static pid_t warden;
static int lifeline = -1;

_Noreturn static void stand_watch(const int ends[2])
{
    /* Out of the runner's group, so that a signal to that group leaves it to do its work. */
    setpgid(0, 0);
    close(ends[1]);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    char byte;
    while (read(ends[0], &byte, 1) < 0 && errno == EINTR)
        continue;
    for (size_t i = 0; i < SLOTS; i++)
        if (groups[i])
            kill(-groups[i], SIGKILL);
    _exit(0);
}

static void dismiss(void)
{
    close(lifeline);
    waitpid(warden, NULL, 0);
}

bool warden_start(fault *error)
{
    if (warden > 0)
        return true;
    /* An ignored SIGCHLD is inherited, and would throw away the children's exit statuses. */
    signal(SIGCHLD, SIG_DFL);
    void *shared = mmap(NULL, SLOTS * sizeof *groups, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    groups = shared;
    int ends[2];
    if (shared == MAP_FAILED || pipe2(ends, O_CLOEXEC) != 0 || (warden = fork()) < 0)
        return FAIL(error, "cannot start a process: %s", strerror(errno));
    if (!warden)
        stand_watch(ends);
    close(ends[0]);
    lifeline = ends[1];
    atexit(dismiss);
    return true;
}

static void replace(pid_t old, pid_t fresh)
{
    for (size_t i = 0; i < SLOTS; i++) {
        if (groups[i] == old) {
            groups[i] = fresh;
            return;
        }
    }
}

void warden_watch(pid_t group)
{
    replace(0, group);
}

void warden_forget(pid_t group)
{
    replace(group, 0);
}
