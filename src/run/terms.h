/* What the base asks of a benchmark, and how the change asks less. */
#pragma once

#include "compare/compare.h"
#include "measure/program.h"
#include "revision/base.h"

/* The contract that a record of a benchmark or of gates names. */
const contract *terms_of_record(pool *memory, const cmake_record *record, unsigned uses,
                                fault *error);

/* Sets `asked->base_terms`, where the base's contract is known. */
bool terms_load_base(pool *memory, const base_side *side, compare_request *asked, fault *error);

/* Sets `asked->weakenings`, once both programs have run. */
bool terms_find_weakenings(const base_side *side, const bench_program *old,
                           const bench_program *current, compare_request *asked, fault *error);
