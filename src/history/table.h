/* The trends in a CSV file with the columns commit, case and value, and maybe date and machine. */
#pragma once

#include "history/trend.h"
#include "util/fault.h"

bool history_from_table(pool *memory, const char *path, history *into, fault *error);
