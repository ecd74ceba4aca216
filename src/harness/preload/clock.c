/* Lets an unmodified Google Benchmark program count. It reads a CPU clock just inside each end of
 * its loop and of each pause, so here that clock shows a count, one for each nanosecond. At one
 * reading the clock leaps ahead, which ends the search for a number of iterations there. */
#include "harness/common/wire.h"
#include "harness/counting.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <time.h>

static myelin_count *count;
static unsigned long readings, leap_at;

static bool is_wanted(void)
{
    if (count)
        return true;
    const char *kind = getenv(MYELIN_CLOCK_KIND), *detail = getenv(MYELIN_CLOCK_DETAIL),
               *leap = getenv(MYELIN_CLOCK_LEAP);
    if (!kind || !detail || !leap)
        return false;
    myelin_reason why;
    leap_at = strtoul(leap, NULL, 10);
    if (!(count = myelin_count_begin(kind, detail, &why)))
        myelin_count_give_up(why.text);
    return true;
}

__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *now)
{
    static __typeof__(clock_gettime) *next;
    if (!next)
        next = (__typeof__(clock_gettime) *)dlsym(RTLD_NEXT, "clock_gettime");
    if ((clock != CLOCK_THREAD_CPUTIME_ID && clock != CLOCK_PROCESS_CPUTIME_ID) || !is_wanted())
        return next(clock, now);
    uint64_t value = count();
    *now = (struct timespec){(time_t)(value / 1000000000), (long)(value % 1000000000)};
    if (++readings >= leap_at)
        now->tv_sec += MYELIN_CLOCK_LEAP_SECONDS;
    return 0;
}
