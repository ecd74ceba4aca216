/* Keeps the calling thread on one CPU. */
#pragma once

/* Pins it to `cpu`, or to its current one for -1. Returns the CPU, or -1. */
int myelin_pin(int cpu);
void myelin_unpin(void);
