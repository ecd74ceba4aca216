/* A series in a manifest. */
#pragma once

#include "results/series.h"
#include "util/json.h"

void series_write(cJSON *row, const series *self);

/* Fills in an empty series of the case `name`. The samples are taken out of `row`, and no more
 * can be added. */
bool series_read(pool *memory, cJSON *row, const char *path, const char *name, series *self,
                 fault *error);

/* Just the stored aggregates of a series of times. */
myelin_summary series_stored_summary(const cJSON *row);

/* The first stored aggregate that the times contradict, or null. */
const char *series_contradicted(const cJSON *row, const series *times);
