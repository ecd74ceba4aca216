/* Times one iteration on the device. The stream is held up by a spinning kernel while the start
 * event, the work and the stop event are queued, so the delay of launching them stays out. */
#pragma once

#include "harness/entry.h"

void myelin_cuda_begin(myelin_entry *entry);

/* Ends a timed stretch, or starts the next. */
void myelin_cuda_mark(myelin_entry *entry);

/* Adds the time to `entry->device_ns`. False if the iteration does not count. */
bool myelin_cuda_end(myelin_entry *entry);

/* After the last iteration: fails the case if its work was not on the timed stream. */
void myelin_cuda_finish(myelin_entry *entry);
