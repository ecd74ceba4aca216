/* What the base asks of a benchmark, and how the change asks less. */
#pragma once

#include "plan/paired.h"

/* The contract that a record of a benchmark or of gates names. */
const contract *terms_of_record(pool *memory, const cmake_record *record, unsigned uses,
                                fault *error);

/* Fails if the base's contract can't be read while today's has an `accept` entry. One that was
 * merged long ago would let a new slowdown through. */
bool terms_check_base(const version *base, fault *error);

/* Sets the comparison's weakenings. `as_it_ran` is the base's program with its own arguments, since
 * those can choose cases, as --benchmark_filter does. */
bool terms_find_weakenings(const old_sides *old, const bench_program *as_it_ran,
                           const bench_program *current, acceptances accepted, comparison *compared,
                           fault *error);
