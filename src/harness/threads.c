#include "harness/threads.h"

#include "harness/common/clock.h"
#include "os/thread.h"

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
    if (myelin_has_company())
        return true;
    /* An interrupt between the two clocks passes for other threads' time, but not twice. */
    for (int look = 0; look < 2; look++)
        if (myelin_others_ns() - others_ns <= OTHERS_SLACK_NS)
            return false;
    return true;
}

myelin_usage myelin_usage_now(void)
{
    struct rusage own = {0};
    getrusage(RUSAGE_SELF, &own);
    return (myelin_usage){myelin_clock_ns(CLOCK_THREAD_CPUTIME_ID), own.ru_nvcsw};
}

uint64_t myelin_lost_since(myelin_usage before, uint64_t wall_ns)
{
    myelin_usage now = myelin_usage_now();
    uint64_t used_ns = now.cpu_ns - before.cpu_ns;
    /* Some sandboxes count no waits, though every order is waited for. */
    return now.waits && now.waits == before.waits && used_ns < wall_ns ? wall_ns - used_ns : 0;
}
