/* The calling thread and its process. The harness uses this too, so it needs libc alone. */
#pragma once

#include <stdbool.h>

/* Or -1. */
int myelin_current_cpu(void);

/* Keeps the thread on `cpu`, or on its current one for -1. Returns the CPU, or -1. */
int myelin_pin(int cpu);
void myelin_unpin(void);

bool myelin_has_other_threads(void);

/* The real path of the running program, or null. */
const char *myelin_own_program(void);
