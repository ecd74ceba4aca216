/* Measures a benchmark against itself, to find the tightest budget that each case holds. */
#pragma once

#include "plan/experiment.h"

/* As the text of a contract, or null. */
const char *budgets_find(const benchmark_request *request, const side *today, fault *error);
