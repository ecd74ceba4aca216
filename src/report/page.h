/* What the HTML pages share. Each is one file with no script and nothing to fetch. */
#pragma once

#include "report/formats.h"

/* The class for each standing. */
extern const char *const page_tones[];

/* All up to and with the heading. `title` and `headline` are not users' text. */
void page_begin(const report_target *to, const char *title, standing tone, const char *headline,
                const char *own_style);
void page_end(const report_target *to);
