/* A kernel's loop, old beside new. */
#pragma once

#include "report/document.h"

/* Of an entry under a kernels gate's "code". */
void plot_code(const report_target *to, const void *entry);
