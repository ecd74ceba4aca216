/* A case's explanation and its commands, in words. */
#pragma once

#include "report/model.h"

/* Adds them to a remark on the case, and moves it to the guilty function if that was edited. */
void causes_add(pool *memory, remark *said, const compared_case *row);

/* "The time went to parse and emit.", or null if no failed case has a function to name. */
const char *causes_lead(pool *memory, report_rows rows);

typedef struct {
    const char *purpose, *line;
} case_command;

typedef LIST(case_command) case_commands;

case_commands causes_commands(pool *memory, const remark *said);

/* With its sign: "+1.5 us". */
NEVER_NULL const char *causes_time_change(pool *memory, double delta_us);
