/* One entry of a contract's `read`, ready to be matched. */
#pragma once

#include "contract/keys.h"

#include <regex.h>

enum { MOST_GROUPS = 16 };

typedef struct {
    const read_settings *given;
    const regex_t *pattern, *section; /* the second may be null */
    bool spans_lines;                 /* the pattern starts on the line before */
} printed_rule;

typedef LIST(printed_rule) printed_rules;

bool printed_rule_make(pool *memory, const read_settings *given, printed_rule *self, fault *error);
