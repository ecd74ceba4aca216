/* Whole-string decimal parsing, and times for people. Parsing never depends on the locale. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

bool myelin_parse_int(const char *text, int64_t *value);
bool myelin_parse_uint(const char *text, uint64_t *value);

/* Refuses hexadecimal, infinity, NaN and overflow. */
bool myelin_parse_real(const char *text, double *value);

typedef struct {
    char text[32];
} myelin_label;

/* Four significant digits in the unit that suits the value; "-" for NaN. */
myelin_label myelin_time_label(double microseconds);
