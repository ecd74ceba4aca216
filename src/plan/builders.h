/* The builders that the runner has. */
#pragma once

#include "plan/builder.h"

/* Any commit of the project, or another CMake build folder of it. */
extern const builder commit_builder;

/* The program that --against names. */
extern const builder named_builder;
