/* Collects result files and folders into one report. */
#pragma once

#include "report/model.h"

/* `files` receives what was read. A file named outright has to be a result; in a folder, one that
 * is not becomes a failed part of the report. */
bool report_gather(pool *memory, strings paths, report *self, strings *files, fault *error);

/* For a test that was skipped, or that should have left a result. */
void report_add_absence(pool *memory, report *into, const char *title, const char *why,
                        bool skipped);

/* What each test amounts to in the whole. */
findings report_findings(pool *memory, const report *self);
