/* A trial is a traced run that gives no time. It shows what has to be known before a program is
 * pinned to one CPU, or runs beside its other side. */
#pragma once

#include "os/trace.h"

typedef struct {
    trace_plan trace; /* for the plan of the run */
    bool has_worked, is_incomplete;
} trial;

NEVER_NULL trial *trial_new(pool *memory);

typedef struct {
    bool is_whole;      /* else the system has hidden some of it */
    bool starts_others; /* threads or processes */
    bool counts_cpus;   /* it asks which it may use, so pinning could change what it does */
    file_uses files;
    strings traps; /* the labels of those that it has met */
} trial_findings;

/* What the run has done since this was last called. */
trial_findings trial_take(pool *memory, trial *self);

/* True if it is known to use one CPU, however many it may. */
bool trial_is_solitary(trial_findings found);

/* Why two runs that used these files could disturb each other, or null. Adding to the end of one
 * log is harmless. */
const char *trial_clash(pool *memory, trial_findings one, trial_findings other);
