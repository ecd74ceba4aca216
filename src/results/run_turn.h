/* Makes two ctests in one build take turns, since they share a results folder and would disturb
 * each other's times. No process of myelin's lives for a whole run, so a turn belongs to the ctest
 * that started the caller, and ends with it at the latest. */
#pragma once

#include "util/fault.h"

/* Waits while another ctest has the folder, and keeps others waiting until `queue` is freed. */
bool run_turn_await(pool *queue, const char *folder, fault *error);

bool run_turn_take(pool *memory, const char *folder, fault *error);

typedef enum { TURN_OURS, TURN_ANOTHERS, TURN_NOT_TAKEN } run_turn;
run_turn run_turn_of(pool *memory, const char *folder);

void run_turn_end(pool *memory, const char *folder);

/* True if a ctest has started this process. */
bool run_turn_is_under_ctest(pool *memory);
