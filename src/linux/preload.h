/* The library in harness/preload, which the runner carries inside itself. */
#pragma once

#include "util/fault.h"

/* A path with no space or colon, for a child's LD_PRELOAD. It works while `memory` lives. */
const char *preload_path(pool *memory, fault *error);
