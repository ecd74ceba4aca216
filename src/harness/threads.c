#include "harness/threads.h"

#include "common/clock.h"
#include "linux/thread.h"

#include <sys/resource.h>

/* Above the gap between reading two clocks, below the cost of starting a few threads. */
enum { OTHERS_SLACK_NS = 50000 };

static int64_t timeval_ns(struct timeval time)
{
    return (int64_t)time.tv_sec * 1000000000 + (int64_t)time.tv_usec * 1000;
}

int64_t myelin_others_ns(void)
{
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    int64_t own = (int64_t)myelin_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    int64_t all = (int64_t)myelin_clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    return all - own + timeval_ns(children.ru_utime) + timeval_ns(children.ru_stime);
}

bool myelin_threaded_since(int64_t others_ns)
{
    if (myelin_has_other_threads())
        return true;
    /* An interrupt between the two clocks passes for other threads' time, but not twice. */
    for (int look = 0; look < 2; look++)
        if (myelin_others_ns() - others_ns <= OTHERS_SLACK_NS)
            return false;
    return true;
}
