/* Architectures such as sm_90a. */
#pragma once

#include <stdbool.h>

typedef struct {
    int number;  /* 90; 0 when unknown */
    char suffix; /* 'a', 'f' or 0 */
    char name[16];
} ptx_target;

/* Takes sm_XX and its synonym compute_XX, in any letter case. */
bool ptx_target_parse(const char *text, ptx_target *target);

bool ptx_target_builds_for(ptx_target written, ptx_target arch);

/* As ten times the major plus the minor; 0 when unknown. */
int ptx_target_lowest_version(ptx_target target);
