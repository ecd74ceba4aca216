/* The two ways in which a benchmark program runs. Each returns the exit code. */
#pragma once

/* Answers the runner on `socket` until it hangs up. */
int myelin_serve(int socket);

/* Measures in this process and prints a table. */
int myelin_by_hand(int argc, char **argv);
