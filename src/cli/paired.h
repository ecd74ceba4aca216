/* The paired half of `myelin run`. */
#pragma once

#include "cli/options.h"
#include "compare/against.h"
#include "measure/subject.h"
#include "revision/base.h"

/* Sets `base->label` if this run is paired, by --against or by MYELIN_AGAINST under ctest. */
bool paired_find_base(pool *memory, const options *given, const char *name, base_side *base,
                      fault *error);

/* Measures `current` beside the base, and fills in `request`'s side of the base and evidence. */
bool paired_run(const base_side *base, subject *current, const selection *chosen,
                against_request *request, fault *error);
