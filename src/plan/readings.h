/* The further readings of a workload that the change touches; see `reading` in builder.h. They cost
 * time only in such a change. */
#pragma once

#include "plan/paired.h"

/* Adds to `compared`, which is of the usual reading, what the others find: failures with today's
 * benchmark on both sides, and the doubt `workload_changed`. Returns the base's program as it is
 * with its own arguments. */
const bench_program *readings_run(const old_sides *usual, const side *today, acceptances accepted,
                                  comparison *compared);
