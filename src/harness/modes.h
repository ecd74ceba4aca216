/* The two ways in which a benchmark program runs. Each returns the exit code. */
#pragma once

#include <stdbool.h>

/* Answers the runner on `socket` until it hangs up. */
int myelin_serve(int socket, bool lists_cases);

/* Measures in this process and prints a table. */
int myelin_by_hand(int argc, char **argv);
