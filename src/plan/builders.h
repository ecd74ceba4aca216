/* The builders that the runner has. */
#pragma once

#include "plan/builder.h"

/* Any commit of a CMake project, or another build folder of it. */
extern const builder cmake_builder;

/* The program that --against names. */
extern const builder named_builder;
