#include "base/warden.h"

#include "base/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* More than the runner ever has alive at once. */
enum { SLOTS = 64 };
enum { GRACE_MS = 200 };

/* Shared with the warden. */
static struct {
    volatile pid_t groups[SLOTS];
    char scratch[PATH_MAX];
} * charge;
static pid_t warden;
static int lifeline = -1;

/* False when no group is left. */
static bool signal_groups(int number)
{
    bool any = false;
    for (size_t i = 0; i < SLOTS; i++)
        any |= charge->groups[i] && kill(-charge->groups[i], number) == 0;
    return any;
}

_Noreturn static void stand_watch(const int ends[2])
{
    /* Out of the runner's group, so that a signal to that group leaves it to do its work. Deaf too,
     * for one that goes to every process of this name. */
    setpgid(0, 0);
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    close(ends[1]);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    char byte;
    while (read(ends[0], &byte, 1) < 0 && errno == EINTR)
        continue;
    /* Ninja keeps its compilers in other groups, and passes only a signal that it can catch on. */
    signal_groups(SIGTERM);
    signal_groups(SIGCONT);
    for (int waited = 0; waited < GRACE_MS && signal_groups(0); waited++)
        usleep(1000);
    signal_groups(SIGKILL);
    if (*charge->scratch)
        folder_remove(charge->scratch);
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
    void *shared =
        mmap(NULL, sizeof *charge, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    charge = shared;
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
        if (charge->groups[i] == old) {
            charge->groups[i] = fresh;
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

const char *warden_scratch(fault *error)
{
    if (!warden_start(error))
        return NULL;
    if (*charge->scratch)
        folder_remove(charge->scratch);
    const char *under = getenv("TMPDIR");
    under = under && *under ? under : "/tmp";
    /* The first byte goes in last: half of this name could be the folder above it. */
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/myelin-XXXXXX", under);
    *charge->scratch = '\0';
    errno = ENAMETOOLONG;
    if (length < PATH_MAX) {
        memcpy(charge->scratch + 1, path + 1, (size_t)length);
        __atomic_store_n(charge->scratch, *path, __ATOMIC_RELEASE);
        if (mkdtemp(charge->scratch))
            return charge->scratch;
    }
    *charge->scratch = '\0';
    fault_set(error, (place){under, 0, 0}, "cannot create a temporary folder: %s", strerror(errno));
    return NULL;
}
