/* A benchmark's pictures, as inline SVG and HTML that take their colours from the page. Each is a
 * figure_drawer. */
#pragma once

#include "report/document.h"

/* Of a compared_case: the change, and its interval, against the budget. */
void plot_change(const report_target *to, const void *subject);

/* Of a compared_case: old and new samples on one axis, with a box for the middle half and whiskers
 * to 5% and 95%. */
void plot_samples(const report_target *to, const void *subject);

/* Of a compared_case with an explanation: a differential flame graph, if it has frames. */
void plot_flame(const report_target *to, const void *subject);

/* Of a comparison: nothing unless some case has both FLOPs and bytes, and a roof. */
void plot_roofline(const report_target *to, const void *subject);
