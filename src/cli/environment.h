/* The variables that stand in for flags. */
#pragma once

#include "contract/setting.h"
#include "contract/shard.h"

/* Reads a switch from the environment; `given` stays false when it is unset or empty. */
bool environment_switch(pool *memory, const char *name, setting *value, fault *error);

/* Null when it is unset or blank. */
const char *environment_text(pool *memory, const char *name);

bool environment_requires_gpu(pool *memory, bool *required, fault *error);

/* Each is trimmed, and blank ones are left out. */
strings environment_lines(pool *memory, const char *name);

/* Zeros if the variable is not set. */
bool environment_shard(pool *memory, const char *name, shard *found, fault *error);
