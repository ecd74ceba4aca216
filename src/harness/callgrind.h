/* Requests to Valgrind's Callgrind, from a program that runs in it. Outside it they do nothing. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Takes the instructions that all threads have run since the last request. Callgrind's files must
 * be named `folder`/PID. */
bool myelin_callgrind_dump(const char *folder, uint64_t *instructions);

/* Counts from zero. Until the first call Callgrind counts nothing, and runs much faster. */
void myelin_callgrind_forget(void);
