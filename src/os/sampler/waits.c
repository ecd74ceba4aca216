/* These calls end early at any signal, whatever SA_RESTART says. So the sampler's is held back
 * until they return, and then stands for the whole wait. */
#undef _FORTIFY_SOURCE
#include "os/sampler/sampler.h"

#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <stddef.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

PER_THREAD void *volatile sampler_waited_in;

static sigset_t with_signal(const sigset_t *others)
{
    sigset_t set;
    sigemptyset(&set);
    if (others)
        set = *others;
    sigaddset(&set, SAMPLER_SIGNAL);
    return set;
}

static void mask_signal(int how)
{
    int cause = errno;
    sigset_t set = with_signal(NULL);
    pthread_sigmask(how, &set, NULL);
    errno = cause;
}

/* For a call that sets a mask of its own. */
#define HELD(mask) ((mask) ? (sigset_t[]){with_signal(mask)} : NULL)

#define WAIT(type, name, parameters, ...)                                                          \
    EXPORTED type name parameters                                                                  \
    {                                                                                              \
        FIND_NEXT(name);                                                                           \
        mask_signal(SIG_BLOCK);                                                                    \
        type result = next(__VA_ARGS__);                                                           \
        sampler_waited_in = (void *)next;                                                          \
        mask_signal(SIG_UNBLOCK);                                                                  \
        sampler_waited_in = NULL;                                                                  \
        return result;                                                                             \
    }

typedef const struct timespec *span;

WAIT(unsigned, sleep, (unsigned seconds), seconds)
WAIT(int, usleep, (useconds_t time), time)
WAIT(int, nanosleep, (span time, struct timespec *left), time, left)
WAIT(int, clock_nanosleep, (clockid_t clock, int flags, span time, struct timespec *left), clock,
     flags, time, left)
WAIT(int, poll, (struct pollfd * files, nfds_t count, int time), files, count, time)
WAIT(int, ppoll, (struct pollfd * files, nfds_t count, span time, const sigset_t *mask), files,
     count, time, HELD(mask))
WAIT(int, select, (int count, fd_set *in, fd_set *out, fd_set *odd, struct timeval *time), count,
     in, out, odd, time)
WAIT(int, pselect,
     (int count, fd_set *in, fd_set *out, fd_set *odd, span time, const sigset_t *mask), count, in,
     out, odd, time, HELD(mask))
WAIT(int, epoll_wait, (int file, struct epoll_event *events, int count, int time), file, events,
     count, time)
WAIT(int, epoll_pwait,
     (int file, struct epoll_event *events, int count, int time, const sigset_t *mask), file,
     events, count, time, HELD(mask))
WAIT(int, sem_timedwait, (sem_t * semaphore, span time), semaphore, time)
WAIT(int, sem_clockwait, (sem_t * semaphore, clockid_t clock, span time), semaphore, clock, time)
WAIT(int, sigsuspend, (const sigset_t *mask), (sigset_t[]){with_signal(mask)})
