/* The calling thread and its process. The harness uses this too, so it needs libc alone. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Or -1. */
int myelin_current_cpu(void);

/* Keeps the thread on `cpu`, or on its current one for -1. Returns the CPU, or -1. */
int myelin_pin(int cpu);
void myelin_unpin(void);

/* True if the process has another thread, or a child. */
bool myelin_has_company(void);

/* While this is on, a descendant whose parent ends becomes this process's child. */
void myelin_adopt_orphans(bool on);

/* The most bytes that the process, or a child that has ended, has had resident. 0 if unknown. */
uint64_t myelin_peak_memory(void);

/* The real path of the running program, or null. */
const char *myelin_own_program(void);
