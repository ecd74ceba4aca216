/* io_uring can open a file with no call that names it. These tell whether a ring may do so. */
#pragma once

#include "util/pool.h"

#include <stdbool.h>
#include <stdint.h>

/* Whether ring_names_no_file() can see all the requests of a ring that is set up with `flags`. */
bool ring_can_be_read(uint32_t flags);

/* For a process that is stopped in io_uring_enter() with these arguments. False if unsure. */
bool ring_names_no_file(pool *scratch, int process, int descriptor, uint32_t flags);
