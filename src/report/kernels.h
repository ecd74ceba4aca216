/* The table of a kernels gate. */
#pragma once

#include "report/model.h"

extern const char *const report_figure_names[KERNEL_FIGURES];

/* The first `most`, and how many are left out. With `only_changes`, unchanged ones don't count. */
report_kernels report_kernels_of(pool *memory, const cJSON *details, size_t most, bool only_changes,
                                 size_t *more);

/* As lines of text. */
strings report_kernel_lines(pool *memory, report_kernels rows, size_t more);
