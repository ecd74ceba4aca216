/* A paired run of two commits. */
#pragma once

#include "plan/builder.h"

/* Null if the two have no case of today's in common. */
const comparison *between_commits(const version commits[SIDES], const side *today, fault *error);
