/* What a bisection found. */
#pragma once

#include "history/bisect.h"
#include "report/formats.h"

void culprits_text(const report_target *to, const bisection *self);
void culprits_json(const report_target *to, const bisection *self);
