/* A driver that starts nothing. A script gives its times, which pass only on the run's own clock,
 * and a log shared by both sides shows what it was asked for. */
#pragma once

#include "support.h"

#include "measure/program.h"

typedef struct {
    char letter;           /* of this side in the log */
    const char *cases;     /* their names, a letter each */
    double iteration_us;   /* of every case */
    double set_up_us;      /* in each process */
    const double *factors; /* on the time of each process in turn, up to a 0 */
    size_t dies_in;        /* the process in which the first case crashes, or 0 */
    bool is_threaded;
} script;

/* The first waits in its loop, as myelin's harness does; the second is launched, as others are. */
extern const driver mock_driver, mock_launched_driver;

bench_program *mock_open(const driver *used, script given, const contract *terms);

/* The events of the given kinds, each as its kind, side and case: "eNa" for entering. The kinds are
 * e, s (a sample), T (either end of a trial), l (leaving), r (a rest, with no case), and f and t
 * (frozen and thawed). */
const char *mock_log(const char *kinds);
