#include "os/deadline.h"

#include "harness/common/clock.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>

static double limit_at_us = INFINITY, cap_at_us = INFINITY, held_us, paused_at_us;
static bool is_paused, catches_signal;
static volatile sig_atomic_t was_signalled;

static void note_signal(int number)
{
    (void)number;
    was_signalled = true;
}

static void set_handler(void)
{
    struct sigaction action = {.sa_handler = is_paused ? SIG_DFL : note_signal,
                               .sa_flags = SA_RESTART};
    if (catches_signal)
        sigaction(SIGTERM, &action, NULL);
}

void deadline_start(double limit_us)
{
    limit_at_us = myelin_now_us() + limit_us;
}

void deadline_cap(double at_us)
{
    cap_at_us = at_us;
}

void deadline_catch_signal(void)
{
    catches_signal = true;
    set_handler();
}

void deadline_obey_signal(void)
{
    if (!was_signalled)
        return;
    fflush(stdout);
    signal(SIGTERM, SIG_DFL);
    raise(SIGTERM);
}

double deadline_left_us(void)
{
    double end_us = fmin(limit_at_us, cap_at_us);
    return was_signalled                ? 0
           : is_paused || isinf(end_us) ? INFINITY
                                        : fmax(0, end_us - held_us - myelin_now_us());
}

bool deadline_has_passed(void)
{
    return deadline_left_us() <= 0;
}

const char *deadline_cause(void)
{
    return was_signalled             ? "the run was told to stop"
           : cap_at_us < limit_at_us ? "CTest's timeout came near"
                                     : "run.suite_time_limit ran out";
}

bool deadline_pause(bool paused)
{
    bool was_paused = is_paused;
    if (paused == was_paused)
        return was_paused;
    if (paused)
        paused_at_us = myelin_now_us();
    else
        limit_at_us += myelin_now_us() - paused_at_us;
    is_paused = paused;
    set_handler();
    return was_paused;
}

double deadline_hold_back(double share)
{
    double left_us = deadline_left_us(), time_us = isinf(left_us) ? 0 : share * left_us;
    held_us += time_us;
    return time_us;
}

void deadline_give_back(double time_us)
{
    held_us -= time_us;
}
