/* Watches several cases in one launch, which spares a large suite most of its launches. */
#pragma once

#include "measure/impact.h"
#include "measure/pair.h"

/* A case that comes near the change may take the path to it in only some processes. It is watched
 * in as many as a pass would meet, within this share of its time limit. */
#define NEAR_SHARE 0.025
/* A harness that sizes its own loop runs about half as long again as it is asked to. */
#define WATCHED_LAUNCH_US (LONG_LOOK_US / 1.5)

/* The sides are armed, under `traced`. Sets `is_watched` for the cases that it settles. An
 * untouched one then has its short look, as that `pair`. */
void watch_group(impact *changes, trial *const traced[SIDES], paired_cases group, size_t pair);
