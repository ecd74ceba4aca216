/* Finds out whether another program is working on the GPU. The list of processes can't tell: in a
 * container the driver leaves out those of other PID namespaces, and one that only holds memory
 * does no harm. So it is the load that decides, read while the runner's own processes are idle. */
#pragma once

#include "platform/nvml.h"

typedef struct {
    double neighbour_percent; /* the load that another program was caught with, or 0 */
    double checked_us;
    bool stuck; /* the load has read high from the start, with nobody on the device */
} gpu_load;

typedef enum {
    LOAD_AT_START,
    LOAD_IN_TURN,        /* the runner's processes hold contexts */
    LOAD_BETWEEN_ROUNDS, /* they hold none */
    LOAD_AT_END,
} load_moment;

/* May wait for the reading to settle. */
void gpu_load_check(gpu_load *self, const nvml_device *sensors, load_moment when);
