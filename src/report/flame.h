/* A differential flame graph, in HTML with no script. */
#pragma once

#include "report/formats.h"

extern const char flame_style[];

/* Nothing unless the case has frames. */
void flame_print(const report_target *to, const compared_case *row);
