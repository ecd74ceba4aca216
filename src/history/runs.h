/* Reads every run of the history. */
#pragma once

#include "history/store.h"

typedef LIST(run_record) run_records;

/* A record that can't be read is left out, with a warning. */
bool runs_load(const history_store *store, run_records *runs, strings *warnings, fault *error);
