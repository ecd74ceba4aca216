#include "os/cleaner.h"

#include "util/folders.h"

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

/* Shared with the cleaner. */
static struct {
    volatile pid_t groups[SLOTS];
    char scratch[PATH_MAX];
} * duties;
static pid_t cleaner;
static int lifeline = -1;

/* False when no group is left. */
static bool signal_groups(int number)
{
    bool any = false;
    for (size_t i = 0; i < SLOTS; i++)
        any |= duties->groups[i] && kill(-duties->groups[i], number) == 0;
    return any;
}

_Noreturn static void await_the_end(const int ends[2])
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
    if (*duties->scratch)
        folder_remove(duties->scratch);
    _exit(0);
}

static void dismiss(void)
{
    close(lifeline);
    waitpid(cleaner, NULL, 0);
}

bool cleaner_start(fault *error)
{
    if (cleaner > 0)
        return true;
    /* An ignored SIGCHLD is inherited, and would throw away the children's exit statuses. */
    signal(SIGCHLD, SIG_DFL);
    void *shared =
        mmap(NULL, sizeof *duties, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    duties = shared;
    int ends[2];
    if (shared == MAP_FAILED || pipe2(ends, O_CLOEXEC) != 0 || (cleaner = fork()) < 0)
        return FAIL(error, "cannot start a process: %s", strerror(errno));
    if (!cleaner)
        await_the_end(ends);
    close(ends[0]);
    lifeline = ends[1];
    atexit(dismiss);
    return true;
}

static void replace(pid_t old, pid_t fresh)
{
    for (size_t i = 0; i < SLOTS; i++) {
        if (duties->groups[i] == old) {
            duties->groups[i] = fresh;
            return;
        }
    }
}

void cleaner_watch(pid_t group)
{
    replace(0, group);
}

void cleaner_forget(pid_t group)
{
    replace(group, 0);
}

const char *cleaner_scratch(fault *error)
{
    if (!cleaner_start(error))
        return NULL;
    if (*duties->scratch)
        folder_remove(duties->scratch);
    const char *under = getenv("TMPDIR");
    under = under && *under ? under : "/tmp";
    /* The first byte goes in last: half of this name could be the folder above it. */
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/myelin-XXXXXX", under);
    *duties->scratch = '\0';
    errno = ENAMETOOLONG;
    if (length < PATH_MAX) {
        memcpy(duties->scratch + 1, path + 1, (size_t)length);
        __atomic_store_n(duties->scratch, *path, __ATOMIC_RELEASE);
        if (mkdtemp(duties->scratch))
            return duties->scratch;
    }
    *duties->scratch = '\0';
    fault_set(error, (place){under, 0, 0}, "cannot create a temporary folder: %s", strerror(errno));
    return NULL;
}
