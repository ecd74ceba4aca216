/* When a benchmark's run has to end: at run.suite_time_limit, before CTest's timeout, or on
 * SIGTERM. A child whose plan `is_timed` is cut off then, and whoever measures keeps what has come
 * so far. */
#pragma once

#include <stdbool.h>

/* From now. It may be infinite. */
void deadline_start(double limit_us);

/* A second limit, on the clock of myelin_now_us(), which no pause moves. Infinity lifts it. */
void deadline_cap(double at_us);

/* From now on SIGTERM brings the deadline, where it would have ended the process. */
void deadline_catch_signal(void);

/* Ends the process as that signal would have, if it came. */
void deadline_obey_signal(void);

double deadline_left_us(void);
bool deadline_has_passed(void);

/* Such as "run.suite_time_limit ran out". */
const char *deadline_cause(void);

/* For work that does not count, such as a build, or waiting for a lock. SIGTERM ends the process
 * meanwhile. Returns what to call it with afterwards. */
bool deadline_pause(bool paused);

/* Brings it forward by this share of what is left, to keep that for later work. Returns the time to
 * give back. */
double deadline_hold_back(double share);
void deadline_give_back(double time_us);
