/* Predicts the time of a launch on a named GPU, from what it counted. */
#pragma once

#include "emulator/machine.h"
#include "util/text.h"

/* Null if there is none of that name. Letter case, spaces and hyphens don't count. */
const gpu_model *gpu_model_named(const char *name);
strings gpu_model_names(pool *memory);

/* The one that stands for an architecture, such as 86. */
NEVER_NULL const gpu_model *gpu_model_for(int capability);

/* Takes the counts out of the instructions, which then start from zero again. */
usage cost_of_launch(pool *memory, const machine *ran);
