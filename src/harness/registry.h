/* The cases that MYELIN_BENCHMARK defined in this program. */
#pragma once

#include <myelin.h>

#include <stddef.h>

/* In source order, whatever order the linker gave their constructors. */
const struct myelin_case_ *myelin_cases(size_t *count);
