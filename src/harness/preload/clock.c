/* Lets an unmodified Google Benchmark program count. It reads a CPU clock just inside each end of
 * its loop and of each pause, so here that clock shows a count, one for each second. Whole seconds
 * add up exactly in the harness's doubles.
 *
 * The harness runs the loop with more and more iterations until a run has taken long enough. The
 * runner steers that search through MYELIN_CLOCK_LEAP, which has these numbers:
 *
 *   SECONDS FIRST SECOND   the clock leaps that far at those two readings, which ends a search
 *   FROM UNTIL             between those readings no time seems to pass, so a search goes on
 *
 * Readings are numbered from 1. Beside the kinds of harness/counting.h there are two that count
 * nothing: with `leaps` the clock only leaps, and with `readings` it leaps at every reading. */
#include "harness/common/wire.h"
#include "harness/counting.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static myelin_count *count;
static uint64_t readings, leap, first_leap, second_leap, still_from, still_until;
/* The harness also ends a search by the wall clock, which has to keep going for the case's sake.
 * So on the loop's thread it falls behind at each reading from FROM to UNTIL, and then it is right
 * again. */
static _Thread_local __attribute__((tls_model("initial-exec"))) time_t wall_lag;

static uint64_t count_nothing(void)
{
    return 0;
}

static uint64_t count_readings(void)
{
    return readings * leap;
}

static bool is_wanted(void)
{
    if (count)
        return true;
    char *kind = getenv(MYELIN_CLOCK_KIND), *detail = getenv(MYELIN_CLOCK_DETAIL),
         *numbers = getenv(MYELIN_CLOCK_LEAP);
    if (!kind || !detail || !numbers)
        return false;
    leap = strtoull(numbers, &numbers, 10);
    first_leap = strtoull(numbers, &numbers, 10);
    second_leap = strtoull(numbers, &numbers, 10);
    still_from = strtoull(numbers, &numbers, 10);
    still_until = strtoull(numbers, &numbers, 10);
    myelin_reason why;
    count = strcmp(kind, "leaps") == 0      ? count_nothing
            : strcmp(kind, "readings") == 0 ? count_readings
                                            : myelin_count_begin(kind, detail, &why);
    if (!count)
        myelin_count_give_up(why.text);
    return true;
}

static time_t read_count(void)
{
    static uint64_t shown, before;
    uint64_t now = count();
    readings++;
    if (readings <= still_from || readings > still_until)
        shown += now - before;
    before = now;
    if (readings == first_leap || readings == second_leap)
        shown += leap;
    bool lags = readings >= still_from && readings <= still_until;
    wall_lag = lags ? wall_lag + MYELIN_CLOCK_LEAP_SECONDS : 0;
    return (time_t)shown;
}

__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *now)
{
    static __typeof__(clock_gettime) *next;
    if (!next)
        next = (__typeof__(clock_gettime) *)dlsym(RTLD_NEXT, "clock_gettime");
    if ((clock == CLOCK_THREAD_CPUTIME_ID || clock == CLOCK_PROCESS_CPUTIME_ID) && is_wanted()) {
        *now = (struct timespec){.tv_sec = read_count()};
        return 0;
    }
    int failure = next(clock, now);
    if (!failure && clock == CLOCK_MONOTONIC)
        now->tv_sec -= wall_lag;
    return failure;
}
