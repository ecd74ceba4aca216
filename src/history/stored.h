/* The trends that the history's runs make. */
#pragma once

#include "history/store.h"
#include "history/trend.h"

/* `revision` is as for timeline_place(). */
bool history_from_store(const history_store *store, const char *revision, history *into,
                        fault *error);
