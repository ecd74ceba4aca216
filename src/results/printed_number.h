/* Numbers and units as programs print them. */
#pragma once

#include "util/pool.h"

#include <stdbool.h>

/* In microseconds, of "ms" or "ms/op". 0 if it is no time. */
double unit_time(const char *unit);

bool unit_is_rate(const char *unit);

/* How many of the rate `wanted` are in one `unit`, if they differ only in a prefix; else 0. */
double unit_ratio(const char *unit, const char *wanted);

typedef struct {
    double value;
    double step;      /* the worth of its last digit */
    bool is_duration; /* such as 1m2.5s or 17:42.5, and then both are in microseconds */
} printed_number;

/* Commas, spaces, apostrophes or underscores may part the thousands. */
bool printed_number_parse(pool *memory, const char *text, printed_number *found);

/* Offsets into a line. */
typedef struct {
    size_t start, end;
} span;

/* The word that the program put after the number. If that is no unit, a rate before it counts.
 * Empty if there is neither. */
NEVER_NULL const char *printed_unit(pool *memory, const char *line, span number);

/* True if the number goes on beyond what the pattern has taken. A neighbour that lies in the
 * pattern's `match`, or in the `name` that it took, is known to be another number. */
bool printed_number_is_cut(const char *line, span number, span match, span name, bool takes_commas);
