/* The HTML report's pictures, as inline SVG that takes its colours from the page. */
#pragma once

#include "report/formats.h"

/* The change, and its interval, against the budget. */
void plot_change(const report_target *to, const compared_case *row);

/* Old and new samples on one axis: a box for the middle half, and whiskers to 5% and 95%. */
void plot_samples(const report_target *to, const compared_case *row);

/* Nothing unless some case has both FLOPs and bytes, and a roof. */
void plot_roofline(const report_target *to, const comparison *compared);
