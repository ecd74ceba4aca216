/* One of the runs that a suite is split into. */
#pragma once

#include "util/names.h"

#include <stdbool.h>

/* Both are 0 for a run that is none. */
typedef struct {
    size_t number, count;
} shard;

enum { MOST_SHARDS = 1000 };

/* From "2/4". */
bool shard_parse(const char *text, shard *found);

/* Deals a benchmark's cases out to the shards in turn. */
typedef struct {
    shard own;
    names *dealt; /* from a case to whether it is this shard's; null until the cases are known */
    size_t cases; /* of all shards */
} case_dealer;

/* Only the first call counts, which is for today's program. */
void dealer_deal(pool *memory, case_dealer *self, strings cases);

/* The first shard gets any case that was not dealt, such as one that is gone. */
bool dealer_gives(const case_dealer *self, const char *name);
