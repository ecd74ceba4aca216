/* The first run of each case, on the copies that show what the change reaches. For a case that is
 * untouched it is also the short look. */
#pragma once

#include "measure/impact.h"
#include "measure/pair.h"

/* True if a launch or a process of this harness serves a case by itself, so that its cases can be
 * told apart. */
bool watch_tells_cases_apart(const driver *used);

/* Sets `is_untouched`. Such a case has the samples of `pair`, unless it is on a GPU; any other is
 * left as it was. Today's cases that the base lacks are run too, for the code that they cover. */
void watch_cases(impact *changes, bench_program *const sides[SIDES], paired_cases all, size_t pair,
                 progress_hook *progress);
